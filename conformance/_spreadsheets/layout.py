"""Derives the columns of a contract from the types of its input and its answer."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import islice
from typing import Any

from msgspec import inspect as types

from lastcent.oracles import Oracle
from lastcent.strategies._internal import Sweep

from .._contracts.answers import named
from .._contracts.bound import bind
from .._contracts.contract import Contract
from .._io.values import type_of
from .columns import Declared
from .sample_answers import lawful_shapes, other_answers
from .shapes import BadCell, Fields, Items, Keyed, Row, Shape, Single, Spot, Tagged

ANSWER = "expected"

_SAMPLES = 100
_RECORDS = (types.StructType, types.TypedDictType, types.DataclassType)
_NAME_OF_KIND = {"money": "amount", "day": "day"}
_is_day = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}").fullmatch
_is_figure = re.compile(r"[-+]?[0-9]+\.[0-9]+|[-+][0-9]+").fullmatch


class Layout:
    """Sample cases tell what types do not, such as that two lists always run side by side."""

    def __init__(self, contract: Contract, keys: Sequence[str] = ()) -> None:
        """`keys` are those of the answer, for a contract with no oracle to tell them."""
        bound = bind(contract, {}, {})
        oracle, solved = bound.oracle, list(islice(Sweep(bound.generator, 0).cases(), _SAMPLES))
        cases = [sample.case for sample in solved]
        self.columns: list[Declared] = []
        """By slot."""
        self.optional: set[int] = set()
        """The slots of fields that have a default, or that only some kinds of record have."""
        self.item_slots: dict[int, tuple[int, ...]] = {}
        """For each slot inside a list or a mapping, the slots whose cells make a row an item."""
        self.listed: set[int] = set()
        """The slots inside a list, where a value that comes again is one more item."""
        self.singles: list[Single] = []
        self._unit: str | None = None
        input_type: Any = _unwrapped(type_of(oracle.input_type))[0][0]
        self.input = self._record(input_type.fields, [""], cases)
        self.answer: dict[str, Shape] = {}
        self.beside: dict[str, Items] = {}
        self._may_be_empty: set[str] = set()
        answers = [named(oracle, sample.answer) for sample in solved]
        if oracle.basis == "laws":
            answers = lawful_shapes(oracle, cases, keys)
        accepted = [named(oracle, other) for case in cases for other in other_answers(oracle, case)]
        for field, kind in _answer_types(oracle) if oracle.basis in ("oracle", "laws") else ():
            samples = _each(answers, field)
            self._unit = {"cent": "money", "": "unit?"}.get(oracle.fields[field].unit, "")
            names = [f"{ANSWER}.{field}", *([ANSWER] if len(oracle.fields) == 1 else [])]
            self.answer[field] = self._shape(kind, names, samples + _each(accepted, field))
            if [] in samples or {} in samples:
                self._may_be_empty.add(field)
            for name, part in self.input.fields.items():
                if isinstance(part, Items) and _lengths(samples) == _lengths(_each(cases, name)):
                    self.beside.setdefault(field, part)

    def recorded(
        self, rows: list[Row], fields: Sequence[str]
    ) -> tuple[dict[str, Any], dict[str, list[Spot]]]:
        """Return these fields of the answer, with None for a blank, and where each item is."""
        answer: dict[str, Any] = {}
        spots: dict[str, list[Spot]] = {}
        for field in fields:
            shape = self.answer[field]
            holding = shape.holding(rows)
            if holding and isinstance(shape, Items):
                items = self._items(field, shape, rows, holding)
                answer[field] = [shape.parts[0].build(some) for some in items]
                spots[field] = [some[0].spot for some in items]
            elif holding:
                answer[field], spots[field] = shape.build(holding), [holding[0].spot]
        # Blank cells are all that an empty list can be written as.
        if answer or len(fields) == 1:
            for field in fields:
                if field in self._may_be_empty and field not in answer and field not in self.beside:
                    answer[field], spots[field] = self.answer[field].build(rows), [rows[0].spot]
        return answer, spots

    def _items(
        self, field: str, shape: Items, rows: list[Row], holding: list[Row]
    ) -> list[list[Row]]:
        """Return the rows of each item. A list that runs beside the input's shares its rows."""
        beside = self.beside.get(field)
        if not beside:
            return shape.split(holding)
        items, answering = beside.split(rows), beside.parts[0].holding(holding)
        if len(answering) == len(holding):
            return items
        if len(holding) == len(items):
            return shape.split(holding)
        alone = next(row for row in holding if row not in answering)
        slot = next(slot for slot in shape.slots if alone.cells[slot] is not None)
        item = self.columns[beside.slots[0]].name
        problem = f"this row has no {item} that it could answer. Give one, or leave both blank."
        raise BadCell(alone, slot, problem)

    def _shape(self, kind: types.Type, names: list[str], samples: list[Any]) -> Shape:
        options, marks = _unwrapped(kind)
        nullable = any(isinstance(option, types.NoneType) for option in options)
        options = [option for option in options if not isinstance(option, types.NoneType)]
        samples = [sample for sample in samples if sample is not None]
        if isinstance(options[0], types.AnyType):
            options = _inferred(samples)
        first = options[0]
        shape: Shape
        if isinstance(first, types.StructType) and first.tag_field:
            shape = self._tagged(first.tag_field, options, names, samples)
        elif isinstance(first, _RECORDS):
            shape = self._record(first.fields, names, samples)
        elif isinstance(first, types.TupleType):
            shape = self._tuple(first.item_types, names, samples)
        elif isinstance(first, types.CollectionType):
            shape = Items(self._shape(first.item_type, names, _flat(samples)))
            self.listed.update(shape.slots)
        elif isinstance(first, types.DictType):
            keys, marks = _unwrapped(first.key_type)
            spellings = _below(names, marks.get("title", "name"), "name", "key")
            key = self._single(keys, marks, spellings, [])
            values = _flat([sample.values() for sample in samples])
            shape = Keyed(key, self._shape(first.value_type, names, values))
        else:
            shape = self._single(options, marks, names, samples)
            self.singles.append(shape)
        if isinstance(shape, Items | Keyed):
            own = shape.parts[0].own if isinstance(shape, Items) else ()
            self.item_slots = dict.fromkeys(shape.slots, own or shape.slots) | self.item_slots
        shape.nullable = nullable or self._unit is not None
        return shape

    def _record(self, fields: Sequence[Any], names: list[str], samples: list[Any]) -> Fields:
        kinds = {field.encode_name: field.type for field in fields}
        parts = {k: self._shape(kinds[k], _below(names, k), _each(samples, k)) for k in kinds}
        optional = [field.encode_name for field in fields if not field.required]
        self.optional.update(slot for name in optional for slot in parts[name].slots)
        return Fields(parts, optional)

    def _tagged(
        self, field: str, records: list[Any], names: list[str], samples: list[Any]
    ) -> Shape:
        tags = types.LiteralType(tuple(record.tag for record in records))
        tag = self._single([tags], {}, _below(names, field), [])
        shapes = {record.tag: self._record(record.fields, names, samples) for record in records}
        self.optional.update(slot for shape in shapes.values() for slot in shape.slots)
        return Tagged(field, tag, shapes)

    def _tuple(self, kinds: Sequence[types.Type], names: list[str], samples: list[Any]) -> Shape:
        titles = [
            marks.get("title") or _NAME_OF_KIND.get(marks.get("kind", ""), "")
            for _, marks in map(_unwrapped, kinds)
        ]
        parts = {}
        for index, (kind, title) in enumerate(zip(kinds, titles, strict=True)):
            keys = [title, str(index)] if title and titles.count(title) == 1 else [str(index)]
            places = [sample[index] for sample in samples]
            parts[keys[0]] = self._shape(kind, _below(names, *keys), places)
        return Fields(parts, is_tuple=True)

    def _single(
        self, options: list[types.Type], marks: dict[str, Any], names: list[str], samples: list[Any]
    ) -> Single:
        for slot, column in enumerate(self.columns):
            # The records of a tagged list share the columns of their common fields.
            if column.name == names[0]:
                return Single(slot)
        forms = {type(option): option for option in options}
        whole, mark = types.IntType in forms, marks.get("kind", "")
        if self._unit is not None and samples and all(_is_day(str(value)) for value in samples):
            mark = "day"
        pattern = getattr(forms.get(types.StrType), "pattern", None)
        is_number = bool(pattern and re.search(pattern, "1") and not re.search(pattern, "a"))
        figures = sum(type(sample) is str and bool(_is_figure(sample)) for sample in samples)
        choices = _flat(getattr(option, "values", ()) for option in options)
        self.columns.append(
            Declared(
                name=names[0],
                aliases=names[1:],
                kind=mark or (whole and self._unit) or "",
                choices={str(choice): choice for choice in choices}
                | ({"true": True, "false": False} if types.BoolType in forms else {}),
                whole=whole,
                fractional=Decimal in map(type, samples),
                decimal=is_number or (mark != "text" and 3 * figures > len(samples)),
                text=types.StrType in forms and not is_number,
                bounds=marks.get("bounds"),
                places=marks.get("places", 0),
                is_answer=self._unit is not None,
            )
        )
        return Single(len(self.columns) - 1)


def _answer_types(oracle: Oracle[Any]) -> Iterator[tuple[str, types.Type]]:
    whole = type_of(oracle.answer_type)
    kind = _unwrapped(whole)[0][0]
    declared: dict[str, types.Type] = {}
    if isinstance(kind, _RECORDS):
        declared = {field.encode_name: field.type for field in kind.fields}
    elif isinstance(kind, types.TupleType) and len(oracle.fields) > 1:
        declared = dict(zip(oracle.fields, kind.item_types, strict=True))
    elif len(oracle.fields) == 1 and not isinstance(kind, types.DictType):
        declared = dict.fromkeys(oracle.fields, whole)
    return ((field, declared.get(field, types.AnyType())) for field in oracle.fields)


def _unwrapped(kind: types.Type) -> tuple[list[types.Type], dict[str, Any]]:
    """Return the types that a value may have, and its marks, such as its kind and its title."""
    if isinstance(kind, types.Metadata):
        options, marks = _unwrapped(kind.type)
        return options, marks | (kind.extra_json_schema or {}) | (kind.extra or {})
    if isinstance(kind, types.UnionType):
        parts = [_unwrapped(option) for option in kind.types]
        marks = dict(_flat(marks.items() for _, marks in parts))
        return _flat(options for options, _ in parts), marks
    return [kind], {}


def _inferred(samples: list[Any]) -> list[types.Type]:
    """Return the type of values that declare none, one level deep."""
    anything = types.AnyType()
    if samples and all(isinstance(sample, dict) for sample in samples):
        if any(sample.keys() != samples[0].keys() for sample in samples):
            return [types.DictType(types.StrType(), anything)]
        fields = tuple(types.Field(key, key, anything) for key in samples[0])
        return [types.TypedDictType(dict, fields)]
    if samples and all(isinstance(sample, list | tuple) for sample in samples):
        widths = set(_lengths(_flat(samples)))
        width = widths.pop() if len(widths) == 1 else None
        return [types.ListType(types.TupleType((anything,) * width) if width else anything)]
    scalars = {int: types.IntType(), bool: types.BoolType(), str: types.StrType()}
    found = {int if type(sample) is Decimal else type(sample) for sample in samples} or {int}
    return [kind for python, kind in scalars.items() if python in found] or [types.StrType()]


def _below(names: list[str], *keys: str) -> list[str]:
    return list(dict.fromkeys(f"{name}.{key}".lstrip(".") for name in names for key in keys))


def _each(records: list[Any], key: str) -> list[Any]:
    return [record.get(key) for record in records]


def _flat(lists: Any) -> list[Any]:
    return [item for items in lists for item in items]


def _lengths(values: list[Any]) -> list[int | None]:
    return [len(value) if isinstance(value, list | tuple) else None for value in values]
