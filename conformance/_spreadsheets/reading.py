"""What the user's flags say about the files."""

from collections.abc import Mapping
from dataclasses import dataclass, field

MONEY_UNITS = ("money", "count")
PERCENT_SHIFTS = {"percent": 0, "fraction": -2, "basis-points": 2}
"""For each unit of a rate, the power of ten by which the number before a `%` is multiplied."""
FOREIGN = "foreign"
"""The unit of money that is not in the currency of the rest of its record."""


@dataclass(frozen=True)
class Reading:
    """Each mapping is keyed by the name of a column, as the user spelt it."""

    id: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    decimals: int | None = None
    decimal_mark: str | None = None
    date_order: str | None = None
    units: Mapping[str, str] = field(default_factory=dict)
    sheet: str | None = None
    constants: Mapping[str, str] = field(default_factory=dict)
    words: tuple[tuple[str, str, str], ...] = ()
    """A column, the file's word, and the contract's."""
    blanks: tuple[str, ...] = ()
    one_record: bool = False
