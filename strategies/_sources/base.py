"""What every source of values offers, and the choices that the fields of one case share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from operator import getitem
from typing import Any, Literal, NamedTuple

from .._draw import Draw

Path = tuple[Any, ...]

TINY, EVERYDAY, SCALED, MIXED, LARGE, CORNER = range(6)
_SIZES = (TINY, TINY, *[EVERYDAY] * 3, *[SCALED] * 3, *[MIXED] * 7, *[LARGE] * 5, CORNER)


class DrawContext:
    """Faults often need several fields to agree: all large, all tiny, equal, or a day apart."""

    def __init__(self, draw: Draw, long: int = 0) -> None:
        """Draw the shared choices. `long` is the percent chance that the next list is long."""
        self.draw, self.long = draw, long
        self.size = draw.choice(_SIZES)
        self.negative = draw.choice((0, 30, 30, 50, 100))
        """The percentage of numbers below zero, where they can be."""
        self.related = draw.choice((0, 0, 15, 60))
        """The percentage of numbers that are made from an earlier one."""
        has_hints = draw.hints.numbers or draw.hints.texts
        self.hinted = draw.choice((0, 0, 0, 25, 70)) if has_hints else 0
        """The percentage of values that are taken from the target's source."""
        self.unit = 0
        """In a scaled case, the number of which the others are small multiples."""
        self.numbers: list[int] = []
        self.days: list[int] = []
        self.names: list[str] = []
        self.drawn: dict[type, list[str]] = {}
        """The values so far of each class of kind that draws its own."""


class Axis(NamedTuple):
    """A value as a whole number of steps, along which the solver can move it."""

    steps: int
    low: int
    high: int
    write: Callable[[int], Any]
    trace: Callable[[int], Any]
    """The value as an oracle gets it, carrying its slope."""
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


class Source(ABC):
    is_scalar = True
    lists = 0
    """How many lists that can be long it has, itself included."""

    @abstractmethod
    def one(self, context: DrawContext) -> Any: ...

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

    def simpler(self, value: Any) -> Iterator[Any]:
        """Yield simpler values that the reducer cannot find by itself, as it can for integers."""
        return iter(())

    def near(self, draw: Draw, value: Any) -> Any:
        """Return the value with one small thing changed."""
        axis = self.axis(draw, value)
        if axis is None or draw.chance(25):
            return self.fresh(draw)
        steps = axis.steps + draw.choice((1, -1, 1, -1, axis.steps, -2 * axis.steps, 10))
        return axis.write(min(max(steps, axis.low), axis.high))

    def axis(self, draw: Draw, value: Any) -> Axis | None:
        return None

    def leaf(self, draw: Draw, value: Any) -> tuple[Path, "Source", Any]:
        """Return one scalar inside the value, with the path to it."""
        return (), self, value

    def fresh(self, draw: Draw) -> Any:
        """Draw a value that owes nothing to the rest of its case."""
        return self.one(DrawContext(draw))

    def knobs(self, draw: Draw, value: Any, path: Path) -> Iterable[Knob]:
        """List the parts of the value at this path that can be set."""
        if axis := self.axis(draw, value):
            return [Knob(path, "number", self.fresh, *axis[:4])]
        return [Knob(path, "text", self.fresh)]


def replaced(value: Any, path: Path, new: Any) -> Any:
    """Return a copy with a new value at the path. It shares every part that stays the same."""
    if not path:
        return new
    copy = value.copy()
    copy[path[0]] = replaced(value[path[0]], path[1:], new) if path[1:] else new
    return copy


def at(value: Any, path: Path) -> Any:
    """Return the part of a value at a path."""
    return reduce(getitem, path, value)
