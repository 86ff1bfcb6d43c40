"""The kinds of an input's fields: their bounds, how they travel, and what an oracle gets."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from datetime import date
from fractions import Fraction
from itertools import chain
from typing import Annotated, Any, Literal, Self

import msgspec
from msgspec import Meta

from ._oracle import DAY, MONEY, Record
from ._spelling import DecimalText, as_date, exact, ratio, written

LONGEST_NAME = 40
LONGEST_LIST = 100_000
Alphabet = Literal["unicode", "simple"]


class Kind(ABC):
    """The values that a field may take."""

    least = most = finest = ""
    """The limits that set its lower bound, its upper bound and its decimals."""

    def limited_by(self, most: str, least: str = "", finest: str = "") -> Self:
        named = copy(self)
        named.most, named.least, named.finest = most, least or most, finest or most
        return named

    @abstractmethod
    def wire_type(self) -> Any:
        """Its shape as JSON data. The bounds are left out, since a recorded case may pass them."""

    @abstractmethod
    def breach(self, column: Sequence[Any]) -> str | None:
        """A limit that one of these values breaks. Whole columns are far quicker to check."""

    def breach_by(self, value: Any) -> str | None:
        """A limit that this one value breaks. Every case is asked, so it has a short cut."""
        return self.breach((value,))

    def read(self, value: Any) -> Any:
        """The value as an `@oracle` function gets it."""
        return value

    def parts(self, value: Any) -> Iterator[tuple[Any, "Kind"]]:
        """The key and the kind of each value directly inside this one."""
        return iter(())

    def breaches(self, value: Any, place: str = "") -> Iterator[str]:
        """Every broken limit, in words, with the value and its place."""
        inside = [
            reason
            for key, kind in self.parts(value)
            for reason in kind.breaches(value[key], _inside(place, key))
        ]
        limit = self.breach([value])
        if limit and not any(reason.endswith(f" {limit}") for reason in inside):
            shown = f"has {len(value)} entries" if type(value) in (list, dict) else f"is {value!r}"
            yield f"{place or 'the input'} {shown[:80]}, outside {limit}"
        yield from inside


class Number(Kind):
    """A number from `low` to `high`. With `places`, it travels as decimal text."""

    least = most = finest = "its bounds"

    def __init__(self, low: int | str, high: int | str, places: int = 0) -> None:
        if type(places) is not int or not 0 <= places <= 30:
            raise ValueError(f"places={places!r} is not a whole number from 0 to 30")
        self.places, self.is_text = places, places > 0
        self.low, self.high = (self.units(bound) for bound in (low, high))
        if self.low > self.high:
            raise ValueError(f"the lower bound {low} is above the upper bound {high}")

    def units(self, bound: int | str) -> int:
        """A bound, as a count of the smallest step."""
        if type(bound) not in (int, str, Fraction):
            raise ValueError(f"the bound {bound!r} is not exact: write an integer, or text")
        units = Fraction(bound) * 10**self.places
        if units.denominator != 1:
            raise ValueError(f"the bound {bound} has more than {self.places} decimals")
        return int(units)

    def write(self, units: int) -> Any:
        return written(units, self.places) if self.is_text else units

    def wire_type(self) -> Any:
        return DecimalText if self.is_text else int

    def breach(self, column: Sequence[Any]) -> str | None:
        if self.is_text:
            scale, pairs = 10**self.places, list(map(ratio, set(column)))
            if any(step > scale for _, step in pairs):
                return self.finest
            column = [units * (scale // step) for units, step in pairs]
        if column and min(column) < self.low:
            return self.least
        return self.most if column and max(column) > self.high else None

    def breach_by(self, value: Any) -> str | None:
        if self.is_text:
            (units, step), scale = ratio(value), 10**self.places
            if step > scale:
                return self.finest
            value = units * (scale // step)
        return self.least if value < self.low else self.most if value > self.high else None

    def read(self, value: Any) -> Any:
        return exact(value) if self.is_text else value


class NumberText(Number):
    """A number that travels as text even when it has no decimals."""

    def __init__(self, low: int | str, high: int | str, places: int = 0) -> None:
        super().__init__(low, high, places)
        self.is_text = True


class Money(Number):
    """An amount from `low` to `high`, in whole minor units."""

    def __init__(self, low: int, high: int) -> None:
        super().__init__(low, high)

    def wire_type(self) -> Any:
        return Annotated[int, MONEY]


class DayCount(Number):
    """A day as a count from day 0, which a target may well turn into a date."""


class Day(Number):
    """A date from `first` to `last`. It travels as text, YYYY-MM-DD."""

    def __init__(self, first: str, last: str) -> None:
        super().__init__(first, last)

    def units(self, bound: int | str) -> int:
        try:
            return date.fromisoformat(str(bound)).toordinal()
        except ValueError:
            raise ValueError(f"the bound {bound!r} is not a date such as '2024-02-29'") from None

    def write(self, units: int) -> Any:
        return date.fromordinal(units).isoformat()

    def wire_type(self) -> Any:
        return DateText

    def breach(self, column: Sequence[Any]) -> str | None:
        try:
            return super().breach([as_date(text).toordinal() for text in column])
        except ValueError:
            return "the calendar"

    breach_by = Kind.breach_by

    def read(self, value: Any) -> Any:
        return as_date(value)


DateText = Annotated[
    str, Meta(pattern=r"^[0-9]{4}-[0-9]{2}-[0-9]{2}$", max_length=10, examples=["2024-02-29"]), DAY
]


class Name(Kind):
    """Printable text of 1 to 40 characters, such as a customer or a product code."""

    most = "names"
    alphabet: Alphabet = "unicode"

    def within(self, alphabet: Alphabet) -> Self:
        narrowed = copy(self)
        narrowed.alphabet = alphabet
        return narrowed

    def wire_type(self) -> Any:
        return str

    def breach(self, column: Sequence[Any]) -> str | None:
        if not column:
            return None
        letters = "".join(column)
        if self.alphabet == "simple":
            allowed = letters.isascii() and letters.isalpha() and letters.islower()
        else:
            allowed = letters.isprintable()
        fits = all(column) and max(map(len, column)) <= LONGEST_NAME
        return None if allowed and fits else self.most


class Choice(Kind):
    """One of the given values: text, whole numbers, true, false or null."""

    most = "its choices"

    def __init__(self, *values: Any) -> None:
        if not values or any(type(value) not in _CHOSEN for value in values):
            raise ValueError(
                "write Choice('a', 'b'): one or more texts, integers, booleans or None"
            )
        self.values = values

    def wire_type(self) -> Any:
        kinds = {type(value) for value in self.values}
        if kinds == {str}:
            return Literal[self.values]
        union: Any = next(kind for kind in _CHOSEN if kind in kinds)
        for kind in kinds:
            union |= kind
        return union

    def breach(self, column: Sequence[Any]) -> str | None:
        return None if set(column).issubset(self.values) else self.most

    def breach_by(self, value: Any) -> str | None:
        return None if value in self.values else self.most


_CHOSEN = (str, int, bool, type(None))


class ListOf(Kind):
    """A list of `fewest` to `most` values of one kind."""

    least = most = "its length"

    def __init__(self, kind: Any, fewest: int, most: int) -> None:
        if {type(fewest), type(most)} != {int} or not 0 <= fewest <= most <= LONGEST_LIST:
            raise ValueError(f"a list needs 0 <= fewest <= most <= {LONGEST_LIST:,}")
        self.item, self.low, self.high = as_kind(kind), fewest, most

    def wire_type(self) -> Any:
        return list[self.item.wire_type()]  # type: ignore[misc]

    def breach(self, column: Sequence[Any]) -> str | None:
        for rows in column:
            if not self.low <= len(rows) <= self.high:
                return self.least if len(rows) < self.low else self.most
        return self.item.breach(column[0] if len(column) == 1 else list(chain(*column)))

    def read(self, value: Any) -> Any:
        return list(map(self.item.read, value))

    def parts(self, value: Any) -> Iterator[tuple[Any, Kind]]:
        return ((index, self.item) for index in range(len(value)))


class MapOf(Kind):
    """Up to `most` names, each with a value of one kind."""

    def __init__(self, names: Name, kind: Any, most: int) -> None:
        self.names, self.item, self.high = names, as_kind(kind), most

    def wire_type(self) -> Any:
        return dict[str, self.item.wire_type()]  # type: ignore[misc]

    def breach(self, column: Sequence[Any]) -> str | None:
        if any(len(mapping) > self.high for mapping in column):
            return self.most
        values = [value for mapping in column for value in mapping.values()]
        return self.names.breach(list(chain(*column))) or self.item.breach(values)

    def parts(self, value: Any) -> Iterator[tuple[Any, Kind]]:
        return ((name, self.item) for name in value)


class Fields(Kind):
    """A record: a mapping of named fields, or a list with a meaning for each place."""

    def __init__(self, kinds: Mapping[str, Any] | tuple[Any, ...]) -> None:
        self.is_list = isinstance(kinds, tuple)
        pairs = enumerate(kinds) if isinstance(kinds, tuple) else kinds.items()
        self.kinds: dict[Any, Kind] = {key: as_kind(kind) for key, kind in pairs}
        if not self.kinds or not (self.is_list or all(type(key) is str for key in self.kinds)):
            raise ValueError("a record needs one or more fields, each named by text")

    def wire_type(self) -> Any:
        types = {key: kind.wire_type() for key, kind in self.kinds.items()}
        if self.is_list:
            return tuple[*types.values()]  # type: ignore[misc]
        name = "".join(key.title() for key in types if key.isalnum()) or "Fields"
        return msgspec.defstruct(name, list(types.items()), bases=(Record,), frozen=True)

    def breach(self, column: Sequence[Any]) -> str | None:
        if len(column) < 3:
            return _first_breach(self, column)
        for key, kind in self.kinds.items():
            if limit := kind.breach([row[key] for row in column]):
                return limit
        return None

    def breach_by(self, value: Any) -> str | None:
        for key, kind in self.kinds.items():
            if limit := kind.breach_by(value[key]):
                return limit
        return None

    def read(self, value: Any) -> Any:
        read = {key: kind.read(value[key]) for key, kind in self.kinds.items()}
        return tuple(read.values()) if self.is_list else read

    def parts(self, value: Any) -> Iterator[tuple[Any, Kind]]:
        return iter(self.kinds.items())


class Maybe(Kind):
    """A value of one kind, or null."""

    def __init__(self, kind: Any) -> None:
        self.item = as_kind(kind)

    def wire_type(self) -> Any:
        return self.item.wire_type() | None

    def breach(self, column: Sequence[Any]) -> str | None:
        return self.item.breach([value for value in column if value is not None])

    def breach_by(self, value: Any) -> str | None:
        return None if value is None else self.item.breach_by(value)

    def parts(self, value: Any) -> Iterator[tuple[Any, Kind]]:
        return iter(()) if value is None else self.item.parts(value)


class Tagged(Kind):
    """One of several records, told apart by one field, whose kind is a Choice of one value."""

    def __init__(self, tag: str, *records: Mapping[str, Any]) -> None:
        self.tag = tag
        self.records = {record[tag].values[0]: Fields(record) for record in records}

    def wire_type(self) -> Any:
        return dict[str, Any]

    def breach(self, column: Sequence[Any]) -> str | None:
        if len(column) < 8:
            return _first_breach(self, column)
        groups: dict[str, list[Any]] = {}
        for row in column:
            groups.setdefault(row[self.tag], []).append(row)
        for name, rows in groups.items():
            if limit := self.records[name].breach(rows) if name in self.records else self.most:
                return limit
        return None

    def breach_by(self, value: Any) -> str | None:
        record = self.records.get(value[self.tag])
        return record.breach_by(value) if record else self.most

    def parts(self, value: Any) -> Iterator[tuple[Any, Kind]]:
        record = self.records.get(value[self.tag])
        return record.parts(value) if record else iter(())


def as_kind(given: Any) -> Kind:
    if isinstance(given, Mapping | tuple):
        return Fields(given)
    if not isinstance(given, Kind):
        raise ValueError(
            f"{given!r} is not a kind: use Money(low, high), Number(low, high), Day(first, last), "
            "Name(), Choice(...), ListOf(kind, fewest, most) or a dict of these"
        )
    return given


def _first_breach(kind: Kind, few: Sequence[Any]) -> str | None:
    for value in few:
        if limit := kind.breach_by(value):
            return limit
    return None


def _inside(place: str, key: Any) -> str:
    return f"{place}[{key}]" if type(key) is int else f"{place}.{key}".lstrip(".")
