"""Names that collide, and choices of which whole kinds are switched off."""

from collections.abc import Iterator, Sequence
from typing import Any

from lastcent.oracles._internal import Name

from .._draw import Draw
from .._names import confusable_names, long_names, numbered, plain_names
from .base import MIXED, DrawContext, Knob, Path, Source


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
            if text not in names and not self.kind.breach([text]):
                names[-1] = text
        return names

    def tiny(self, most: int) -> list[Any]:
        return ["a", "b"][:most]

    def fresh(self, draw: Draw) -> Any:
        is_new = draw.chance(50)
        return numbered(draw.integer(0, 700)) if is_new else super().fresh(draw)

    def near(self, draw: Draw, value: Any) -> Any:
        name = draw.choice((value.swapcase(), f"{value} ", value[:-1], value + "a", value[::-1]))
        return value if self.kind.breach([name]) else name
