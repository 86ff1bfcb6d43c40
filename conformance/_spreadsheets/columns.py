"""One column of one file: first the spelling that its values settle, then each value."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Any

from msgspec import inspect as types

from .._io.values import BadValue, folded, pick
from .spellings import DATE_ORDERS, DECIMAL_MARKS, Figure, dates, figure

_NO_TEXT = frozenset(["", "NULL", "\\N"])
# NaN and N/A are not among these: a payout of NaN is a finding, and no blank.
_NO_VALUE = _NO_TEXT | {"null", "None"}
_TRUTH = dict.fromkeys(["true", "yes", "t", "y", "1"], True) | dict.fromkeys(
    ["false", "no", "f", "n", "0"], False
)
_is_whole = re.compile(r"-?[0-9]{1,100}").fullmatch
_has_point = re.compile(r"[-+]?[0-9]+\.[0-9]+").fullmatch


@dataclass(frozen=True)
class Declared:
    """What a contract declares of the values in a column."""

    name: str
    aliases: tuple[str, ...] = ()
    kind: str = ""
    """money, day, percent or places. `unit?` is an answer that may or may not be money."""
    whole: types.IntType | None = None
    text: types.StrType | None = None
    choices: tuple[Any, ...] = ()
    truth: bool = False
    decimal: bool = False
    """Its text is a number. If the text has no pattern, it may also be something else."""


class Column:
    """`observe` every value, then `read` each. A value that is refused raises BadValue."""

    def __init__(
        self, declared: Declared, decimals: int | None, mark: str | None, order: str | None
    ) -> None:
        self.declared, self.decimals = declared, decimals
        self.is_money = declared.kind == "money" or (declared.kind == "unit?" and decimals is None)
        self.looks_like_money = False
        self.presumed: str | None = None
        """The decimal mark to take where the column does not settle one."""
        self._is_day = declared.kind == "day"
        self._is_number = bool(declared.whole or declared.decimal) and not self._is_day
        self._blank = _NO_TEXT if declared.text and not declared.decimal else _NO_VALUE
        self._blank -= set(declared.choices)
        self._flag = "--date-order" if self._is_day else "--decimal-mark"
        given = order if self._is_day else mark
        self.possible = {given} if given else set(DATE_ORDERS if self._is_day else DECIMAL_MARKS)
        self._settled_by = f"{self._flag} {given}"
        self.undecided = self._is_day or self._is_number
        """Whether a further value could tell anything."""

    def observe(self, text: str, line: int) -> None:
        if not text or text.isdigit():
            return
        if self._is_day:
            left = self.possible & dates(text).keys()
        else:
            found = figure(text)
            left = self.possible & found.readings.keys()
            # A data frame writes the count 3 as 3.0, and `1,234` may be a count too.
            self.looks_like_money |= found.currency or (
                bool(found.readings)
                and all("." in plain and plain[-2:] != ".0" for plain in found.readings.values())
            )
        if left and left != self.possible:
            self.possible, self._settled_by = left, f"{text!r} on line {line}"
        unit_is_open = self.declared.kind == "unit?" and not self.looks_like_money
        self.undecided = len(self.possible) > 1 or unit_is_open

    def read(self, text: str) -> Any:
        """None if the cell is blank. A count of days that is written as a date stays a date."""
        declared = self.declared
        if text in self._blank:
            return None
        if self._is_day:
            return self._day(text)
        if declared.whole and (text.isdigit() or not self._is_word(text)):
            return self._within_bounds(self._whole(text))
        if declared.choices:
            if text in declared.choices:
                return text
            spelt = {str(choice): choice for choice in declared.choices}
            alike = [name for name in spelt if _loosely(name) == _loosely(text)]
            if len(alike) > 1:
                raise BadValue("", f"{_shown(text)} may be {' or '.join(alike)}. Spell it exactly.")
            return spelt[alike[0] if alike else pick(text, spelt, "value")]
        if declared.truth and (not declared.text or text.lower() in ("true", "false")):
            return _TRUTH[pick(text, _TRUTH, "value")]
        return self._decimal(text) if declared.decimal else text

    def _is_word(self, text: str) -> bool:
        """In a column that takes both numbers and words."""
        declared = self.declared
        return (
            bool(declared.choices or declared.text or declared.truth) and not figure(text).readings
        )

    def _whole(self, text: str) -> int:
        places = (self.decimals or 0) if self.is_money else 0
        if _is_whole(text):
            return int(text + "0" * places)
        whole, _, decimals = self._plain(text, figure(text)).partition(".")
        if decimals[places:].strip("0"):
            if not self.is_money:
                raise BadValue("", f"{_shown(text)} is not a whole number.")
            if self.decimals is None:
                raise _in_major_units(text)
            raise BadValue(
                "", f"{_shown(text)} has more decimals than --decimals {places}. Correct either."
            )
        return int(whole + decimals[:places].ljust(places, "0"))

    def _within_bounds(self, number: int) -> int:
        bounds = self.declared.whole
        if bounds and bounds.ge is not None and number < bounds.ge:
            raise BadValue("", f"the contract takes {bounds.ge} or more here, not {number}.")
        if self.declared.kind == "places" and self.decimals not in (None, number):
            raise BadValue(
                "",
                f"this currency has {number} decimals, but --decimals is {self.decimals}. "
                "Give money in minor units, or audit such rows by themselves.",
            )
        return number

    def _decimal(self, text: str) -> str:
        found = figure(text)
        is_strict = self.declared.kind or (self.declared.text and self.declared.text.pattern)
        if not is_strict and (not found.readings or text.lstrip("+-").isdigit()):
            return text
        plain = self._plain(text, found)
        if not (self.is_money and self.decimals):
            return plain
        whole, _, decimals = plain.lstrip("-").partition(".")
        whole = str(int(whole + decimals[: self.decimals].ljust(self.decimals, "0")))
        return f"{'-' * plain.startswith('-')}{whole}.{decimals[self.decimals :]}".rstrip(".")

    def _plain(self, text: str, found: Figure) -> str:
        if not found.readings:
            raise BadValue("", f"{_shown(text)} is not a number. Write it in plain digits.")
        if found.percent and self.declared.kind != "percent":
            raise BadValue(
                "",
                f"{_shown(text)} is in percent, which this field may not be. Write a plain number.",
            )
        if found.currency and not self.is_money:
            raise BadValue("", f"{_shown(text)} has a currency, but this field is not money.")
        finest = -(self.decimals or 0) if self.is_money else 0
        if found.exponent is not None and found.exponent > finest:
            raise BadValue(
                "", f"{_shown(text)} may have lost digits in a spreadsheet. Export it in full."
            )
        presumed = self.presumed if self.presumed and _has_point(text) else None
        plain: str = self._settled(text, found.readings, presumed)
        # Two decimals are how dollars are written, so where cents are whole, 12.00 may mean 1200.
        as_dollars = found.currency or (self.declared.whole and plain[-3:-2] == ".")
        if self.is_money and self.decimals is None and as_dollars:
            raise _in_major_units(text)
        return plain

    def _day(self, text: str) -> int | str | date:
        readings = dates(text) if len(text) > 5 else {}
        if not readings and self.declared.whole and figure(text).readings.get("point"):
            if not (counted := re.fullmatch(r"(-?[0-9]{1,100})(\.0)?", text)):
                raise BadValue("", f"{_shown(text)} is not a day. Write plain digits, or a date.")
            return self._within_bounds(int(counted[1]))
        if not readings:
            raise BadValue("", f"{_shown(text)} is not a date. Write it as in 2026-03-31.")
        # A year of two digits comes first only in the style of ISO, and dots put the day first.
        if len(self.possible) > 1 and "-" not in text and self.possible & readings.keys() - {"ymd"}:
            readings = {order: day for order, day in readings.items() if order != "ymd"}
        day: date = self._settled(text, readings, "dmy" if "." in text[:3] else None)
        return day if self.declared.whole else day.isoformat()

    def _settled(self, text: str, readings: dict[str, Any], presumed: str | None) -> Any:
        left = {way: value for way, value in readings.items() if way in self.possible}
        if not left:
            raise BadValue(
                "", f"{_shown(text)} does not go with {self._settled_by}. Write the column one way."
            )
        if len(set(left.values())) == 1:
            return left.popitem()[1]
        if presumed in left:
            return left[presumed]
        ways = " or ".join(f"{value} ({self._flag} {way})" for way, value in left.items())
        raise BadValue(
            "",
            f"{_shown(text)} is ambiguous, and the rest of the column does not settle it. "
            f"Say whether it is {ways}.",
        )


def _loosely(choice: str) -> str:
    return folded(choice).replace(" ", "-")


def _in_major_units(text: str) -> BadValue:
    return BadValue(
        "",
        f"{_shown(text)} looks like major units, but money is read as minor units. "
        "If 12.50 means 1250, pass --decimals 2.",
    )


def _shown(text: str) -> str:
    return repr(text[:60])
