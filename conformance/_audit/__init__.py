"""Holds recorded answers against the oracle, with no target."""
