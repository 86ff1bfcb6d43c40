"""Kinds for fields that are seldom arbitrary: those with everyday values, and dependent ones."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from lastcent.oracles._internal import Axis, Choice, Draw, DrawContext, Kind, Name, Number, kinds


class Redrawn(Kind):
    """A kind with its own bounds and its own way to shrink, whose values are drawn otherwise."""

    kind: Kind

    def __init__(self, kind: Kind) -> None:
        self.kind = kind
        for method in ("wire_type", "breach", "breach_by", "parts"):
            setattr(self, method, getattr(kind, method))

    def simpler(self, value: Any) -> Iterable[Any]:
        return self.kind.simpler(value)


class Often(Redrawn):
    """A number that takes an everyday value in `percent` of the cases: most lines have no discount.

    Without this, a fault that needs an ordinary line would hardly ever meet one.
    """

    kind: Number

    def __init__(self, kind: Number, percent: int, *usual: Any) -> None:
        super().__init__(kind)
        self.usual = [value for value in usual if not kind.breach([value])]
        self.percent = 100 if kind.low == kind.high and self.usual else percent * bool(self.usual)

    def one(self, context: DrawContext) -> Any:
        return self._usual(context) if self._is_usual(context) else self.kind.one(context)

    def many(self, context: DrawContext, count: int) -> list[Any]:
        draw = context.draw
        if count < 2:
            return [self.one(context) for _ in range(count)]
        if not self._is_usual(context):
            values = self.kind.many(context, count)
            if self.usual and draw.chance(30):
                usual = self._usual(context)
                return [usual if draw.chance(50) else value for value in values]
            return values
        palette = [self._usual(context) for _ in range(draw.integer(1, min(3, len(self.usual))))]
        if self.kind.is_text and draw.chance(15):
            palette.append(self._respelt(palette[0]))
        values = [draw.choice(palette) for _ in range(count)] if palette[1:] else palette * count
        if draw.chance(20):
            values[draw.integer(0, count - 1)] = self.kind.one(context)
        return values

    def _is_usual(self, context: DrawContext) -> bool:
        return context.draw.chance(self.percent // 2 if context.hinted else self.percent)

    def _usual(self, context: DrawContext) -> Any:
        value = context.draw.choice(self.usual)
        if self.kind.low == -self.kind.high != 0 and context.draw.chance(context.negative // 2):
            return (f"-{value}" if value != "0" else value) if self.kind.is_text else -value
        return value

    def _respelt(self, text: str) -> str:
        """Return the same number as other text, where there is room for one more decimal."""
        if len(text.partition(".")[2]) == self.kind.places:
            return text
        return text + ("0" if "." in text else ".0")

    def tiny(self, most: int) -> list[Any]:
        return list(dict.fromkeys([*self.usual[:2], *self.kind.tiny(most)]))[:most]

    def simpler(self, value: Any) -> Iterator[Any]:
        if self.kind.is_text and value not in self.usual:
            yield from self.usual[:4]
        yield from super().simpler(value)

    def axis(self, draw: Draw, value: Any) -> Axis | None:
        return self.kind.axis(draw, value) if self.kind.low < self.kind.high else None

    def knobs(self, draw: Draw, value: Any, path: kinds.Path) -> Iterable[kinds.Knob]:
        return self.kind.knobs(draw, value, path)


class Filled(Redrawn, Choice):
    """A field that the contract's family or `repair` fills in. The solver leaves it alone."""

    def __init__(self, kind: Kind, placeholder: Any) -> None:
        super().__init__(kind)
        self.values = (placeholder,)

    def many(self, context: DrawContext, count: int) -> list[Any]:
        return [self.values[0]] * count


class Id(Name):
    """Any text but the empty one: a recorded id may be longer than a name."""

    most = "what is tried: an empty id"

    def breach(self, column: Sequence[Any]) -> str | None:
        return None if all(column) else self.most


def distinct_ids(draw: Draw, count: int, prefix: str) -> list[str]:
    """Return ids that are numbered in order, shuffled, or so alike that code confuses them."""
    way = draw.integer(0, 9)
    if way < 6:
        return [f"{prefix}{number}" for number in range(1, count + 1)]
    numbered = [f"{prefix if way < 8 else ''}{number}" for number in range(count)]
    alike = Name().alike(draw, min(count, 5)) if way > 8 else []
    if way in (7, 8):
        first = f"{prefix}1"
        others = first.upper(), f"{prefix}10", f"{prefix}01", f"{first} ", "1", "01", "0"
        alike = [first, draw.choice(others[:2]), draw.choice(others), draw.choice(others)]
    return draw.shuffled(list(dict.fromkeys(alike + numbered))[:count])


def within(number: int, most: int) -> int:
    """Return a number from 0 to `most`. One above it is scattered, or at times set to `most`."""
    if number <= most:
        return number
    return most if number % 7 == 0 else number % (most + 1)
