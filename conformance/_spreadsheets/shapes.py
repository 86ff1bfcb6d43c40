"""Builds a value of a contract's type from the rows of one record."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

from msgspec import Struct

from .columns import Column

Spot = tuple[str, int]
"""A file and a line."""
_Kind = Literal["single", "record", "tuple", "tagged", "list", "mapping"]


class Row(Struct):
    spot: Spot
    cells: dict[str, Any]
    """The values by the name of their column. Blanks are left out."""
    id: str | None = None
    currencies: Sequence[tuple[str, str]] = ()
    """Each sign or code in the row, after the name of its column."""
    fingerprint: int = 0
    """The same for two rows that agree in every cell, also the ignored ones."""

    def has(self, names: Iterable[str]) -> bool:
        return not self.cells.keys().isdisjoint(names)


class BadCell(ValueError):
    """Its arguments are a row, the name of a column, and what is wrong there."""


class Shape:
    """Says in which columns a value of one type stands."""

    def __init__(self, kind: _Kind, parts: dict[Any, "Shape"], *columns: Column) -> None:
        """A list's part is its `item`, and a mapping also has a `key`. A tagged value has a record
        for each tag, and the tag itself under None. A single value has just a column."""
        self.kind, self.parts, self.repeats = kind, parts, kind in ("list", "mapping")
        self.nullable = self.optional = False
        self.columns = {column.name: column for column in columns}
        self.own, self.required = list(self.columns), list(self.columns)
        """The columns that are not inside a list or a mapping, and those that a file must have."""
        for part in parts.values():
            self.columns |= part.columns
            self.own += () if self.repeats else part.own
            self.required += () if part.optional else part.required

    def at(self, path: Sequence[Any]) -> "Shape":
        """Return the shape of what stands at these keys and indexes inside it."""
        if not path or self.kind == "single":
            return self
        return self.parts["item" if self.repeats else path[0]].at(path[1:])

    def holding(self, rows: list[Row]) -> list[Row]:
        """Return the rows that have a value for it."""
        return [row for row in rows if not row.cells.keys().isdisjoint(self.columns)]

    def build(self, rows: list[Row]) -> Any:
        parts = self.parts
        if self.kind == "single":
            return self._single(rows)
        if self.kind == "list":
            return [parts["item"].build(some) for some in self.split(rows)]
        if self.kind == "mapping":
            by_key: dict[str, list[Row]] = {}
            for row in self.holding(rows):
                by_key.setdefault(str(parts["key"].build([row])), []).append(row)
            return {key: parts["item"].build(some) for key, some in by_key.items()}
        if self.nullable and not self.holding(rows):
            return None
        if self.kind == "tagged":
            return parts[parts[None].build(rows)].build(rows)
        built = {k: p.build(rows) for k, p in parts.items() if not p.optional or p.holding(rows)}
        return list(built.values()) if self.kind == "tuple" else built

    def _single(self, rows: list[Row]) -> Any:
        """Return a value that is the same in each row, or is given once."""
        name, first = self.own[0], None
        for row in rows:
            if first is None:
                first = row if name in row.cells else None
            elif name in row.cells and row.cells[name] != first.cells[name]:
                file, line = first.spot
                other = f"line {line}" if file == row.spot[0] else f"{file}, line {line}"
                problem = f"it differs from {other}, which is part of the same record."
                raise BadCell(row, name, f"{problem} Repeat the one value, or give it once.")
        if first:
            return first.cells[name]
        # A column that is not there may be misspelt, so in an input it never stands for null.
        if self.nullable and (self.columns[name].is_given or self.columns[name].is_answer):
            return None
        problem = "a value is missing. Fill it in, or read blanks with --value NAME=:VALUE."
        raise BadCell(rows[0], name, problem)

    def split(self, rows: list[Row]) -> list[list[Row]]:
        """Return the rows of each item of a list. One that holds a list takes several rows."""
        rows, own = self.holding(rows), self.parts["item"].own
        inner = self.columns.keys() - own
        if not (inner and own):
            return [[row] for row in rows]
        # Where further rows leave the item's own cells blank, to repeat them is a new item.
        repeats = all(row.has(own) for row in rows)
        items = [[row] for row in rows[:1]]
        for row in rows[1:]:
            first = items[-1][0]
            is_same = all(first.cells.get(name) == row.cells.get(name) for name in own)
            if (is_same and first.has(inner) and row.has(inner)) if repeats else not row.has(own):
                items[-1].append(row)
            else:
                items.append([row])
        return items
