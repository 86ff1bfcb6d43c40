"""Cases for currency-conversion."""

from .currencies import ConversionCases

__all__ = ["ConversionCases"]
