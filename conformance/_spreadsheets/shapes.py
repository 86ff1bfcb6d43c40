"""Builds a value from the rows of one record, with a shape for each kind of type in a contract."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

Spot = tuple[str, int]
"""A file and a line."""


class Row(NamedTuple):
    spot: Spot
    cells: list[Any]
    """Each column of the layout has a slot in this list. A blank cell is None."""
    id: str | None = None
    currencies: Sequence[tuple[int, str]] = ()
    """Each sign or code in the row, after its slot."""
    fingerprint: int = 0
    """The same for two rows that agree in every cell, also the ignored ones."""

    def has(self, slots: Iterable[int]) -> bool:
        return any(self.cells[slot] is not None for slot in slots)


class BadCell(ValueError):
    def __init__(self, row: Row, slot: int, problem: str) -> None:
        super().__init__(problem)
        self.spot, self.slot = row.spot, slot


class Shape:
    own: tuple[int, ...] = ()
    """The slots that are not inside a list or a mapping, and so hold one value."""
    nullable = False

    def __init__(self, *parts: "Shape") -> None:
        self.parts = parts
        self.slots: tuple[int, ...] = (*dict.fromkeys(s for part in parts for s in part.slots),)

    def build(self, rows: list[Row]) -> Any:
        raise NotImplementedError

    def part(self, key: Any) -> "Shape":
        """Return the shape of what stands at this index or key inside it."""
        return self.parts[-1] if self.parts else self

    def holding(self, rows: list[Row]) -> list[Row]:
        """Return the rows that have a value for it."""
        return [row for row in rows if row.has(self.slots)]


class Single(Shape):
    """A value that is the same in each row, or is given once."""

    def __init__(self, slot: int) -> None:
        super().__init__()
        self.slot, self.slots, self.own = slot, (slot,), (slot,)

    def holding(self, rows: list[Row]) -> list[Row]:
        return [row for row in rows if row.cells[self.slot] is not None]

    def build(self, rows: list[Row]) -> Any:
        found, (file, line) = None, rows[0].spot
        for row in rows:
            value = row.cells[self.slot]
            if found is None:
                found, (file, line) = value, row.spot
            elif value is not None and value != found:
                other = f"line {line}" if file == row.spot[0] else f"{file}, line {line}"
                problem = f"it differs from {other}, which is part of the same record."
                advice = "This field has one value: repeat it, or give it once."
                raise BadCell(row, self.slot, f"{problem} {advice}")
        if found is None and not self.nullable:
            problem = "a value is missing. Fill it in, or read blanks with --value NAME=:VALUE."
            raise BadCell(rows[0], self.slot, problem)
        return found


class Fields(Shape):
    """A record of named fields, or a tuple."""

    def __init__(
        self, fields: Mapping[str, Shape], optional: Sequence[str] = (), is_tuple: bool = False
    ) -> None:
        super().__init__(*fields.values())
        self.fields, self._optional, self._is_tuple = fields, optional, is_tuple
        self.own = tuple(slot for part in self.parts for slot in part.own)

    def part(self, key: Any) -> Shape:
        return self.parts[key] if self._is_tuple else self.fields[key]

    def build(self, rows: list[Row]) -> Any:
        if self.nullable and not self.holding(rows):
            return None
        built = {
            name: part.build(rows)
            for name, part in self.fields.items()
            if name not in self._optional or part.holding(rows)
        }
        return list(built.values()) if self._is_tuple else built


class Tagged(Shape):
    """One of several records. Columns that only the others use are passed over."""

    def __init__(self, field: str, tag: Single, records: Mapping[Any, Shape]) -> None:
        super().__init__(tag, *records.values())
        self._field, self._tag, self._records = field, tag, records
        self.own = tuple(slot for part in self.parts for slot in part.own)

    def build(self, rows: list[Row]) -> Any:
        if self.nullable and not self.holding(rows):
            return None
        tag = self._tag.build(rows)
        return tag and {self._field: tag, **self._records[tag].build(rows)}


class Items(Shape):
    """A list, which takes an item from each row that has one."""

    def build(self, rows: list[Row]) -> Any:
        return [self.parts[0].build(some) for some in self.split(rows)]

    def split(self, rows: list[Row]) -> list[list[Row]]:
        """Return the rows of each item. One that holds a list goes on over several rows."""
        rows, own = self.parts[0].holding(rows), self.parts[0].own
        inner = [slot for slot in self.slots if slot not in own]
        if not (inner and own):
            return [[row] for row in rows]
        # Where further rows leave the item's own cells blank, to repeat them is a new item.
        repeats = all(row.has(own) for row in rows)
        items = [[row] for row in rows[:1]]
        for row in rows[1:]:
            first = items[-1][0]
            is_same = all(first.cells[slot] == row.cells[slot] for slot in own)
            if (is_same and first.has(inner) and row.has(inner)) if repeats else not row.has(own):
                items[-1].append(row)
            else:
                items.append([row])
        return items


class Keyed(Shape):
    """A mapping, in which the rows with one key make that key's value."""

    def build(self, rows: list[Row]) -> Any:
        key, value = self.parts
        by_key: dict[str, list[Row]] = {}
        for row in self.holding(rows):
            by_key.setdefault(str(key.build([row])), []).append(row)
        return {name: value.build(some) for name, some in by_key.items()}
