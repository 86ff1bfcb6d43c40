"""Describes one column of a contract, and reads its cells in a file."""

import difflib
import re
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache
from typing import Any
from zoneinfo import ZoneInfo

from msgspec import inspect as types

from .._errors import CannotRun
from .._io.values import folded, match
from .._settings.options import Options
from .spellings import DATE_ORDERS, DECIMAL_MARKS, Plain, dates, denoised, figure, time_of

_PERCENT_SHIFTS = {"percent": 0, "fraction": -2, "basis-points": 2}
"""For each unit of a rate, the power of ten by which the number before a `%` is multiplied."""

_NO_TEXT = frozenset(["", "NULL", "\\N"])
# NaN and N/A are not among these: a payout of NaN is a finding, and no blank.
_NO_VALUE = _NO_TEXT | {"null", "None", "--"}
_TRUTH = {"yes": "true", "t": "true", "y": "true", "1": "true"}
_TRUTH |= {"no": "false", "f": "false", "n": "false", "0": "false"}
_is_whole = re.compile(r"-?[0-9]{1,100}").fullmatch
_is_day = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}").fullmatch
_is_figure = re.compile(r"[-+]?[0-9]+\.[0-9]+|[-+][0-9]+").fullmatch
_has_point = re.compile(r"[-+]?[0-9]+\.[0-9]+").fullmatch


class Unreadable(ValueError):
    """A cell that cannot be read. `flags` would settle it."""

    def __init__(self, text: str, problem: str, *flags: str) -> None:
        super().__init__(f"{text[:60]!r} {problem}")
        self.flags = flags


class Column:
    """What a contract declares of the values in a column, and then what the flags say of them."""

    def __init__(
        self, names: list[str], kinds: list[Any], marks: Any, samples: list[Any], answer: str | None
    ) -> None:
        """`answer` is None in the input, and else the kind of this answer's whole numbers."""
        forms = {type(kind): kind for kind in kinds}
        self.name, self.names, self.is_answer = names[0], names, answer is not None
        self.whole, self.fractional = types.IntType in forms, Decimal in map(type, samples)
        """It takes numbers as such. Unless `fractional`, they are whole."""
        self.kind = marks.get("kind") or (self.whole and answer) or ""
        """money, day, instant, percent, places or text. `unit?` is an answer that may be money."""
        if self.is_answer and samples and all(_is_day(str(sample)) for sample in samples):
            self.kind = "day"
        pattern = getattr(forms.get(types.StrType), "pattern", None)
        is_digits = bool(pattern and re.search(pattern, "1") and not re.search(pattern, "a"))
        figures = sum(type(sample) is str and bool(_is_figure(sample)) for sample in samples)
        self.decimal = is_digits or (self.kind != "text" and 3 * figures > len(samples))
        self.text = types.StrType in forms and not is_digits
        """It takes numbers as text if `decimal`, and any other text if `text`."""
        self.choices = {str(one): one for kind in kinds for one in getattr(kind, "values", ())}
        self.choices |= {"true": True, "false": False} if types.BoolType in forms else {}
        self.bounds, self.places = marks.get("bounds"), marks.get("places", 0)
        self.is_money, self.is_date = self.kind == "money", self.kind in ("day", "instant")
        self.is_number = (self.whole or self.decimal) and not self.is_date
        self.is_typed = bool(self.is_number or self.is_date or self.choices)
        self.item: list[str] = []
        """In a list or a mapping, the columns whose cells make a row an item of it."""
        self.header: str | None = None
        self.unit, self.words, self.is_given = "", dict[str, str](), False

    def set_unit(self, unit: str) -> None:
        rates = [*_PERCENT_SHIFTS, "foreign"] if self.is_number else []
        by_kind = {"unit?": ["money", "count", *rates], "money": ["foreign"], "": rates}
        units = by_kind.get(self.kind, [])
        self.unit = match(unit, units) or ""
        if self.kind == "instant":
            units = ["Europe/London and the other time zones"]
            with suppress(LookupError, ValueError, OSError):
                self.unit = ZoneInfo(unit).key
        if not self.unit:
            advice = f"Give one of {', '.join(units)}" if units else "Leave it out"
            raise CannotRun(f"--unit: {self.name} does not take the unit {unit!r}. {advice}.")


class Reader:
    """Reads a column in one file. `observe` every cell, for its spelling, then `read` each."""

    def __init__(self, column: Column, options: Options) -> None:
        self.column, self._decimals = column, options.decimals
        self.looks_like_money = self.presumes_point = False
        is_text = column.text and not column.decimal
        self._blank = (_NO_TEXT if is_text else _NO_VALUE) - column.choices.keys()
        self._flag = "--date-order" if column.is_date else "--decimal-mark"
        given = options.date_order if column.is_date else options.decimal_mark
        self.possible = {given} if given else {*(DATE_ORDERS if column.is_date else DECIMAL_MARKS)}
        self._settled_by = f"{self._flag} {given}"
        self.undecided = column.is_date or column.is_number
        """Whether a further value could tell anything."""
        self.read = lru_cache(maxsize=2048, typed=True)(self._read)

    def observe(self, text: str, line: int) -> None:
        if self.column.is_date:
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
        unit_is_open = self.column.kind == "unit?" and not self.looks_like_money
        self.undecided = len(self.possible) > 1 or unit_is_open

    def _read(self, text: str) -> tuple[Any, str]:
        """Return a cell's value, or None for a blank, and its currency. Raises Unreadable."""
        column = self.column
        text = column.words.get(folded(text), text) if column.words else text
        if text in self._blank:
            return None, ""
        if column.is_date:
            return self._instant(text) if column.kind == "instant" else self._day(text), ""
        if text in column.choices:
            return column.choices[text], ""
        if column.whole and _is_whole(text):
            return int(text) * 10 ** ((self._decimals or 0) * column.is_money), ""
        if column.is_number and (figure(text).readings or not (column.choices or column.text)):
            return self._number(text), "" if column.unit == "foreign" else figure(text).currency
        word = _loosely(text)
        word = _TRUTH.get(word, word) if "true" in column.choices and not column.text else word
        alike = [name for name in column.choices if _loosely(name) == word]
        if len(alike) == 1 or column.text:
            return column.choices[alike[0]] if len(alike) == 1 else str(text), ""
        choices = tuple(column.choices)
        flag = f"{column.name}={text[:200]}:{_nearest(word[:80], choices)}"
        raise Unreadable(text, f"is not one of {', '.join(choices)[:400]}.", "--value", flag)

    def _number(self, text: str) -> int | Decimal | str:
        column = self.column
        places = (self._decimals or 0) if column.is_money else 0
        if not column.whole:
            # A plus sign may be part of the text, as in +150.
            is_kept = column.text and text.lstrip("+-").isdigit()
            return str(text) if is_kept else _shifted(self._plain(text, places), places)
        whole, _, decimals = self._plain(text, places).partition(".")
        if not decimals[places:].strip("0"):
            return int(whole + decimals[:places].ljust(places, "0"))
        if column.fractional or column.unit == "count":
            return Decimal(_shifted(f"{whole}.{decimals}", places))
        if not column.is_money:
            raise Unreadable(text, "is not a whole number.")
        raise Unreadable(text, f"has more decimals than --decimals {places}. Correct either.")

    def _plain(self, text: str, places: int) -> str:
        """Return a number as plain decimal text. Its unit has this many decimal places."""
        column, found = self.column, figure(text)
        is_decimal = column.decimal or column.fractional
        if not found.readings and (any(map(str.isdigit, text)) or text[0] == "#" or text == "NaN"):
            raise Unreadable(text, "is not a number. Write it in plain digits.")
        if not found.readings:
            flag = f"--value {column.name}={text[:60]}:NUMBER"
            raise Unreadable(text, f"is not a number. Pass {flag}, or --blank.", "--blank", text)
        may_be_money = column.is_money or (is_decimal and column.kind != "percent")
        if found.currency and not may_be_money:
            raise Unreadable(text, "has a currency, but this field is not money.")
        if found.exponent is not None and found.exponent > -places:
            raise Unreadable(text, "may have lost digits in a spreadsheet. Export it in full.")
        plain: str = self._settled(text, found.readings)
        if len(plain) > 14 and len(plain.partition(".")[2]) > column.places:
            plain = denoised(plain, is_decimal)
        if found.percent:
            return _shifted(plain, self._percent_shift(text, plain))
        if column.is_money and self._decimals is None:
            # Two decimals are how dollars are written, so where cents are whole, 12.00 may be 1200.
            cents = plain.partition(".")[2] if column.whole else ""
            if found.currency or len(cents) == 2 or (cents.strip("0") and not column.fractional):
                problem = "looks like major units, but money is read as minor units."
                advice = "If 12.50 means 1250, pass --decimals 2."
                raise Unreadable(text, f"{problem} {advice}", "--decimals", "2")
        return plain

    def _percent_shift(self, text: str, plain: str) -> int:
        name, bounds, unit = self.column.name, self.column.bounds, self.column.unit
        if self.column.kind == "percent" or unit in _PERCENT_SHIFTS:
            return _PERCENT_SHIFTS.get(unit, 0)
        if self.column.kind == "money":
            raise Unreadable(text, "is in percent, but this field is money.")
        is_small = bounds is not None and Decimal(bounds[1]) <= 1
        if is_small and type(text) is Plain:
            return _PERCENT_SHIFTS["fraction"]
        ways = [f"{_shifted(plain, shift)} ({way})" for way, shift in _PERCENT_SHIFTS.items()]
        flag = f"{name}={'fraction' if is_small else 'percent'}"
        raise Unreadable(text, f"may be {' or '.join(ways)}. Say which.", "--unit", flag)

    def _day(self, text: str) -> int | str | date:
        """Return a day as text. Where the contract counts days, return a count or a date."""
        readings = dates(text) if len(text) > 5 else {}
        if not readings and self.column.whole and _is_whole(text.removesuffix(".0")):
            return int(text.removesuffix(".0"))
        if not readings:
            raise Unreadable(text, "is not a date. Write it as in 2026-03-31.")
        day: date = self._settled(text, readings)
        return day if self.column.whole else day.isoformat()

    def _instant(self, text: str) -> str:
        day, clock, zone = self._day(text), time_of(text), self.column.unit
        if clock is None:
            raise Unreadable(text, "has no time of day. Write it as in 2026-03-31T14:30:00+01:00.")
        moment = datetime.combine(date.fromisoformat(str(day)), clock)
        if not moment.tzinfo:
            if not zone:
                problem = "has no offset. Name its time zone, such as UTC or Europe/London."
                raise Unreadable(text, problem, "--unit", f"{self.column.name}=ZONE")
            moment = moment.replace(tzinfo=ZoneInfo(zone))
            if moment.utcoffset() != moment.replace(fold=1).utcoffset():
                raise Unreadable(text, f"falls in a clock change in {zone}. Add its offset.")
        return moment.isoformat()

    def _settled(self, text: str, readings: dict[str, Any]) -> Any:
        """Return the one reading that the rest of the column leaves."""
        if len(readings) == 1 and readings.keys() <= self.possible:
            return next(iter(readings.values()))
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
        column, bounds = self.column, self.column.bounds
        if column.is_date:
            inside = {way for way in left if bounds and bounds[0] <= str(left[way]) <= bounds[1]}
            # Nobody puts the month first between dots.
            unlikely = {"mdy"} if "." in text[:3] else set()
            return unlikely | ({"ymd"} if inside - unlikely and "ymd" not in inside else set())
        if bounds:
            is_small = not Decimal(bounds[0]) <= Decimal(left["comma"]) <= Decimal(bounds[1])
        else:
            is_rate = column.name.endswith(("rate", "price", "factor")) and not column.is_money
            is_small = column.decimal and (is_rate or column.kind == "percent")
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
