"""The bases of the built-in contracts' generators, which derive the kinds of an input.

The input type gives the shape. A list `rows` is bounded by the limits `max_rows` and `min_rows`, a
day by `max_day`, any other number by `max_amount`, and text by `names`. A generator lists only the
places that differ. A place is a field's name, the title of a member of a tuple, or `rows[]` for the
items of `rows`.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from math import gcd
from typing import Annotated, Any, ClassVar, get_args

from msgspec import inspect as types

from lastcent.oracles._internal import Case, Draw, Kind, Oracle, Ratio, Rounding, about, kinds

from ._derived import Derived
from ._generator import Limits, LimitsT, OracleT, Solved
from ._shaping import Often

Facts = Iterable[tuple[str, object]]
"""Situations or limits, each with a value that is true if the case meets or breaks it."""

_NEAR = ("exactly on", "just below", "just above")
_SIDES = [f"{near} its rounding boundary" for near in _NEAR]
_CLOSENESS = 25
# Only the first few rows of a long case are tested for situations: all would cost
# more to count than to check.
MOST_COUNTED = 24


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


class BuiltInCases(Derived[OracleT, LimitsT]):
    """A generator whose kinds come from the oracle's input type, and situations from `facts`."""

    oracle_type: ClassVar[type[Oracle[Any]]]

    harder_percent = 100
    """The share of cases that the solver works on. It is lower where a family aims each case."""

    def __init_subclass__(cls) -> None:
        """Take the types of the oracle and the limits from the brackets after the base class."""
        super().__init_subclass__()
        if bases := vars(cls).get("__orig_bases__"):
            cls.oracle_type, cls.limits_type = get_args(bases[0])

    def bounds(self) -> Bounds:
        """Return the places of the input that the limits do not bound in the usual way."""
        return {}

    def kinds(self) -> Any:
        self._bounds = self.bounds()
        return self._kind_at("", types.type_info(self.oracle.input_type))

    def _kind_at(self, place: str, shape: types.Type, mark: str = "") -> Any:
        """Return the kind of the values at a place. `mark` says if they are money or days."""
        at, given = self._kind_at, self._bounds.get(place, Limited())
        if isinstance(given, Kind):
            return given
        match shape:
            case types.Metadata(inner, schema, extra):
                title, mark = (schema or {}).get("title", place), (extra or {}).get("kind", "")
                return at(title, inner, mark)
            case types.StructType(_, fields, tag_field, tag):
                tagged = {tag_field: kinds.Choice(tag)} if tag_field else {}
                return tagged | {field.name: at(field.name, field.type) for field in fields}
            case types.TupleType(members):
                return tuple(at("", member) for member in members)
            case types.UnionType((inner, types.NoneType())):
                return kinds.Maybe(at(place, inner))
            case types.UnionType(options):
                return kinds.OneOf(*(at("", option) for option in options))
            case types.ListType(item, fewest):
                low, high, names = self._range(given, place, fewest or 0)
                return kinds.ListOf(at(f"{place}[]", item), low, high).limited_by(*names)
            case types.DictType(key, value):
                low, high, names = self._range(given, place, 0)
                entries = kinds.MapOf(at("", key), at(f"{place}[]", value), low, high)
                return entries.limited_by(*names)
            case types.IntType(ge=lowest):
                low, high, names = self._range(given, "day" if mark == "day" else "amount", lowest)
                kind = {"money": kinds.Money, "day": kinds.DayCount}.get(mark, kinds.Number)
                number = kind(low, high).limited_by(*names)
                return Often(number, *given.often) if given.often else number
            case types.StrType():
                return kinds.Name().replace(alphabet=getattr(self.limits, "names", "unicode"))
        raise TypeError(f"the generator must give a kind for {place}")

    def _range(self, given: Limited, stem: str, lowest: int | None) -> tuple[int, int, list[str]]:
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

    def facts(self, case: Case, working: Any) -> Facts:
        """Test a case for each situation. The oracle's example must be tested for them all."""
        return ()

    def broken_limits(self, case: Case, working: Any) -> Facts:
        """Test a case against each limit that is no bound of one field. True means broken."""
        return ()

    def joint_breach(self, case: Case, working: Any) -> str | None:
        return next((limit for limit, broken in self.broken_limits(case, working) if broken), None)

    def situations(self) -> list[str]:
        example = self.oracle.example
        return list(dict(self.facts(example, self.oracle.solve(example)[1])))

    def met(self, case: Case, working: Any) -> set[str]:
        return {situation for situation, holds in self.facts(case, working) if holds}

    def harder(self, draw: Draw, solved: Solved) -> Iterator[Solved]:
        if self.harder_percent == 100 or draw.chance(self.harder_percent):
            return super().harder(draw, solved)
        return iter(())


class TieLimits(Limits, frozen=True):
    ties: Annotated[bool, about("a figure that is rounded may lie exactly on a half")] = True


class RoundingCases(BuiltInCases[OracleT, LimitsT]):
    """Cases for an oracle that notes its roundings: the situations come from those notes."""

    derives_situations = True

    roundings: tuple[str, ...] = ()
    """The labels of the roundings that a run must bring to their boundaries."""

    def joint_breach(self, case: Case, working: list[Rounding]) -> str | None:
        if (limit := super().joint_breach(case, working)) or getattr(self.limits, "ties", True):
            return limit
        return "ties" if any(2 * (top % per) == per for _, top, per, *_ in working) else None

    def on_boundary(self, draw: Draw, step: Ratio, most: int) -> int | None:
        """Return n <= most such that n * step is on a rounding boundary, or None.

        The solver finds such cases too, but code in floats goes wrong on only a few of them.
        """
        top, bottom = abs(step[0]), step[1]
        period, on_halves = bottom // gcd(top, bottom), "half" in self.oracle.rules.rounding
        if not top or (on_halves and (period % 2 or not getattr(self.limits, "ties", True))):
            return None
        # Just under a power of two, a float has the least room to absorb an error.
        figure = draw.integer(800, 999) << draw.integer(3, draw.choice((14, 20, 20, 38)))
        count = min(most, figure * bottom // (1000 * top)) // period * period
        count += period // 2 if on_halves else period
        return count if count <= most else None

    def situations(self) -> list[str]:
        return [*at_boundaries(self.roundings), *dict(self.facts(self.oracle.example, []))]

    def met(self, case: Case, working: list[Rounding]) -> set[str]:
        found = super().met(case, working)
        for label, top, bottom, mode, _ in working[:MOST_COUNTED]:
            if label in self.roundings:
                side = boundary_side(abs(top), bottom, mode[0] == "h", _CLOSENESS)
                if side is not None:
                    found.add(f"{label} {_SIDES[side]}")
        return found


def at_boundaries(labels: Iterable[str]) -> Iterator[str]:
    """Yield three situations for each rounding: on its boundary, just below it, just above."""
    return (f"{label} {side}" for label in labels for side in _SIDES)


class Boundary:
    """Where the rounding of one figure changes: on halves, or on whole numbers."""

    def __init__(self, figure: str, mode: str, closeness: int = 1000) -> None:
        self.on_halves, self.closeness = mode.startswith("half"), closeness
        where = "a half" if self.on_halves else "a whole number"
        self.situations = [f"{figure} {near} {where}" for near in _NEAR]

    def met(self, figures: Iterable[Ratio]) -> Iterator[str]:
        for top, bottom in figures:
            if (side := boundary_side(top, bottom, self.on_halves, self.closeness)) is not None:
                yield self.situations[side]

    def facts(self, figures: Iterable[Ratio]) -> Facts:
        met = [*self.met(figures)]
        return zip(self.situations, map(met.__contains__, self.situations), strict=True)


def boundary_side(numerator: int, denominator: int, on_halves: bool, closeness: int) -> int | None:
    """Return 0 on a boundary, 1 or 2 within 1 / closeness below or above one, and else None."""
    if not numerator:
        return None
    period = 2 * denominator
    past = (2 * numerator + (denominator if on_halves else 0)) % period
    if past * closeness <= period:
        return 2 if past else 0
    return 1 if (period - past) * closeness <= period else None
