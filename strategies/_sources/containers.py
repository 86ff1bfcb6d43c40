"""Lists, records and mappings: page sizes, repeats, and rows that nearly repeat an earlier one."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate, chain, islice, product
from typing import Any

from .._draw import Draw, SeededDraw
from .._numbers import clamp, hinted, long_length, magnitude
from .base import TINY, DrawContext, Knob, Path, Source, replaced
from .words import Choices, Names

_SHORT_PAGES = (7, 8, 10, 11, 12, 16, 16, 17)
_FEW_ROWS = 6
_LONG = 1000
_MOST_INNER_ROWS = 2000


class Container(Source):
    is_scalar = False

    def parts(self, value: Any) -> Mapping[Any, Source]:
        """Return the source of each value directly inside this one, by its key."""
        return {}

    def pick(self, draw: Draw, value: Any) -> tuple[Any, Source]:
        """Return the key and the source of one of those, for a change."""
        return draw.choice(list(self.parts(value).items()))

    def near(self, draw: Draw, value: Any) -> Any:
        path, source, scalar = self.leaf(draw, value)
        return replaced(value, path, source.near(draw, scalar)) if source.is_scalar else value

    def simpler(self, value: Any) -> Iterator[Any]:
        for key, source in self.parts(value).items():
            yield from (replaced(value, (key,), other) for other in source.simpler(value[key]))

    def leaf(self, draw: Draw, value: Any) -> tuple[Path, Source, Any]:
        if not value:
            return (), self, value
        key, inner = self.pick(draw, value)
        path, source, scalar = inner.leaf(draw, value[key])
        return (key, *path), source, scalar

    def knobs(self, draw: Draw, value: Any, path: Path) -> Iterator[Knob]:
        parts = self.parts(value)
        keys = list(parts)
        if len(keys) > _FEW_ROWS and not isinstance(self, Records):
            keys = [keys[0], keys[-1], *(draw.choice(keys) for _ in range(_FEW_ROWS - 2))]
        for key in dict.fromkeys(keys):
            yield from parts[key].knobs(draw, value[key], (*path, key))


class Lists(Container):
    def __init__(self, item: Source, low: int, high: int) -> None:
        self.item, self.low, self.high = item, low, high
        self.lists = (high > 8) + item.lists

    def one(self, context: DrawContext) -> Any:
        return self._with_repeats(context.draw, self.item.many(context, self.length(context)))

    def many(self, context: DrawContext, count: int) -> list[Any]:
        if count < 5:
            return super().many(context, count)
        most = min(self.high, _MOST_INNER_ROWS // count if context.long else 3)
        lengths = [max(self.low, most if context.long else context.draw.integer(0, most))] * count
        if not context.long and context.draw.chance(50):
            lengths = [context.draw.integer(self.low, max(self.low, most)) for _ in range(count)]
        context.long = 0
        rows = self.item.many(context, sum(lengths))
        return [rows[end - n : end] for n, end in zip(lengths, accumulate(lengths), strict=True)]

    def length(self, context: DrawContext) -> int:
        draw, low, high = context.draw, self.low, self.high
        if context.long and high > 8 and draw.chance(context.long):
            # Mostly one list is long at a time, and past a thousand rows only now and then.
            context.long *= draw.chance(35 if self.item.lists else 15)
            return long_length(draw, low, high if draw.chance(10) else clamp(_LONG, low, high))
        if context.hinted and draw.chance(context.hinted // 3):
            return hinted(draw, low, clamp(30, low, high))
        if context.size != TINY and draw.chance(12):
            some = magnitude(draw, low + 3, low + 24)
            return clamp(draw.choice(_SHORT_PAGES) if draw.chance(40) else some, low, high)
        return min(high, max(low, draw.choice((1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 5, 0))))

    def _with_repeats(self, draw: Draw, rows: list[Any]) -> list[Any]:
        if len(rows) > 1 and draw.chance(20):
            later = draw.integer(1, len(rows) - 1)
            row = rows[later - 1 if draw.chance(50) else draw.integer(0, later - 1)]
            rows[later] = self.item.near(draw, row) if draw.chance(50) else row
        return rows

    def tiny(self, most: int) -> list[Any]:
        lengths = range(self.low, min(self.high, self.low + 3) + 1)
        share = max(1, most // max(1, len(lengths) - 1))
        runs = (
            islice(product(self.item.tiny(_root(share, length)), repeat=length), share)
            for length in lengths
        )
        return [list(run) for run in islice(chain(*runs), most)]

    def parts(self, value: Any) -> Mapping[Any, Source]:
        return dict.fromkeys(range(len(value)), self.item)

    def pick(self, draw: Draw, value: Any) -> tuple[Any, Source]:
        return len(value) - 1 if draw.chance(25) else draw.integer(0, len(value) - 1), self.item

    def knobs(self, draw: Draw, value: Any, path: Path) -> Iterator[Knob]:
        seed = draw.integer(0, 2**32)

        def resized(length: int) -> list[Any]:
            more = self.item.many(DrawContext(SeededDraw(seed)), max(0, length - len(value)))
            return [*value[:length], *more]

        yield Knob(path, "length", self.fresh, len(value), self.low, self.high, resized)
        yield from super().knobs(draw, value, path)


class Records(Container):
    def __init__(self, fields: Mapping[Any, Source], is_list: bool = False) -> None:
        self.fields, self.is_list = fields, is_list
        self.lists = sum(field.lists for field in fields.values())
        # Lists come last, so that they can be the parts of a total, or lie around a day.
        self.order = sorted(fields.items(), key=lambda field: not field[1].is_scalar)
        turns = [key for key, field in self.order for _ in range(_turns(field))]
        self.turns = turns or list(fields)

    def _record(self, values: Iterable[Any]) -> Any:
        return list(values) if self.is_list else dict(zip(self.fields, values, strict=True))

    def one(self, context: DrawContext) -> Any:
        record: Any = [None] * len(self.order) if self.is_list else dict.fromkeys(self.fields)
        # Now and then they come first, so that a number can be their sum.
        for key, source in self.order[
            :: -1 if self.lists and context.related > 50 and context.draw.chance(50) else 1
        ]:
            record[key] = source.one(context)
        return record

    def many(self, context: DrawContext, count: int) -> list[Any]:
        columns = [source.many(context, count) for source in self.fields.values()]
        return list(map(self._record, zip(*columns, strict=True)))

    def tiny(self, most: int) -> list[Any]:
        values, left = {}, len(self.order)
        for key, source in self.order:
            wanted = _root(most, left + 2 * (source.is_scalar and not self.order[-1][1].is_scalar))
            values[key] = source.tiny(wanted)
            most, left = max(1, most // len(values[key])), left - 1
        return list(map(self._record, product(*(values[key] for key in self.fields))))

    def parts(self, value: Any) -> Mapping[Any, Source]:
        return self.fields

    def pick(self, draw: Draw, value: Any) -> tuple[Any, Source]:
        return (key := draw.choice(self.turns)), self.fields[key]


def _turns(field: Source) -> int:
    """Return how often to pick a field for a change. Numbers give the solver most to do."""
    if isinstance(field, Choices):
        return min(1, len(field.values) - 1)
    return 1 if isinstance(field, Names) else 6 if field.is_scalar else 8


class Mappings(Container):
    def __init__(self, keys: Source, item: Source, low: int, high: int) -> None:
        self.keys, self.item = keys, item
        self.pairs = Lists(Records({0: keys, 1: item}, is_list=True), low, high)
        self.lists = self.pairs.lists

    def one(self, context: DrawContext) -> Any:
        keys = self._distinct(context, self.pairs.length(context))
        return dict(zip(keys, self.item.many(context, len(keys)), strict=True))

    def _distinct(self, context: DrawContext, count: int) -> list[str]:
        """Return `count` different keys, or as many as several tries find."""
        keys = dict.fromkeys(self.keys.many(context, count))
        for _ in range(4 * count + 20 * self.pairs.low):
            if len(keys) < count:
                keys[self.keys.fresh(context.draw)] = None
        return list(keys)

    def tiny(self, most: int) -> list[Any]:
        low, high = self.pairs.low, self.pairs.high
        keys = self.keys.tiny(max(2, low))[::-1]
        rows = Lists(self.item, min(low, len(keys)), min(len(keys), high)).tiny(most)
        return [dict(zip(keys[len(keys) - len(some) :], some, strict=True)) for some in rows]

    def simpler(self, value: Any) -> Iterator[Any]:
        return map(dict, self.pairs.simpler(list(map(list, value.items()))))

    def parts(self, value: Any) -> Mapping[Any, Source]:
        return dict.fromkeys(value, self.item)

    def knobs(self, draw: Draw, value: Any, path: Path) -> Iterator[Knob]:
        seed = draw.integer(0, 2**32)

        def resized(length: int) -> dict[str, Any]:
            context = DrawContext(SeededDraw(seed))
            new = [key for key in self._distinct(context, length) if key not in value]
            more = zip(new, self.item.many(context, len(new)), strict=True)
            return dict([*value.items(), *more][:length])

        yield Knob(path, "length", self.fresh, len(value), self.pairs.low, self.pairs.high, resized)
        yield from super().knobs(draw, value, path)


class NamedMappings(Mappings):
    keys: Names

    def one(self, context: DrawContext) -> Any:
        draw, (low, high) = context.draw, (max(2, self.pairs.low), min(7, self.pairs.high))
        if not context.long and low <= high and draw.chance(25):
            # With values alike, only the names can tell the entries apart or put them in order.
            names = self.keys.alike(draw, draw.integer(low, high))
            values = self.item.many(context, draw.integer(1, 2))
            return {name: draw.choice(values) for name in names}
        return super().one(context)

    def _distinct(self, context: DrawContext, count: int) -> list[str]:
        return self.keys.distinct(context, count)


def _root(most: int, degree: int) -> int:
    """Return how many values each of `degree` places can have, for about `most` in all."""
    return max(1, round(most ** (1 / max(1, degree))))
