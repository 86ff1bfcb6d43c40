"""Betting prices in their three notations, read as exact decimal odds."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

from .._rounding import Ratio
from .._spelling import ratio

PriceFormat = Literal["decimal", "american", "fractional"]

_SPELLING = {
    "decimal": re.compile(r"[1-9][0-9]{0,49}(\.[0-9]{1,50})?").fullmatch,
    "american": re.compile(r"[+-][1-9][0-9]{2,49}").fullmatch,
    "fractional": re.compile(r"[1-9][0-9]{0,49}/[1-9][0-9]{0,49}").fullmatch,
}
_WANTED = {
    "decimal": 'a decimal price above 1, such as "1.91"',
    "american": 'an American price, signed and at least 100, such as "-110"',
    "fractional": 'a fractional price, such as "10/11"',
}


def decimal_odds(price: str, notation: PriceFormat) -> Ratio:
    """Return what one unit staked pays back, stake included. The price must be valid."""
    return _parsed(price, notation) if isinstance(price, str) else price


@lru_cache(maxsize=1024)
def _parsed(price: str, notation: PriceFormat) -> Ratio:
    if notation == "decimal":
        return ratio(price)
    if notation == "american":
        line = int(price)
        return (100 + line, 100) if line > 0 else (100 - line, -line)
    profit, stake = fraction(price)
    return profit + stake, stake


def fraction(terms: str) -> Ratio:
    top, _, bottom = terms.partition("/")
    return int(top), int(bottom)


@lru_cache(maxsize=1024)
def is_price(price: str, notation: PriceFormat) -> bool:
    if not _SPELLING[notation](price):
        return False
    returned, staked = decimal_odds(price, notation)
    return returned > staked


def price_problems(price: str, notation: PriceFormat, place: str, index: int = 0) -> Iterator[str]:
    """Yield the problem with text that is no price. `place` has braces where the index goes."""
    if not is_price(price, notation):
        yield f"{place.format(index)}: expected {_WANTED[notation]}, got {price[:60]!r}"


def signed(price: str, notation: PriceFormat) -> str:
    """Restore the plus sign that an American price loses when it is stored as a number."""
    return f"+{price}" if notation == "american" and price.isdigit() else price
