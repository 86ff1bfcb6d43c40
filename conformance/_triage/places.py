"""The parts of a case that can be changed as plain data, found from its declared type."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

from msgspec import inspect as types

from lastcent.strategies._internal import Path

_TYPES_OF: dict[type, tuple[type, ...]] = {
    int: (types.IntType,),
    str: (types.StrType,),
    dict: (types.DictType,),
    list: (types.CollectionType, types.TupleType),
    tuple: (types.CollectionType, types.TupleType),
}


class Place(NamedTuple):
    path: Path
    column: Path
    """The path without its row numbers and names: places that play the same part share it."""
    kind: Literal["rows", "number", "text"]
    value: Any


def places(value: Any, kind: types.Type, path: Path = (), column: Path = ()) -> Iterator[Place]:
    """Yield every list or mapping of rows, every number and every free text, outermost first."""
    if isinstance(kind, types.Metadata | types.UnionType):
        options = kind.types if isinstance(kind, types.UnionType) else [kind.type]
        for option in [it for it in options if len(options) == 1 or _fits(value, it)][:1]:
            yield from places(value, option, path, column)
    elif isinstance(kind, types.StructType):
        for key, inner in ((it.name, it.type) for it in kind.fields if it.name in value):
            yield from places(value[key], inner, (*path, key), (*column, key))
    elif isinstance(kind, types.TupleType):
        for index, item in enumerate(kind.item_types):
            yield from places(value[index], item, (*path, index), (*column, index))
    elif isinstance(kind, types.CollectionType | types.DictType):
        yield Place(path, column, "rows", value)
        inner = kind.value_type if isinstance(kind, types.DictType) else kind.item_type
        for at, row in value.items() if isinstance(value, dict) else enumerate(value):
            yield from places(row, inner, (*path, at), column)
    elif type(value) in (int, str) and type(kind) in (types.IntType, types.StrType, types.AnyType):
        yield Place(path, column, "number" if type(value) is int else "text", value)


def _fits(value: Any, kind: types.Type) -> bool:
    if isinstance(kind, types.Metadata):
        return _fits(value, kind.type)
    if isinstance(kind, types.StructType):
        return isinstance(value, dict) and value.get(kind.tag_field) == kind.tag
    return isinstance(kind, _TYPES_OF.get(type(value), ()))


def changed(value: Any, changes: Mapping[Path, Any]) -> Any:
    """Return a copy with new values at these paths. It shares every part that stays the same."""
    if () in changes:
        return changes[()]
    below: dict[Any, dict[Path, Any]] = {}
    for path, new in changes.items():
        below.setdefault(path[0], {})[path[1:]] = new
    copy = value.copy()
    for key, inner in below.items():
        copy[key] = changed(value[key], inner)
    return copy


def weight(value: Any) -> tuple[int, int, int]:
    """Return a key by which fewer parts, then fewer characters, then lower digits sort first."""
    parts = characters = height = 0
    pending = [value]
    for part in pending:
        parts += 1
        if type(part) is int:
            characters += len(str(part))
            height += abs(part)
        elif type(part) is str:
            characters += len(part)
            height += sum(code - 96 if 97 <= code <= 122 else code for code in part.encode())
        elif type(part) is dict:
            pending += [*part, *part.values()]
        elif type(part) is list:
            pending += part
    return parts, characters, height
