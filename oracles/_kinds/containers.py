"""Lists, mappings and records: page sizes, repeats, and rows that nearly repeat an earlier one."""

from abc import abstractmethod
from bisect import bisect
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, chain, islice, product, repeat
from typing import Any

import msgspec

from .._oracle import Record
from .base import Bounded, Kind, Knob, Path, Tests, json_type
from .draw import TINY, Draw, DrawContext, SeededDraw, clamp
from .names import Name
from .numbers import Number, NumberText
from .words import Choice

LONGEST_LIST = 100_000
_SHORT_PAGES = (7, 8, 10, 11, 12, 16, 16, 17)
_FEW_ROWS = 6
_LONG = 1000
_MOST_INNER_ROWS = 2000


class Sized(Bounded):
    """A kind with `fewest` to `most` items of one kind."""

    least = most = "its length"
    extremes = "fewest", "most"

    def __init__(self, kind: Any, fewest: int, most: int) -> None:
        if {type(fewest), type(most)} != {int} or not 0 <= fewest <= most <= LONGEST_LIST:
            name = "a list" if isinstance(self, ListOf) else "a map"
            raise ValueError(f"{name} needs 0 <= fewest <= most <= {LONGEST_LIST:,}")
        self.kinds, self.low, self.high = {"item": as_kind(kind)}, fewest, most

    @cached_property
    def item(self) -> Kind:
        return self.kinds["item"]

    @cached_property
    def lists(self) -> int:
        return (self.high > 8) + self.item.lists

    def parts(self, value: Any) -> Iterable[tuple[Any, Kind]]:
        return zip(value if type(value) is dict else range(len(value)), repeat(self.item))

    def length(self, context: DrawContext) -> int:
        draw, low, high = context.draw, self.low, self.high
        if context.long and high > 8 and draw.chance(context.long):
            # Mostly one list is long at a time, and past a thousand rows only now and then.
            context.long *= draw.chance(35 if self.item.lists else 15)
            return draw.long_length(low, high if draw.chance(10) else clamp(_LONG, low, high))
        if context.hinted and draw.chance(context.hinted // 3):
            return draw.hinted(low, clamp(30, low, high))
        if context.size != TINY and draw.chance(12):
            some = draw.magnitude(low + 3, low + 24)
            return clamp(draw.choice(_SHORT_PAGES) if draw.chance(40) else some, low, high)
        return min(high, max(low, draw.choice((1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 5, 0))))

    @abstractmethod
    def resized(self, context: DrawContext, value: Any, length: int) -> Any:
        """Return the value cut to this length, or with new items up to it."""

    def knobs(self, draw: Draw, value: Any, path: Path) -> Iterator[Knob]:
        seed = draw.integer(0, 2**32)

        def write(length: int) -> Any:
            return self.resized(DrawContext(SeededDraw(seed)), value, length)

        yield Knob(path, "length", self.fresh, len(value), self.low, self.high, write)
        keys = [key for key, _ in self.parts(value)]
        if len(keys) > _FEW_ROWS:
            keys = [keys[0], keys[-1], *(draw.choice(keys) for _ in range(_FEW_ROWS - 2))]
        yield from super().knobs(draw, {key: value[key] for key in keys}, path)


class ListOf(Sized):
    """A list of `fewest` to `most` values of one kind."""

    def wire_type(self) -> Any:
        return list[self.item.wire_type()]  # type: ignore[misc]

    def breach_by(self, value: Any) -> str | None:
        return self.outside(len(value)) or self.item.breach(value)

    def breach(self, column: Sequence[Any]) -> str | None:
        by_length = filter(None, map(self.outside, {*map(len, column)}))
        return next(by_length, None) or self.item.breach(list(chain(*column)))

    def read(self, value: Any) -> Any:
        return list(map(self.item.read, value))

    def inner_columns(self, column: Sequence[Any]) -> Iterable[Sequence[Any]]:
        return [list(chain(*column))]

    def one(self, context: DrawContext) -> Any:
        draw, rows = context.draw, self.item.many(context, self.length(context))
        if len(rows) > 1 and draw.chance(20):
            later = draw.integer(1, len(rows) - 1)
            row = rows[later - 1 if draw.chance(50) else draw.integer(0, later - 1)]
            rows[later] = self.item.near(draw, row) if draw.chance(50) else row
        return rows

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

    def tiny(self, most: int) -> list[Any]:
        lengths = range(self.low, min(self.high, self.low + 3) + 1)
        share = max(1, most // max(1, len(lengths) - 1))
        runs = (
            islice(product(self.item.tiny(_root(share, length)), repeat=length), share)
            for length in lengths
        )
        return [list(run) for run in islice(chain(*runs), most)]

    def pick(self, draw: Draw, value: Any) -> tuple[Any, Kind]:
        return len(value) - 1 if draw.chance(25) else draw.integer(0, len(value) - 1), self.item

    def resized(self, context: DrawContext, value: Any, length: int) -> Any:
        return [*value[:length], *self.item.many(context, max(0, length - len(value)))]


class MapOf(Sized):
    """An object of `fewest` to `most` entries. Its keys travel as text, as JSON's must."""

    def __init__(self, keys: Kind, values: Any, fewest: int, most: int) -> None:
        super().__init__(values, fewest, most)
        if isinstance(keys, Number) and json_type(keys.wire_type()) is int:
            keys = NumberText(keys.low, keys.high)
        self.kinds = {"_key": as_kind(keys), "item": self.item}
        if json_type(self.keys.wire_type()) is not str:
            raise ValueError("the keys of a MapOf must be names, texts, numbers or days")
        if isinstance(keys, Choice) and len(set(keys.values)) < self.low:
            raise ValueError(f"a MapOf of {self.low} or more entries needs as many keys")

    @property
    def keys(self) -> Kind:
        return self.kinds["_key"]

    @property
    def pairs(self) -> ListOf:
        """The kind of the list of its keys and values."""
        return ListOf((self.keys, self.item), self.low, self.high)

    def wire_type(self) -> Any:
        return dict[self.keys.wire_type(), self.item.wire_type()]  # type: ignore[misc]

    def breach_by(self, value: Any) -> str | None:
        keys, items = [*value], [*value.values()]
        if limit := self.outside(len(value)) or self.keys.breach(keys) or self.item.breach(items):
            return limit
        # "1.5" and "1.50" would be one key to the oracle.
        has_twins = len({*map(self.keys.read, keys)}) < len(keys)
        return "keys that differ in value" if has_twins else None

    def read(self, value: Any) -> Any:
        return {self.keys.read(key): self.item.read(item) for key, item in value.items()}

    def situations(self) -> Tests:
        empty: Tests = {} if self.low else {"is empty": lambda value: not value}
        several: Tests = {"has several entries": lambda value: len(value) > 1}
        return {**empty, **(several if self.high > 1 else {})}

    def inner_columns(self, column: Sequence[Any]) -> Iterable[Sequence[Any]]:
        return list(chain(*column)), [item for entries in column for item in entries.values()]

    def one(self, context: DrawContext) -> Any:
        draw, low, high = context.draw, max(2, self.low), min(7, self.high)
        if isinstance(self.keys, Name) and not context.long and low <= high and draw.chance(25):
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
        rows = ListOf(self.item, min(self.low, len(keys)), min(len(keys), self.high)).tiny(most)
        return [dict(zip(keys[len(keys) - len(some) :], some, strict=True)) for some in rows]

    def simpler(self, value: Any) -> Iterator[Any]:
        if len(value) == 1 and min(value).isdigit():
            # The reducer leaves such a name alone, since elsewhere it may be an id.
            yield dict(zip(self.keys.tiny(1), value.values(), strict=True))
        yield from map(dict, self.pairs.simpler(list(map(list, value.items()))))


class Fields(Kind):
    """A record: a mapping of named fields, or a list with a meaning for each place."""

    def __init__(self, kinds: Mapping[str, Any] | tuple[Any, ...]) -> None:
        self.is_list = isinstance(kinds, tuple)
        pairs = enumerate(kinds) if isinstance(kinds, tuple) else kinds.items()
        self.kinds = {key: as_kind(kind) for key, kind in pairs}
        if not self.kinds or not (self.is_list or all(type(key) is str for key in self.kinds)):
            raise ValueError("a record needs one or more fields, each named by text")

    def wire_type(self, tag: str | None = None) -> Any:
        """Return its type. `tag` names the field that tells it from a union's other records."""
        types = {key: kind.wire_type() for key, kind in self.kinds.items() if key != tag}
        if self.is_list:
            return tuple[*types.values()]  # type: ignore[misc]
        label = self.label(tag) if tag else None
        name = "".join(key.title() for key in (label or "", *types) if key.isalnum()) or "Fields"
        return msgspec.defstruct(name, types.items(), bases=(Record,), tag_field=tag, tag=label)

    def label(self, field: str) -> str | None:
        """Return the one text that a field always holds, if there is one."""
        match self.kinds.get(field):
            case Choice(values=[str(label)]):
                return label
        return None

    def breach_by(self, value: Any) -> str | None:
        for key, kind in self.kinds.items():
            if limit := kind.breach_by(value[key]):
                return limit
        return None

    def breach(self, column: Sequence[Any]) -> str | None:
        if len(column) < 3:
            return super().breach(column)
        for key, kind in self.kinds.items():
            if limit := kind.breach([row[key] for row in column]):
                return limit
        return None

    def read(self, value: Any) -> Any:
        read = {key: kind.read(value[key]) for key, kind in self.kinds.items()}
        return tuple(read.values()) if self.is_list else read

    def inner_columns(self, column: Sequence[Any]) -> Iterable[Sequence[Any]]:
        return ([row[key] for row in column] for key in self.kinds)

    def parts(self, value: Any) -> Iterable[tuple[Any, Kind]]:
        return self.kinds.items()

    @cached_property
    def _order(self) -> list[tuple[Any, Kind]]:
        """The fields with lists last, so that those can be parts of a total or lie around a day."""
        return sorted(self.kinds.items(), key=lambda field: not field[1].is_scalar)

    @cached_property
    def _turns(self) -> list[tuple[Any, Kind]]:
        """Each field, as often as it is to be picked for a change."""
        return [field for field in self._order for _ in range(_turns(field[1]))] or self._order

    def _records(self, rows: Iterable[Iterable[Any]]) -> list[Any]:
        if self.is_list:
            return list(map(list, rows))
        return [dict(zip(self.kinds, row, strict=True)) for row in rows]

    def one(self, context: DrawContext) -> Any:
        record: Any = [None] * len(self._order) if self.is_list else dict.fromkeys(self.kinds)
        # Now and then they come first, so that a number can be their sum.
        is_reversed = self.lists and context.related > 50 and context.draw.chance(50)
        for key, kind in self._order[::-1] if is_reversed else self._order:
            record[key] = kind.one(context)
        return record

    def many(self, context: DrawContext, count: int) -> list[Any]:
        columns = [kind.many(context, count) for kind in self.kinds.values()]
        return self._records(zip(*columns, strict=True))

    def tiny(self, most: int) -> list[Any]:
        values, left = {}, len(self._order)
        for key, kind in self._order:
            wanted = _root(most, left + 2 * (kind.is_scalar and not self._order[-1][1].is_scalar))
            values[key] = kind.tiny(wanted)
            most, left = max(1, most // len(values[key])), left - 1
        return self._records(product(*(values[key] for key in self.kinds)))

    def pick(self, draw: Draw, value: Any) -> tuple[Any, Kind]:
        return draw.choice(self._turns)


def _turns(field: Kind) -> int:
    """Return how often to pick a field for a change. Numbers give the solver most to do."""
    if isinstance(field, Choice):
        return min(1, len(field.values) - 1)
    return 1 if isinstance(field, Name) else 6 if field.is_scalar else 8


def as_kind(given: Any) -> Kind:
    """Return a kind as it is, and a dict or a tuple of kinds as a record."""
    if isinstance(given, Mapping | tuple):
        return Fields(given)
    if not isinstance(given, Kind):
        raise ValueError(
            f"{given!r} is not a kind: use Money(low, high), Number(low, high), Day(first, last), "
            "Name(), Choice(...), ListOf(kind, fewest, most), another kind of lastcent.oracles, "
            "or a dict of these"
        )
    return given


def _root(most: int, degree: int) -> int:
    """Return how many values each of `degree` places can have, for about `most` in all."""
    degree = max(1, degree)
    # The nearest whole root is n where n + 1/2 is the first half above the root.
    return bisect(range(3, 2 * most + 2, 2), most * 2**degree, key=lambda n: n**degree) + 1
