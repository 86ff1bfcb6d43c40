"""The base of the built-in contracts' generators, which derives the kinds of an input.

The input type gives the shape. A list `rows` is bounded by the limits `max_rows` and `min_rows`, a
day by `max_day`, any other number by `max_amount`, and text by `names`. A generator lists only the
places that differ. A place is a field's name, the title of a member of a tuple, or `rows[]` for the
items of `rows`.
"""

from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, get_args

from msgspec import inspect as types

from lastcent.oracles._internal import Case, Kind, Oracle, kinds

from ._derived import Derived
from ._draw import Draw
from ._generator import Limits, LimitsT, OracleT, Solved
from ._sources.shaping import Often

Facts = dict[str, object]
"""Situations or limits, each with a value that is true if the case meets or breaks it."""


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


class BuiltInCases(Derived[OracleT, LimitsT]):
    """A generator whose kinds come from the oracle's input type, and situations from `facts`."""

    oracle_type: ClassVar[type[Oracle[Any]]]

    harder_percent = 100
    """The share of cases that the solver works on. It is lower where a family aims each case."""

    lists_tiny_cases = True
    """False where an input has too many fields for every tiny one to be tried."""

    def __init_subclass__(cls) -> None:
        """Take the types of the oracle and the limits from the brackets after the base class."""
        super().__init_subclass__()
        if bases := vars(cls).get("__orig_bases__"):
            cls.oracle_type, cls.limits_type = get_args(bases[0])

    def bounds(self) -> Bounds:
        """Return the places of the input that the limits do not bound in the usual way."""
        return {}

    def kinds(self) -> Any:
        shape = types.type_info(self.oracle.input_type)
        return InputKinds(self.limits, self.bounds()).at("", shape)

    def facts(self, case: Case, working: Any) -> Facts:
        """Test a case for each situation. Every case must give the same situations, in order."""
        return {}

    def broken_limits(self, case: Case, working: Any) -> Facts:
        """Test a case against each limit that is no bound of one field. True means broken."""
        return {}

    def joint_breach(self, case: Case, working: Any) -> str | None:
        broken = self.broken_limits(case, working)
        return next(filter(broken.get, broken), None)

    def situations(self) -> list[str]:
        example = self.oracle.example
        return list(self.facts(example, self.oracle.solve(example)[1]))

    def met(self, case: Case, working: Any) -> set[str]:
        return {situation for situation, holds in self.facts(case, working).items() if holds}

    def harder(self, draw: Draw, solved: Solved) -> Iterator[Solved]:
        if self.harder_percent == 100 or draw.chance(self.harder_percent):
            return super().harder(draw, solved)
        return iter(())

    def tiny(self) -> Iterable[Case]:
        return super().tiny() if self.lists_tiny_cases else ()


def among(situations: Iterable[str], found: Container[str | None]) -> Facts:
    """Return the facts of these situations, each true if it was found."""
    return {situation: situation in found for situation in situations}
