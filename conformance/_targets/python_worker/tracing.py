"""Moved."""

from .origin import trace as trace
