"""What own rules share with the built-in contracts."""

from ._built_in_cases import MOST_COUNTED, at_boundaries

__all__ = ["MOST_COUNTED", "at_boundaries"]
