"""Moved to _wording.py."""

from ._wording import failure_sections

__all__ = ["failure_sections"]
