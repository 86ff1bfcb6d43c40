"""Derives the columns of a contract from its types, and builds values of those types from rows."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import chain, cycle, islice, product
from typing import Any, Literal

from msgspec import Struct
from msgspec import inspect as types

from lastcent.oracles import Oracle
from lastcent.oracles._internal import Case
from lastcent.strategies._internal import Sweep

from .._contracts.answers import named
from .._contracts.bound import bind
from .._contracts.contract import Contract
from .._io.values import type_of
from .columns import Column

Spot = tuple[str, int]
"""A file and a line."""
_Kind = Literal["single", "record", "tuple", "tagged", "list", "mapping"]

ANSWER = "expected"

_SAMPLES, _MOST_SHAPES = 100, 64
_A_FRACTION = Decimal("0.5")
_RECORDS = (types.StructType, types.TypedDictType, types.DataclassType)
_NAME_OF_KIND = {"money": "amount", "day": "day"}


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


class Layout:
    """Sample cases tell what types do not, such as that two lists always run side by side."""

    def __init__(self, contract: Contract, keys: Sequence[str] = ()) -> None:
        """`keys` are those of the answer, for a contract with no oracle to tell them."""
        bound = bind(contract, {}, {})
        oracle, solved = bound.oracle, list(islice(Sweep(bound.generator, 0).cases(), _SAMPLES))
        cases = [sample.case for sample in solved]
        self.columns: dict[str, Column] = {}
        self.listed: set[str] = set()
        """The columns inside a list, where a value that comes again is one more item."""
        self._answer_kind: str | None = None
        self.input = self._shape(type_of(oracle.input_type), [""], cases)
        self.beside: dict[str, Shape] = {}
        """For each list of the answer that has a place for each item of an input's, that one."""
        self._may_be_empty: set[str] = set()
        answers, accepted = [named(oracle, sample.answer) for sample in solved], []
        if oracle.basis == "laws":
            answers = _lawful_answers(oracle, cases, keys)
        elif oracle.basis == "oracle" and hasattr(oracle, "pattern"):
            accepted = [named(oracle, _loosest(oracle.pattern(case))) for case in cases]
        fields = {}
        for field in oracle.fields if oracle.basis in ("oracle", "laws") else ():
            kind, samples = _answer_types(oracle).get(field, types.AnyType()), _each(answers, field)
            self._answer_kind = {"cent": "money", "": "unit?"}.get(oracle.fields[field].unit, "")
            names = [f"{ANSWER}.{field}", *([ANSWER] if len(oracle.fields) == 1 else [])]
            fields[field] = self._shape(kind, names, samples + _each(accepted, field))
            for name, part in self.input.parts.items():
                if part.kind == "list" and _lengths(samples) == _lengths(_each(cases, name)):
                    self.beside.setdefault(field, part)
            if ([] in samples or {} in samples) and field not in self.beside:
                self._may_be_empty.add(field)
        self.answer = Shape("record", fields)

    def recorded(self, rows: list[Row], fields: Sequence[str]) -> tuple[Any, dict[str, list[Spot]]]:
        """Return these fields of the answer, with None for a blank, and where each item is."""
        answer, spots = {}, {}
        for field in fields:
            shape = self.answer.parts[field]
            holding = shape.holding(rows)
            if holding and shape.kind == "list":
                items = self._items(field, rows, holding)
                answer[field] = [shape.parts["item"].build(some) for some in items]
                spots[field] = [some[0].spot for some in items]
            # Blank cells are all that an empty list can be written as.
            elif holding or (
                field in self._may_be_empty and (len(fields) == 1 or self.answer.holding(rows))
            ):
                answer[field], spots[field] = shape.build(rows), [(holding or rows)[0].spot]
        return answer, spots

    def _items(self, field: str, rows: list[Row], holding: list[Row]) -> list[list[Row]]:
        """Return the rows of each item. A list that runs beside the input's shares its rows."""
        shape, beside = self.answer.parts[field], self.beside.get(field)
        if beside:
            items, alone = beside.split(rows), [r for r in holding if not r.has(beside.columns)]
            if not alone:
                return items
            if len(holding) != len(items):
                name = next(name for name in shape.columns if name in alone[0].cells)
                problem = f"this row has no {next(iter(beside.columns))} that it could answer."
                raise BadCell(alone[0], name, f"{problem} Give one, or leave both blank.")
        return shape.split(holding)

    def _shape(self, kind: types.Type, names: list[str], samples: list[Any]) -> Shape:
        declared, marks = _unwrapped(kind)
        options: Any = [kind for kind in declared if not isinstance(kind, types.NoneType)]
        nullable = options != declared or self._answer_kind is not None
        samples = [sample for sample in samples if sample is not None]
        if isinstance(options[0], types.AnyType):
            options = _inferred(samples)
        first = options[0]
        if field := getattr(first, "tag_field", None):
            tags = types.LiteralType(tuple(record.tag for record in options))
            tag = self._single([tags], {}, _below(names, field), [])
            records = {own.tag: self._record(own, names, samples, {field: tag}) for own in options}
            for record in records.values():
                record.optional = True
            shape = Shape("tagged", {None: tag, **records})
        elif isinstance(first, _RECORDS):
            shape = self._record(first, names, samples, {})
        elif isinstance(first, types.TupleType):
            shape = self._tuple(first.item_types, names, samples)
        elif isinstance(first, types.CollectionType):
            shape = Shape("list", {"item": self._shape(first.item_type, names, [*chain(*samples)])})
            self.listed.update(shape.columns)
        elif isinstance(first, types.DictType):
            keys, marks = _unwrapped(first.key_type)
            spellings = _below(names, marks.get("title", "name"), "name", "key")
            key = self._single(keys, marks, spellings, [])
            item = self._shape(first.value_type, names, [*chain(*map(dict.values, samples))])
            shape = Shape("mapping", {"key": key, "item": item})
        else:
            shape = self._single(options, marks, names, samples)
        own = shape.parts["item"].own if shape.kind == "list" else ()
        for column in shape.columns.values() if shape.repeats else ():
            column.item = column.item or list(own or shape.columns)
        shape.nullable = nullable
        return shape

    def _record(self, kind: Any, names: list[str], samples: list[Any], parts: Any) -> Shape:
        for field in kind.fields:
            key = field.encode_name
            parts[key] = self._shape(field.type, _below(names, key), _each(samples, key))
            parts[key].optional = not field.required
        return Shape("record", parts)

    def _tuple(self, kinds: Sequence[types.Type], names: list[str], samples: list[Any]) -> Shape:
        marks = [_unwrapped(kind)[1] for kind in kinds]
        titles = [own.get("title") or _NAME_OF_KIND.get(own.get("kind", "")) for own in marks]
        parts = {}
        for at, title in enumerate(titles):
            keys = [title, str(at)] if title and titles.count(title) == 1 else [str(at)]
            parts[at] = self._shape(kinds[at], _below(names, *keys), [row[at] for row in samples])
        return Shape("tuple", parts)

    def _single(self, kinds: list[Any], marks: Any, names: list[str], samples: list[Any]) -> Shape:
        column = Column(names, kinds, marks, samples, self._answer_kind)
        # The records of a tagged list share the columns of their common fields.
        return Shape("single", {}, self.columns.setdefault(column.name, column))


def _answer_types(oracle: Oracle[Any]) -> dict[str, types.Type]:
    """Return the type of each field of the answer that declares one."""
    whole = type_of(oracle.answer_type)
    kind = _unwrapped(whole)[0][0]
    if isinstance(kind, _RECORDS):
        return {field.encode_name: field.type for field in kind.fields}
    if len(oracle.fields) > 1:
        return dict(zip(oracle.fields, getattr(kind, "item_types", ()), strict=False))
    return {} if isinstance(kind, types.DictType) else dict.fromkeys(oracle.fields, whole)


def _unwrapped(kind: types.Type) -> tuple[list[types.Type], dict[str, Any]]:
    """Return the types that a value may have, and its marks, such as its kind and its title."""
    if isinstance(kind, types.Metadata):
        options, marks = _unwrapped(kind.type)
        return options, marks | (kind.extra_json_schema or {}) | (kind.extra or {})
    if isinstance(kind, types.UnionType):
        parts = [_unwrapped(option) for option in kind.types]
        marks = {key: mark for _, marks in parts for key, mark in marks.items()}
        return [option for options, _ in parts for option in options], marks
    return [kind], {}


def _inferred(samples: list[Any]) -> list[Any]:
    """Return the type of values that declare none, one level deep."""
    anything = types.AnyType()
    if samples and all(isinstance(sample, dict) for sample in samples):
        if any(sample.keys() != samples[0].keys() for sample in samples):
            return [types.DictType(types.StrType(), anything)]
        fields = tuple(types.Field(key, key, anything) for key in samples[0])
        return [types.TypedDictType(dict, fields)]
    if samples and all(isinstance(sample, list | tuple) for sample in samples):
        widths = set(_lengths([*chain(*samples)]))
        width = widths.pop() if len(widths) == 1 else None
        return [types.ListType(types.TupleType((anything,) * width) if width else anything)]
    scalars = {int: types.IntType(), bool: types.BoolType(), str: types.StrType()}
    found = {int if type(sample) is Decimal else type(sample) for sample in samples} or {int}
    return [kind for python, kind in scalars.items() if python in found] or [types.StrType()]


def _loosest(pattern: Any) -> Any:
    """Return an answer with the last option of each `either`, and a fraction for each `within`."""
    if isinstance(pattern, dict):
        return {key: _loosest(item) for key, item in pattern.items()}
    if isinstance(pattern, list):
        return list(map(_loosest, pattern))
    if hasattr(pattern, "options"):
        return _loosest(pattern.options[-1])
    return _A_FRACTION if hasattr(pattern, "margin") else pattern


def _lawful_answers(oracle: Oracle[Any], cases: list[Case], keys: Sequence[str]) -> list[Any]:
    """Return an answer to each case, in the shape on which the laws can be worked out."""

    def answer(case: Case, lists: Sequence[bool], value: Any) -> dict[str, Any]:
        # The answer, or each of its keys, is one value or a list beside the input's first list.
        length = next((len(field) for field in case.values() if type(field) is list), 1)
        parts = [[value] * length if is_list else value for is_list in lists]
        return {"answer": dict(zip(keys, parts, strict=True)) if keys else parts[0]}

    def errors(lists: Sequence[bool]) -> int:
        laws = (law for case in cases[:20] for law in oracle.laws(case, answer(case, lists, 1)))
        return sum(law.figures.startswith("it cannot be worked out") for law in laws)

    best = min(islice(product([False, True], repeat=len(keys) or 1), _MOST_SHAPES), key=errors)
    values = cycle([_A_FRACTION, "word", True])
    return [answer(case, best, next(values)) for case in cases]


def _below(names: list[str], *keys: str) -> list[str]:
    return list(dict.fromkeys(f"{name}.{key}".lstrip(".") for name in names for key in keys))


def _each(records: list[Any], key: str) -> list[Any]:
    return [record.get(key) for record in records]


def _lengths(values: list[Any]) -> list[int | None]:
    return [len(value) if isinstance(value, list | tuple) else None for value in values]
