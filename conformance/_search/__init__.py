"""Sending cases to a target and judging its replies."""
