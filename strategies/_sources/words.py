"""Choices, names that collide, and the text of any kind that makes its own hard values."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from lastcent.oracles._internal import Name

from .._draw import Draw, SeededDraw
from .._names import confusable_names, long_names, numbered, plain_names
from .._numbers import clamp, hinted
from .._tracing import traced
from .base import MIXED, Axis, DrawContext, Knob, Path, Source

_OVERLAY_TRIES = 12
_MOST_TINY = 4


class Choices(Source):
    def __init__(self, values: Sequence[Any]) -> None:
        self.values = values

    def one(self, context: DrawContext) -> Any:
        return context.draw.choice(self.values)

    def many(self, context: DrawContext, count: int) -> list[Any]:
        """Draw from a few of the values at a time, so that rare ones meet."""
        draw, way = context.draw, context.draw.integer(0, 9)
        if way < 3 or (count > 12 and way < 5):
            values = [self.values[0] if way in (1, 2) else draw.choice(self.values)] * count
        else:
            # The first value is as a rule the ordinary one.
            some = [value for value in self.values if draw.chance(35) or way == 9]
            some += self.values[:1] if not some or draw.chance(60) else []
            values = [draw.choice(some) for _ in range(count)]
        if values and draw.chance(30):
            values[draw.choice((-1, 0, count // 2))] = draw.choice(self.values)
        return values

    def tiny(self, most: int) -> list[Any]:
        return list(self.values[:most])

    def simpler(self, value: Any) -> Iterator[Any]:
        return iter(self.values[: self.values.index(value)])

    def knobs(self, draw: Draw, value: Any, path: Path) -> Iterator[Knob]:
        if last := len(self.values) - 1:
            index = self.values.index(value)
            yield Knob(path, "choice", self.fresh, index, 0, last, self.values.__getitem__)


class Names(Source):
    def __init__(self, kind: Name) -> None:
        self.kind = kind

    def one(self, context: DrawContext) -> Any:
        return context.draw.choice(self._cast(context))

    def many(self, context: DrawContext, count: int) -> list[Any]:
        if count > 8 and context.draw.chance(50):
            return (self.distinct(context, count) * count)[:count]
        if 1 < count <= 8 and context.draw.chance(25):
            # Ids, to which the names of other fields then refer.
            ids = self.distinct(context, count)
            context.names = context.names or ids[:4]
            return (ids * count)[:count]
        cast = self._cast(context)
        return [context.draw.choice(cast) for _ in range(count)]

    def _cast(self, context: DrawContext) -> list[str]:
        """Return the few names that the fields of one case share, so that some are equal."""
        context.names = context.names or self.distinct(context, context.draw.integer(2, 4))
        return context.names

    def alike(self, draw: Draw, count: int) -> list[str]:
        return confusable_names(draw, count, self.kind.alphabet)

    def distinct(self, context: DrawContext, count: int) -> list[str]:
        """Return up to `count` different names, and at least one if any is asked for."""
        draw, alphabet = context.draw, self.kind.alphabet
        if count < 8 and context.size >= MIXED and draw.chance(50):
            names = self.alike(draw, count)
        elif context.size >= MIXED and draw.chance(12 if count < 20 else 45):
            names = long_names(draw, count, alphabet)
        else:
            names = plain_names(draw, count)
        if names and draw.hints.texts and draw.chance(context.hinted):
            text, name = draw.choice(draw.hints.texts), names[0]
            text = draw.choice((text, text, text + name, name + text, name + text + name))
            if text not in names and not self.kind.breach_by(text):
                names[-1] = text
        return names

    def tiny(self, most: int) -> list[Any]:
        return ["a", "b"][:most]

    def fresh(self, draw: Draw) -> Any:
        is_new = draw.chance(50)
        return numbered(draw.integer(0, 700)) if is_new else super().fresh(draw)

    def near(self, draw: Draw, value: Any) -> Any:
        name = draw.choice((value.swapcase(), f"{value} ", value[:-1], value + "a", value[::-1]))
        return value if self.kind.breach_by(name) else name


class SelfDrawn(Source):
    """Adds to the kind's own values the literals of the oracle and the target."""

    def __init__(self, kind: Any) -> None:
        self.kind = kind

    def takes(self, text: str) -> bool:
        return not self.kind.breach_by(text)

    def one(self, context: DrawContext) -> Any:
        draw, earlier = context.draw, context.drawn.setdefault(type(self.kind), [])
        value = self.kind.draw(draw, earlier)
        if context.hinted and draw.chance(context.hinted):
            value = self._with_a_literal(draw, value)
        earlier.append(value)
        return value

    def _with_a_literal(self, draw: Draw, value: str) -> str:
        """Return the value with a literal written into it, if the kind then still takes it."""
        tries = (self._overlaid(draw, value) for _ in range(_OVERLAY_TRIES))
        return next(filter(self.takes, tries), value)

    def knobs(self, draw: Draw, value: Any, path: Path) -> Iterator[Knob]:
        def redraw(draw: Draw) -> Any:
            # Writing a literal over the present value lets one text hold two of them.
            return self._with_a_literal(draw, value) if draw.chance(70) else self.fresh(draw)

        return (knob._replace(redraw=redraw) for knob in super().knobs(draw, value, path))

    def _overlaid(self, draw: Draw, value: str) -> str:
        """Return a literal, or the value with a literal at its start, its end or inside it."""
        if draw.hints.texts and (not draw.hints.whole or draw.chance(65)):
            literal = draw.choice(draw.hints.texts)
        else:
            literal = str(hinted(draw, 0, 10**20))
        room = max(0, len(value) - len(literal))
        start = draw.choice((0, room, draw.integer(0, room)))
        rest = value[start + len(literal) * draw.chance(75) :]
        return literal if draw.chance(30) else value[:start] + literal + rest

    def tiny(self, most: int) -> list[Any]:
        draw = SeededDraw(0)
        others = {self.kind.draw(draw, ()) for _ in range(2 * _MOST_TINY)}
        values = [self.kind.simplest(), *sorted(others, key=lambda text: (len(text), text))]
        return list(dict.fromkeys(values))[: min(most, _MOST_TINY)]

    def simpler(self, value: Any) -> Iterator[Any]:
        return filter(self.takes, chain([self.kind.simplest()], self.kind.simpler(value)))


class SelfDrawnSteps(SelfDrawn):
    """The same for a kind that is also a `Number`, and so can be solved for."""

    def takes(self, text: str) -> bool:
        # A changed text may have a spelling that the kind never uses.
        return super().takes(text) and text in self.kind.spellings(self.kind.units(text))

    def axis(self, draw: Draw, value: Any) -> Axis:
        kind, spelling = self.kind, self.kind.spelling_of(value)

        def write(steps: int) -> Any:
            return kind.spellings(clamp(steps, kind.low, kind.high))[spelling]

        return Axis(
            kind.units(value), kind.low, kind.high, write, lambda at: traced(kind.read(write(at)))
        )
