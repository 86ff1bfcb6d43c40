"""Moved."""

from .literals import MagicNumbers as MagicNumbers
from .literals import read_magic_numbers as read_magic_numbers
