"""Variants of an oracle."""

from .bound import Deviation, combined, deviations_of, variant

__all__ = ["Deviation", "combined", "deviations_of", "variant"]
