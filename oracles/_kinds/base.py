"""What every kind offers: its bounds and limits, its forms, its hard values and how they change."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property, reduce
from operator import getitem
from typing import Annotated, Any, Literal, NamedTuple, Self, get_args, get_origin

from msgspec import Meta

from .._oracle import InvalidInput
from .draw import Draw, DrawContext, T, clamp

Path = tuple[Any, ...]
SomeOf = Annotated[tuple[T, ...], Meta(min_length=1)]
Tests = Mapping[str, Callable[[Any], object]]


class Limit(NamedTuple):
    """One key of `--limit`."""

    name: str
    type: Any
    default: Any
    text: str


class Axis(NamedTuple):
    """A value as a whole number of steps, along which the solver can move it."""

    steps: int
    low: int
    high: int
    write: Callable[[int], Any]
    trace: Callable[[Callable[[Any], Any]], Any]
    """Gives the value for a trace, from the function that traces a number, a date or a moment."""
    path: Path = ()

    def moved(self, move: int) -> Any:
        return self.write(self.steps + move)


class Knob(NamedTuple):
    """A part of a case that can be set: a number, a count of rows, one of a few ways, or a text."""

    path: Path
    sort: Literal["number", "length", "choice", "text"]
    redraw: Callable[[Draw], Any]
    """Draws a new value for the path."""
    steps: int = 0
    low: int = 0
    high: int = 0
    write: Callable[[int], Any] = str
    """Gives the value for the path from a number of steps. A text has no steps."""


class Kind(ABC):
    """The values that a field may take. A column is that field's values in many rows.

    A kind defines `breach_by`, or `breach`, or both where a whole column is quicker to check.
    """

    least = most = finest = ""
    """The names of the limits on its lower bound, upper bound and decimals, for `breach`."""

    kinds: Mapping[Any, "Kind"] = {}
    """The kinds directly inside it, by name. Limits are named after these: in a field `x`, a kind
    under "y" has `max_y`, one under "_y" has `max_x_y`, and one under "" has `max_x`."""

    kind: "Kind | None" = None
    """The kind that it wraps, if it only draws that one's values in another way."""

    def wire_type(self) -> Any:
        """Return its type as JSON data, from which its schema and its CSV columns follow.

        The bounds are left out, since a recorded case may pass them. `Meta(extra={"kind": ...})`
        tells the CSV reader how to read a cell: "money", "day", "instant", or "text" as it stands.
        """
        return str

    def breach_by(self, value: Any) -> str | None:
        """Return a limit that this value breaks."""
        return self.breach((value,))

    def breach(self, column: Sequence[Any]) -> str | None:
        """Return a limit that one of these values breaks."""
        return next(filter(None, map(self.breach_by, column)), None)

    def breaches(self, value: Any, place: str = "") -> Iterator[str]:
        """Yield every broken limit, in words, with the value and its place."""
        inside: list[str] = []
        for key, kind in self.parts(value):
            within = f"{place}[{key}]" if type(key) is int else f"{place}.{key}".lstrip(".")
            inside += kind.breaches(value[key], within)
        limit = self.breach_by(value)
        if limit and not any(reason.endswith(f" {limit}") for reason in inside):
            shown = f"has {len(value)} entries" if type(value) in (list, dict) else f"is {value!r}"
            yield f"{place or 'the input'} {shown[:80]}, outside {limit}"
        yield from inside

    def read(self, value: Any) -> Any:
        """Return the value as an `@oracle` function gets it."""
        return value

    def situations(self) -> Tests:
        """Return what a pass must try, as words that follow the field's name, each with a test."""
        return {}

    def limits(self, stem: str) -> Iterable[Limit]:
        """List its own limits, with names that are made from the stem."""
        return ()

    def narrowed(self, stem: str, limits: Any) -> Self:
        """Return a copy that keeps to its own limits. Raises InvalidInput if they widen it."""
        return self

    def limited_by(self, most: str, least: str = "", finest: str = "") -> Self:
        """Return a copy whose breaches name these limits."""
        return self.replace(most=most, least=least or most, finest=finest or most)

    def replace(self, **attributes: Any) -> Self:
        """Return a copy that has these attributes."""
        vars(changed := copy(self)).update(attributes)
        return changed

    def __getstate__(self) -> dict[str, Any]:
        """Leave its cached properties out of a copy, and out of what is sent to a job."""
        cached = {k for k in vars(self) if type(getattr(type(self), k, None)) is cached_property}
        return {name: value for name, value in vars(self).items() if name not in cached}

    def inner_columns(self, column: Sequence[Any]) -> Iterable[Sequence[Any]]:
        """List the column of each of its `kinds`."""
        return ()

    def parts(self, value: Any) -> Iterable[tuple[Any, "Kind"]]:
        """List the key and the kind of each value directly inside this one."""
        return ()

    @cached_property
    def lists(self) -> int:
        """How many lists that can be long it has, itself included."""
        return sum(kind.lists for kind in self.kinds.values())

    @cached_property
    def is_scalar(self) -> bool:
        return not self.kinds

    @abstractmethod
    def one(self, context: DrawContext) -> Any:
        """Draw a value, most often one that troubles wrong code."""

    def many(self, context: DrawContext, count: int) -> list[Any]:
        """Draw the values of this field in `count` rows."""
        return [self.one(context) for _ in range(count)]

    def distinct(self, context: DrawContext, count: int) -> list[str]:
        """Draw `count` different keys, or as many as several tries find."""
        keys = dict.fromkeys(self.many(context, count))
        for _ in range(20 * count):
            if len(keys) < count:
                keys[self.fresh(context.draw)] = None
        return list(keys)

    @abstractmethod
    def tiny(self, most: int) -> list[Any]:
        """List up to `most` of the simplest values, and at least one."""

    def fresh(self, draw: Draw) -> Any:
        """Draw a value that owes nothing to the rest of its case."""
        return self.one(DrawContext(draw))

    def simpler(self, value: Any) -> Iterable[Any]:
        """List simpler values that the reducer cannot find by itself, as it can for integers."""
        for key, kind in self.parts(value):
            yield from (replaced(value, (key,), other) for other in kind.simpler(value[key]))

    def pick(self, draw: Draw, value: Any) -> tuple[Any, "Kind"]:
        """Return one of the value's parts, for a change."""
        return draw.choice(list(self.parts(value)))

    def leaf(self, draw: Draw, value: Any) -> tuple[Path, "Kind", Any]:
        """Return one scalar inside the value, with the path to it and its kind."""
        if not (self.kinds and value):
            return (), self, value
        key, inner = self.pick(draw, value)
        path, kind, scalar = inner.leaf(draw, value[key])
        return (key, *path), kind, scalar

    def near(self, draw: Draw, value: Any) -> Any:
        """Return the value with one small thing changed."""
        if not self.is_scalar:
            path, kind, scalar = self.leaf(draw, value)
            return replaced(value, path, kind.near(draw, scalar)) if kind.is_scalar else value
        if not (axis := self.axis(draw, value)) or draw.chance(25):
            return self.fresh(draw)
        move = draw.choice((1, -1, 1, -1, axis.steps, -2 * axis.steps, 10))
        return axis.write(clamp(axis.steps + move, axis.low, axis.high))

    def axis(self, draw: Draw, value: Any) -> Axis | None:
        return None

    def variable(self, draw: Draw, record: Any, repair: Callable[[Any], Any] = dict) -> Axis | None:
        """Pick a scalar of a record. If it is a number, return an axis that writes records."""
        path, kind, scalar = self.leaf(draw, record)
        return (axis := kind.axis(draw, scalar)) and Axis(
            *axis[:3],
            lambda steps: repair(replaced(record, path, axis.write(steps))),
            lambda traced: replaced(record, path, axis.trace(traced)),
            path,
        )

    def knobs(self, draw: Draw, value: Any, path: Path) -> Iterable[Knob]:
        """List the parts of the value at this path that can be set."""
        if axis := self.axis(draw, value):
            yield Knob(path, "number", self.fresh, *axis[:4])
        elif self.is_scalar:
            yield Knob(path, "text", self.fresh)
        for key, kind in self.parts(value):
            yield from kind.knobs(draw, value[key], (*path, key))


class Bounded(Kind):
    """A kind whose value or length lies from `low` to `high`, counted in its smallest step."""

    low: int
    high: int
    extremes = "lowest", "highest"

    def write(self, units: int) -> Any:
        """Return the value of that many steps, as it travels."""
        return int(units)

    def units(self, bound: Any) -> int:
        """Return a value or a bound as a count of steps."""
        return int(bound)

    def last_units(self, bound: Any) -> int:
        """Return the last step that an upper bound takes in."""
        return self.units(bound)

    def outside(self, units: int) -> str | None:
        """Return the limit that this count of steps breaks."""
        return self.least if units < self.low else self.most if units > self.high else None

    def limits(self, stem: str) -> Iterator[Limit]:
        low, high = self.write(self.low), self.write(self.high)
        yield Limit(f"min_{stem}", type(low), low, f"the {self.extremes[0]} {stem}")
        yield Limit(f"max_{stem}", type(high), high, f"the {self.extremes[1]} {stem}")

    def narrowed(self, stem: str, limits: Any) -> Self:
        least, most = f"min_{stem}", f"max_{stem}"
        try:
            low, high = self.units(getattr(limits, least)), self.last_units(getattr(limits, most))
        except ValueError as error:
            raise InvalidInput(f"{least} and {most}: {error}") from None
        narrow = self.limited_by(most, least, f"{stem}_places")
        if low < self.low or high > self.high:
            raise InvalidInput(
                f"{least if low < self.low else most} is outside the oracle's own bounds, "
                "which a limit can only narrow"
            )
        return narrow.between(low, high)

    def between(self, low: int, high: int) -> Self:
        """Return a copy with these bounds. Raises InvalidInput if they leave it no value."""
        if low > high:
            raise InvalidInput(f"no value lies between {self.least} and {self.most}")
        return self.replace(low=low, high=high)


def replaced(value: Any, path: Path, new: Any) -> Any:
    """Return a copy with a new value at the path. It shares every part that stays the same."""
    if not path:
        return new
    changed = value.copy()
    changed[path[0]] = replaced(value[path[0]], path[1:], new) if path[1:] else new
    return changed


def at(value: Any, path: Path) -> Any:
    """Return the part of a value at a path."""
    return reduce(getitem, path, value)


def json_type(wire: Any) -> Any:
    """Return the Python type of a wire type's values in JSON data, such as `str` or `dict`."""
    origin = get_origin(wire) or wire
    if origin is Annotated:
        return json_type(get_args(wire)[0])
    is_record = hasattr(wire, "__struct_config__")
    return dict if is_record else {Literal: str, tuple: list}.get(origin, origin)
