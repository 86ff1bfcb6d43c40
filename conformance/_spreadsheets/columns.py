"""One column of one file: first the spelling that its values settle, then each value."""

import difflib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache
from typing import Any
from zoneinfo import ZoneInfo

from .._io.values import folded
from .problems import Unreadable
from .reading import FOREIGN, PERCENT_SHIFTS, Reading
from .spellings import DATE_ORDERS, DECIMAL_MARKS, Plain, dates, denoised, figure, time_of

_NO_TEXT = frozenset(["", "NULL", "\\N"])
# NaN and N/A are not among these: a payout of NaN is a finding, and no blank.
_NO_VALUE = _NO_TEXT | {"null", "None", "--"}
_TRUTH = {"yes": "true", "t": "true", "y": "true", "1": "true"}
_TRUTH |= {"no": "false", "f": "false", "n": "false", "0": "false"}
_is_whole = re.compile(r"-?[0-9]{1,100}").fullmatch
_has_point = re.compile(r"[-+]?[0-9]+\.[0-9]+").fullmatch


@dataclass(frozen=True)
class Declared:
    """What a contract declares of the values in a column."""

    name: str
    aliases: tuple[str, ...]
    kind: str
    """money, day, instant, percent, places or text. `unit?` is an answer that may be money."""
    choices: Mapping[str, Any]
    """By their spelling. True and false are choices too."""
    whole: bool
    """It takes numbers as such. Unless `fractional`, they are whole."""
    fractional: bool
    decimal: bool
    """It takes numbers as text."""
    text: bool
    """It takes any other text."""
    bounds: tuple[str, str] | None
    places: int
    is_answer: bool

    @property
    def is_date(self) -> bool:
        return self.kind in ("day", "instant")

    @property
    def is_number(self) -> bool:
        return (self.whole or self.decimal) and not self.is_date


class Column:
    """`observe` every cell, then `read` each. A cell that is refused raises BadValue."""

    def __init__(
        self, declared: Declared, reading: Reading, unit: str, words: Mapping[str, str]
    ) -> None:
        self.declared, self.decimals, self.unit = declared, reading.decimals, unit
        self.is_money = declared.kind == "money"
        self.looks_like_money = self.presumes_point = False
        self.currency = ""
        """The sign or code in the last cell that had one."""
        self._words = {folded(theirs): Plain(ours) for theirs, ours in words.items()}
        self._blank = _NO_TEXT if declared.text and not declared.decimal else _NO_VALUE
        self._blank -= set(declared.choices)
        self._is_date, self._is_number = declared.is_date, declared.is_number
        self._flag = "--date-order" if self._is_date else "--decimal-mark"
        given = reading.date_order if self._is_date else reading.decimal_mark
        self.possible = {given} if given else set(DATE_ORDERS if self._is_date else DECIMAL_MARKS)
        self._settled_by = f"{self._flag} {given}"
        self.undecided = self._is_date or self._is_number
        """Whether a further value could tell anything."""

    def observe(self, text: str, line: int) -> None:
        if not text or text.isdigit():
            return
        if self._is_date:
            left = self.possible & dates(text).keys()
        else:
            found = figure(text)
            left = self.possible & found.readings.keys()
            # A data frame writes the count 3 as 3.0, and `1,234` may be a count too.
            self.looks_like_money |= bool(found.currency) or (
                bool(found.readings and not found.percent)
                and all("." in plain and plain[-2:] != ".0" for plain in found.readings.values())
            )
        if left and left != self.possible:
            self.possible, self._settled_by = left, f"{text!r} on line {line}"
        unit_is_open = self.declared.kind == "unit?" and not self.looks_like_money
        self.undecided = len(self.possible) > 1 or unit_is_open

    def read(self, text: str) -> Any:
        """Return a cell's value, or None for a blank. A date for a count of days stays a date."""
        declared = self.declared
        if self._words:
            text = self._words.get(folded(text), text)
        if text in self._blank:
            return None
        if self._is_date:
            return self._instant(text) if declared.kind == "instant" else self._day(text)
        if text in declared.choices:
            return declared.choices[text]
        takes_words = declared.choices or declared.text
        if self._is_number and (not takes_words or figure(text).readings):
            return self._whole(text) if declared.whole else self._decimal(text)
        word = _loosely(text)
        word = _TRUTH.get(word, word) if "true" in declared.choices and not declared.text else word
        alike = [name for name in declared.choices if _loosely(name) == word]
        if len(alike) == 1:
            return declared.choices[alike[0]]
        if declared.text:
            return str(text)
        choices = tuple(declared.choices)
        flag = f"{declared.name}={text[:200]}:{_nearest(word[:80], choices)}"
        raise Unreadable(text, f"is not one of {', '.join(choices)[:400]}.", "--value", flag)

    def _whole(self, text: str) -> int | Decimal:
        places = (self.decimals or 0) if self.is_money else 0
        if _is_whole(text):
            return int(text + "0" * places)
        scaled = _shifted(self._plain(text), places)
        whole, _, decimals = scaled.partition(".")
        if not decimals.strip("0"):
            return int(whole)
        if self.declared.fractional or (self.declared.kind == "unit?" and self.unit == "count"):
            return Decimal(scaled)
        if not self.is_money:
            raise Unreadable(text, "is not a whole number.")
        if self.decimals is None:
            raise _in_major_units(text)
        raise Unreadable(text, f"has more decimals than --decimals {places}. Correct either.")

    def _decimal(self, text: str) -> str:
        # A plus sign may be part of the text, as in +150.
        if self.declared.text and text.lstrip("+-").isdigit():
            return str(text)
        return _shifted(self._plain(text), (self.decimals or 0) * self.is_money)

    def _plain(self, text: str) -> str:
        """Return a number as plain decimal text."""
        declared, found = self.declared, figure(text)
        is_decimal = declared.decimal or declared.fractional
        if not found.readings and (any(map(str.isdigit, text)) or text[0] == "#" or text == "NaN"):
            raise Unreadable(text, "is not a number. Write it in plain digits.")
        if not found.readings:
            flag = f"--value {declared.name}={text[:60]}:NUMBER"
            raise Unreadable(text, f"is not a number. Pass {flag}, or --blank.", "--blank", text)
        if found.currency:
            if not self.is_money and (declared.kind == "percent" or not is_decimal):
                raise Unreadable(text, "has a currency, but this field is not money.")
            self.currency = found.currency if self.unit != FOREIGN else ""
        finest = -(self.decimals or 0) if self.is_money else 0
        if found.exponent is not None and found.exponent > finest:
            raise Unreadable(text, "may have lost digits in a spreadsheet. Export it in full.")
        plain: str = self._settled(text, found.readings)
        if len(plain) > 14 and len(plain.partition(".")[2]) > declared.places:
            plain = denoised(plain, is_decimal)
        if found.percent:
            return _shifted(plain, self._percent_shift(text, plain))
        # Two decimals are how dollars are written, so where cents are whole, 12.00 may mean 1200.
        as_dollars = found.currency or (declared.whole and plain[-3:-2] == ".")
        if self.is_money and self.decimals is None and as_dollars:
            raise _in_major_units(text)
        return plain

    def _percent_shift(self, text: str, plain: str) -> int:
        name, bounds = self.declared.name, self.declared.bounds
        if self.declared.kind == "percent" or self.unit in PERCENT_SHIFTS:
            return PERCENT_SHIFTS.get(self.unit, 0)
        if self.declared.kind == "money":
            raise Unreadable(text, "is in percent, but this field is money.")
        is_small = bounds is not None and Decimal(bounds[1]) <= 1
        if is_small and type(text) is Plain:
            return PERCENT_SHIFTS["fraction"]
        ways = [f"{_shifted(plain, shift)} ({unit})" for unit, shift in PERCENT_SHIFTS.items()]
        flag = f"{name}={'fraction' if is_small else 'percent'}"
        raise Unreadable(text, f"may be {' or '.join(ways)}. Say which.", "--unit", flag)

    def _day(self, text: str) -> int | str | date:
        readings = dates(text) if len(text) > 5 else {}
        if not readings and self.declared.whole and _is_whole(text.removesuffix(".0")):
            return int(text.removesuffix(".0"))
        if not readings:
            raise Unreadable(text, "is not a date. Write it as in 2026-03-31.")
        day: date = self._settled(text, readings)
        return day if self.declared.whole else day.isoformat()

    def _instant(self, text: str) -> str:
        day, clock = self._day(text), time_of(text)
        if clock is None:
            raise Unreadable(text, "has no time of day. Write it as in 2026-03-31T14:30:00+01:00.")
        moment = datetime.combine(date.fromisoformat(str(day)), clock)
        if not moment.tzinfo:
            if not self.unit:
                problem = "has no offset. Name its time zone, such as UTC or Europe/London."
                raise Unreadable(text, problem, "--unit", f"{self.declared.name}=ZONE")
            moment = moment.replace(tzinfo=ZoneInfo(self.unit))
            if moment.utcoffset() != moment.replace(fold=1).utcoffset():
                raise Unreadable(text, f"falls in a clock change in {self.unit}. Add its offset.")
        return moment.isoformat()

    def _settled(self, text: str, readings: dict[str, Any]) -> Any:
        """Return the one reading that the rest of the column leaves."""
        left = {way: value for way, value in readings.items() if way in self.possible}
        if not left:
            raise Unreadable(text, f"does not go with {self._settled_by}. Write a column one way.")
        if len(set(left.values())) > 1:
            left = {way: left[way] for way in left.keys() - self._unlikely(text, left)}
        if len(set(left.values())) == 1:
            return left.popitem()[1]
        ways = " or ".join(f"{left[way]} ({self._flag} {way})" for way in sorted(left))
        problem = "is ambiguous, and the rest of the column does not settle it."
        choice = "|".join(sorted(left)).upper()
        raise Unreadable(text, f"{problem} Say whether it is {ways}.", self._flag, choice)

    def _unlikely(self, text: str, left: dict[str, Any]) -> set[str]:
        """Return the rare ways to write a value that the contract's bounds rule out too."""
        bounds = self.declared.bounds
        if self._is_date:
            inside = {way for way in left if bounds and bounds[0] <= str(left[way]) <= bounds[1]}
            # Nobody puts the month first between dots.
            unlikely = {"mdy"} if "." in text[:3] else set()
            return unlikely | ({"ymd"} if inside - unlikely and "ymd" not in inside else set())
        if bounds:
            is_small = not Decimal(bounds[0]) <= Decimal(left["comma"]) <= Decimal(bounds[1])
        else:
            is_rate = self.declared.name.endswith(("rate", "price", "factor")) and not self.is_money
            is_small = self.declared.decimal and (is_rate or self.declared.kind == "percent")
        is_point = self.presumes_point and is_small and _has_point(text.rstrip("% "))
        return {"comma"} if is_point else set()


def _shifted(plain: str, places: int) -> str:
    """Return plain decimal text times a power of ten."""
    return f"{Decimal(f'{plain}E{places}'):f}" if places else plain


def _loosely(choice: str) -> str:
    return folded(choice).replace(" ", "-")


@lru_cache(maxsize=256)
def _nearest(word: str, choices: tuple[str, ...]) -> str:
    return [*difflib.get_close_matches(word, choices, 1), "CHOICE"][0]


def _in_major_units(text: str) -> Unreadable:
    problem = "looks like major units, but money is read as minor units."
    return Unreadable(text, f"{problem} If 12.50 means 1250, pass --decimals 2.", "--decimals", "2")
