"""Values that hold others: page sizes, repeats, and rows that nearly repeat an earlier one."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate, chain, islice, product
from typing import Any

from lastcent.oracles._internal import kinds

from .._draw import Draw, SeededDraw
from .._numbers import clamp, hinted, long_length, magnitude
from .base import TINY, Axis, DrawContext, Knob, Path, Source, replaced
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
        if len(keys) > _FEW_ROWS and isinstance(self, Sized):
            keys = [keys[0], keys[-1], *(draw.choice(keys) for _ in range(_FEW_ROWS - 2))]
        for key in dict.fromkeys(keys):
            yield from parts[key].knobs(draw, value[key], (*path, key))


class Sized(Container):
    def __init__(self, item: Source, low: int, high: int) -> None:
        self.item, self.low, self.high = item, low, high
        self.lists = (high > 8) + item.lists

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

    @abstractmethod
    def resized(self, context: DrawContext, value: Any, length: int) -> Any:
        """Return the value cut to this length, or with new items up to it."""

    def parts(self, value: Any) -> Mapping[Any, Source]:
        return dict.fromkeys(value if type(value) is dict else range(len(value)), self.item)

    def knobs(self, draw: Draw, value: Any, path: Path) -> Iterator[Knob]:
        seed = draw.integer(0, 2**32)

        def write(length: int) -> Any:
            return self.resized(DrawContext(SeededDraw(seed)), value, length)

        yield Knob(path, "length", self.fresh, len(value), self.low, self.high, write)
        yield from super().knobs(draw, value, path)


class Lists(Sized):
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

    def pick(self, draw: Draw, value: Any) -> tuple[Any, Source]:
        return len(value) - 1 if draw.chance(25) else draw.integer(0, len(value) - 1), self.item

    def resized(self, context: DrawContext, value: Any, length: int) -> Any:
        return [*value[:length], *self.item.many(context, max(0, length - len(value)))]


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
        is_reversed = self.lists and context.related > 50 and context.draw.chance(50)
        for key, source in self.order[::-1] if is_reversed else self.order:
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


class Mappings(Sized):
    def __init__(self, keys: Source, item: Source, low: int, high: int) -> None:
        super().__init__(item, low, high)
        self.keys = keys

    def one(self, context: DrawContext) -> Any:
        draw, low, high = context.draw, max(2, self.low), min(7, self.high)
        if isinstance(self.keys, Names) and not context.long and low <= high and draw.chance(25):
            # With values alike, only the names can tell the entries apart or put them in order.
            names = self.keys.alike(draw, draw.integer(low, high))
            values = self.item.many(context, draw.integer(1, 2))
            return {name: draw.choice(values) for name in names}
        return self.resized(context, {}, self.length(context))

    def resized(self, context: DrawContext, value: Any, length: int) -> Any:
        new = [key for key in self.keys.distinct(context, length) if key not in value]
        more = zip(new, self.item.many(context, len(new)), strict=True)
        return dict([*value.items(), *more][:length])

    def tiny(self, most: int) -> list[Any]:
        keys = self.keys.tiny(max(2, self.low))[::-1]
        rows = Lists(self.item, min(self.low, len(keys)), min(len(keys), self.high)).tiny(most)
        return [dict(zip(keys[len(keys) - len(some) :], some, strict=True)) for some in rows]

    def simpler(self, value: Any) -> Iterator[Any]:
        pairs = Lists(Records({0: self.keys, 1: self.item}), self.low, self.high)
        if len(value) == 1 and min(value).isdigit():
            # The reducer leaves such a name alone, since elsewhere it may be an id.
            yield dict(zip(self.keys.tiny(1), value.values(), strict=True))
        yield from map(dict, pairs.simpler(list(map(list, value.items()))))


class Variants(Container):
    def __init__(self, kind: kinds.OneOf, options: Mapping[Any, Source]) -> None:
        self.label_of, self.options, self.labels = kind.label_of, options, Choices(list(options))
        self.lists = 0 if kind.tag else max(option.lists for option in options.values())

    def one(self, context: DrawContext) -> Any:
        return self.options[self.labels.one(context)].one(context)

    def many(self, context: DrawContext, count: int) -> list[Any]:
        return [self.options[label].one(context) for label in self.labels.many(context, count)]

    def tiny(self, most: int) -> list[Any]:
        share = max(1, most // len(self.options))
        return [value for option in self.options.values() for value in option.tiny(share)][:most]

    def simpler(self, value: Any) -> Iterator[Any]:
        label = self.label_of(value)
        yield from (self.options[earlier].tiny(1)[0] for earlier in self.labels.simpler(label))
        yield from self.options[label].simpler(value)

    def leaf(self, draw: Draw, value: Any) -> tuple[Path, Source, Any]:
        return self.options[self.label_of(value)].leaf(draw, value)

    def knobs(self, draw: Draw, value: Any, path: Path) -> Iterator[Knob]:
        label = self.label_of(value)
        ways = [value if key == label else other.fresh(draw) for key, other in self.options.items()]
        index = list(self.options).index(label)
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


def _root(most: int, degree: int) -> int:
    """Return how many values each of `degree` places can have, for about `most` in all."""
    return max(1, round(most ** (1 / max(1, degree))))
