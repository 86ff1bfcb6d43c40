"""Stored cases and reports."""
