"""The stages of a check: which cases it sends in which order, and what they must cover."""
