"""The lines in which two versions differ."""

from .coverage import Changes as Changes
