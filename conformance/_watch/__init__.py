"""Watching the target: what ran in it, and steering cases to its own edges."""
