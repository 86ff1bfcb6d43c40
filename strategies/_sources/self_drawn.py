"""The source of any kind that makes its own hard values, such as `Text` and `Instant`."""

from collections.abc import Iterator
from typing import Any

from lastcent.oracles._internal import kinds

from .._draw import Draw, SeededDraw
from .._numbers import hinted
from .._traced_time import traced
from .base import Axis, DrawContext, Knob, Path, Source

_OVERLAY_TRIES = 12
_MOST_TINY = 4


class SelfDrawn(Source):
    """Adds to the kind's own values the literals of the oracle and the target."""

    def __init__(self, kind: Any) -> None:
        self.kind: kinds.SelfDrawing = kind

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
        return next((text for text in tries if not self.kind.breach_by(text)), value)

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
        yield self.kind.simplest()
        yield from (text for text in self.kind.simpler(value) if not self.kind.breach_by(text))


class SelfDrawnSteps(SelfDrawn):
    """The same for a kind that is also a `Number`, and so can be solved for."""

    def __init__(self, kind: kinds.Number) -> None:
        super().__init__(kind)
        self.steps = kind

    def _overlaid(self, draw: Draw, value: str) -> str:
        text = super()._overlaid(draw, value)
        if self.kind.breach_by(text):
            return text
        # The literal may have changed the spelling into one that the kind never uses.
        return str(self.steps.spellings(self.steps.units(text))[self.steps.spelling_of(text)])

    def simpler(self, value: Any) -> Iterator[Any]:
        kind = self.steps
        return (text for text in super().simpler(value) if text in kind.spellings(kind.units(text)))

    def axis(self, draw: Draw, value: Any) -> Axis:
        kind, spelling = self.steps, self.steps.spelling_of(value)

        def write(steps: int) -> Any:
            return kind.spellings(min(max(steps, kind.low), kind.high))[spelling]

        return Axis(
            kind.units(value), kind.low, kind.high, write, lambda at: traced(kind.read(write(at)))
        )
