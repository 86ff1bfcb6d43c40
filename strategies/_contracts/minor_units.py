"""Cases for minor-units."""

from .currencies import MinorUnitCases

__all__ = ["MinorUnitCases"]
