"""What the kit's other packages may use of this one, beyond its public names."""

from ._oracle import Case, convert

__all__ = ["Case", "convert"]
