"""Values that may be null, or of one of several kinds."""

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any

from lastcent.oracles._internal import kinds

from .._draw import Draw
from .base import Axis, DrawContext, Knob, Path, Source
from .containers import Container
from .words import Choices


class Variants(Container):
    def __init__(self, kind: kinds.OneOf, options: Mapping[Any, Source]) -> None:
        self.kind, self.options, self.labels = kind, options, Choices(list(options))
        self.lists = 0 if kind.tag else max(option.lists for option in options.values())

    def one(self, context: DrawContext) -> Any:
        return self.options[self.labels.one(context)].one(context)

    def many(self, context: DrawContext, count: int) -> list[Any]:
        return [self.options[label].one(context) for label in self.labels.many(context, count)]

    def tiny(self, most: int) -> list[Any]:
        share = max(1, most // len(self.options))
        return [value for option in self.options.values() for value in option.tiny(share)][:most]

    def simpler(self, value: Any) -> Iterator[Any]:
        label = self.kind.label_of(value)
        for earlier in self.labels.simpler(label):
            yield self.options[earlier].tiny(1)[0]
        yield from self.options[label].simpler(value)

    def leaf(self, draw: Draw, value: Any) -> tuple[Path, Source, Any]:
        return self.options[self.kind.label_of(value)].leaf(draw, value)

    def knobs(self, draw: Draw, value: Any, path: Path) -> Iterator[Knob]:
        label = self.kind.label_of(value)
        ways = [value if key == label else other.fresh(draw) for key, other in self.options.items()]
        index = self.labels.values.index(label)
        yield Knob(path, "choice", self.fresh, index, 0, len(ways) - 1, ways.__getitem__)
        yield from self.options[label].knobs(draw, value, path)


class Nullable(Source):
    def __init__(self, item: Source) -> None:
        self.item, self.lists = item, item.lists

    def one(self, context: DrawContext) -> Any:
        return None if context.draw.chance(25) else self.item.one(context)

    def tiny(self, most: int) -> list[Any]:
        return [None, *self.item.tiny(most)][:most]

    def simpler(self, value: Any) -> Iterator[Any]:
        return iter(()) if value is None else chain([None], self.item.simpler(value))

    def axis(self, draw: Draw, value: Any) -> Axis | None:
        return None if value is None else self.item.axis(draw, value)

    def leaf(self, draw: Draw, value: Any) -> tuple[Path, Source, Any]:
        is_whole = value is None or self.item.is_scalar
        return ((), self, value) if is_whole else self.item.leaf(draw, value)

    def knobs(self, draw: Draw, value: Any, path: Path) -> Iterator[Knob]:
        ways = [None, self.item.fresh(draw) if value is None else value]
        yield Knob(path, "choice", self.fresh, int(value is not None), 0, 1, ways.__getitem__)
        yield from () if value is None else self.item.knobs(draw, value, path)
