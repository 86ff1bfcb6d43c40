"""Moved to modules.py."""

from .modules import call_of, camel_case

__all__ = ["call_of", "camel_case"]
