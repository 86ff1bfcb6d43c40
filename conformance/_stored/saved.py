"""Moved to case_files.py."""

from .case_files import save_case

__all__ = ["save_case"]
