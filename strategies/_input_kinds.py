"""The kinds of a built-in contract's input, derived from its input type and its limits.

The input type gives the shape. A list `rows` is bounded by the limits `max_rows` and `min_rows`, a
day by `max_day`, any other number by `max_amount`, and text by `names`. A generator lists only the
places that differ. A place is a field's name, the title of a member of a tuple, or `rows[]` for the
items of `rows`.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from msgspec import inspect as types

from lastcent.oracles._internal import Kind, kinds

from ._generator import Limits
from ._sources.shaping import Often


@dataclass(frozen=True)
class Limited:
    """Names the limits that bound one number, or the length of one list."""

    most: str = ""
    least: str | int = ""
    """A fixed bound or a limit. A true-or-false limit allows negatives, or else allows zero."""
    high: int | None = None
    """The upper bound, where it is not the value of the limit `most`."""
    often: tuple[int, ...] = ()
    """A percentage of the cases, and then the everyday values that the number has in those."""


Bounds = Mapping[str, Limited | Kind]


@dataclass(frozen=True)
class InputKinds:
    limits: Limits
    bounds: Bounds

    def at(self, place: str, shape: types.Type, mark: str = "") -> Any:
        """Return the kind of the values at a place. `mark` says if they are money or days."""
        given = self.bounds.get(place, Limited())
        if isinstance(given, Kind):
            return given
        match shape:
            case types.Metadata(inner, schema, extra):
                title, mark = (schema or {}).get("title", place), (extra or {}).get("kind", "")
                return self.at(title, inner, mark)
            case types.StructType(_, fields, tag_field, tag):
                tagged = {tag_field: kinds.Choice(tag)} if tag_field else {}
                return tagged | {field.name: self.at(field.name, field.type) for field in fields}
            case types.TupleType(members):
                return tuple(self.at("", member) for member in members)
            case types.UnionType((inner, types.NoneType())):
                return kinds.Maybe(self.at(place, inner))
            case types.UnionType(options):
                return kinds.OneOf(*(self.at("", option) for option in options))
            case types.ListType(item, fewest):
                low, high, names = self.range(given, place, fewest or 0)
                return kinds.ListOf(self.at(f"{place}[]", item), low, high).limited_by(*names)
            case types.DictType(key, value):
                low, high, names = self.range(given, place, 0)
                entries = kinds.MapOf(self.at("", key), self.at(f"{place}[]", value), low, high)
                return entries.limited_by(*names)
            case types.IntType(ge=lowest):
                low, high, names = self.range(given, "day" if mark == "day" else "amount", lowest)
                kind = {"money": kinds.Money, "day": kinds.DayCount}.get(mark, kinds.Number)
                number = kind(low, high).limited_by(*names)
                return Often(number, *given.often) if given.often else number
            case types.StrType():
                return kinds.Name().within(getattr(self.limits, "names", "unicode"))
        raise TypeError(f"the generator must give a kind for {place}")

    def range(self, given: Limited, stem: str, lowest: int | None) -> tuple[int, int, list[str]]:
        """Return the two bounds, and the limits that set the upper and the lower one.

        `lowest` is the least value that the input type takes, or None if it takes either sign.
        """
        most, least = given.most or f"max_{stem}", given.least or f"min_{stem}"
        high = getattr(self.limits, most) if given.high is None else given.high
        if isinstance(least, int):
            return least, high, [most]
        setting = getattr(self.limits, least) if given.least else getattr(self.limits, least, True)
        if setting is True:
            return -high if lowest is None else lowest, high, [most]
        if setting is False:
            return 0 if lowest is None else 1, high, [most, least]
        return setting, high, [most, least]
