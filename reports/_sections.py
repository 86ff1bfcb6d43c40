"""Moved to _text.py."""

from ._text import Section, prose, table

__all__ = ["Section", "prose", "table"]
