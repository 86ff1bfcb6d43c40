"""How the rows of one record make a value: a shape for each kind of type that a contract uses."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

Spot = tuple[str, int]
"""A file and a line."""
Row = tuple[Spot, list[Any]]
"""Each column has a slot in the list. A blank cell is None."""


class BadCell(ValueError):
    def __init__(self, row: Row, slot: int, problem: str) -> None:
        super().__init__(problem)
        self.spot, self.slot = row[0], slot


class Shape(ABC):
    slots: tuple[int, ...] = ()
    own: tuple[int, ...] = ()
    """The slots that are not inside a list or a mapping, and so hold one value."""
    listed: tuple[int, ...] = ()
    """The slots inside a list, where a value that comes again is one more item."""
    nullable = False

    @abstractmethod
    def build(self, rows: list[Row]) -> Any: ...

    def part(self, key: Any) -> "Shape":
        """Return the shape of what stands at this index or key inside it."""
        return self

    def holding(self, rows: list[Row]) -> list[Row]:
        """Return the rows that have a value for it."""
        return [row for row in rows if _has(row, self.slots)]


class Single(Shape):
    """A value that is the same in each row, or is given once."""

    def __init__(self, slot: int) -> None:
        self.slot = slot
        self.slots = self.own = (slot,)

    def build(self, rows: list[Row]) -> Any:
        slot, found, first = self.slot, None, rows[0]
        for row in rows:
            value = row[1][slot]
            if found is None:
                found, first = value, row
            elif value is not None and value != found:
                (file, line), here = first[0], row[0][0]
                other = f"line {line}" if file == here else f"{file}, line {line}"
                raise BadCell(
                    row,
                    slot,
                    f"it differs from {other}, which is part of the same record. "
                    "This field has one value: repeat it, or give it once.",
                )
        if found is None and not self.nullable:
            problem = "a value is missing. Fill it in, or read blanks with --value NAME=:VALUE."
            raise BadCell(rows[0], slot, problem)
        return found


class Named(Shape):
    """A record of named fields, or a tuple."""

    def __init__(
        self, parts: Mapping[str, Shape], optional: frozenset[str] = frozenset(), *, is_tuple: bool
    ) -> None:
        self.parts, self._optional, self._is_tuple = parts, optional, is_tuple
        self.slots = tuple(slot for part in parts.values() for slot in part.slots)
        self.own = tuple(slot for part in parts.values() for slot in part.own)
        self.listed = tuple(slot for part in parts.values() for slot in part.listed)

    def part(self, key: Any) -> Shape:
        return list(self.parts.values())[key] if self._is_tuple else self.parts[key]

    def build(self, rows: list[Row]) -> Any:
        if self.nullable and not self.holding(rows):
            return None
        if self._is_tuple:
            return [part.build(rows) for part in self.parts.values()]
        return {
            name: part.build(rows)
            for name, part in self.parts.items()
            if name not in self._optional or part.holding(rows)
        }


class Tagged(Shape):
    """One of several records. Columns that only the others use are passed over."""

    def __init__(self, field: str, tag: Single, records: Mapping[Any, Shape]) -> None:
        self._field, self._tag, self._records = field, tag, records
        shapes = [tag, *records.values()]
        self.slots = tuple(dict.fromkeys(slot for shape in shapes for slot in shape.slots))
        self.own = tuple(dict.fromkeys(slot for shape in shapes for slot in shape.own))
        self.listed = tuple(slot for shape in shapes for slot in shape.listed)

    def build(self, rows: list[Row]) -> Any:
        if self.nullable and not self.holding(rows):
            return None
        tag = self._tag.build(rows)
        return tag and {self._field: tag, **self._records[tag].build(rows)}


class Items(Shape):
    """A list, which takes an item from each row that has one."""

    def __init__(self, item: Shape) -> None:
        self.item, self.slots, self.listed = item, item.slots, item.slots
        self._inner = tuple(slot for slot in item.slots if slot not in item.own)

    def part(self, key: Any) -> Shape:
        return self.item

    def build(self, rows: list[Row]) -> Any:
        return [self.item.build(some) for some in self.split(rows)]

    def split(self, rows: list[Row]) -> list[list[Row]]:
        """Return the rows of each item. One that holds a list goes on over several rows."""
        rows, own = self.holding(rows), self.item.own
        if not (self._inner and own):
            return [[row] for row in rows]
        # Where further rows leave the item's own cells blank, to repeat them is a new item.
        repeats = all(_has(row, own) for row in rows)
        items: list[list[Row]] = []
        for row in rows:
            if items and (self._repeats(items[-1][0], row) if repeats else not _has(row, own)):
                items[-1].append(row)
            else:
                items.append([row])
        return items

    def _repeats(self, first: Row, row: Row) -> bool:
        same = all(first[1][slot] == row[1][slot] for slot in self.item.own)
        return same and _has(first, self._inner) and _has(row, self._inner)


class Keyed(Shape):
    """A mapping, in which the rows with one key make that key's value."""

    def __init__(self, key: Single, value: Shape) -> None:
        self._key, self._value = key, value
        self.slots, self.listed = key.slots + value.slots, value.listed

    def part(self, key: Any) -> Shape:
        return self._value

    def build(self, rows: list[Row]) -> Any:
        by_key: dict[Any, list[Row]] = {}
        for row in self.holding(rows):
            by_key.setdefault(self._key.build([row]), []).append(row)
        return {str(key): self._value.build(some) for key, some in by_key.items()}


def _has(row: Row, slots: tuple[int, ...]) -> bool:
    values = row[1]
    return any(values[slot] is not None for slot in slots)
