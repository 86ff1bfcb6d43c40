"""Decimals and dates as text, read and written exactly.

The solver hands an oracle values that are already read, so each reader lets those through.
None may be cached: a traced number equals any other of its value, whatever its slope.
"""

from datetime import date
from functools import lru_cache
from typing import Annotated, Any

from msgspec import Meta

from ._exact import Exact
from ._rounding import Ratio


def matching(pattern: str, *examples: str) -> Meta:
    """Annotate text with its form, and examples of that."""
    return Meta(pattern=pattern, examples=list(examples))


# `$` would let a final line break through, and JSON Schema has no `\Z`.
DecimalText = Annotated[str, matching(r"^-?[0-9]{1,50}(\.[0-9]{1,50})?(?![\s\S])", "19.5")]


def ratio(text: str) -> Ratio:
    """Return plain decimal text as its digits over a power of ten: "19.50" is 1950 / 100."""
    return _parsed(text) if isinstance(text, str) else text


@lru_cache(maxsize=4096)
def _parsed(text: str) -> Ratio:
    whole, _, decimals = text.partition(".")
    return int(whole + decimals), 10 ** len(decimals)


def exact(text: str) -> Any:
    """Return plain decimal text as an integer if it is whole, and else as an exact fraction."""
    units, scale = ratio(text)
    if type(units) is not int:
        return units * Exact(1, scale)  # The solver's number.
    return Exact(units, scale) if units % scale else units // scale


def as_date(text: str) -> date:
    return date.fromisoformat(text) if isinstance(text, str) else text
