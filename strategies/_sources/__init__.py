"""Sources: for each kind of field, the values that trouble wrong code."""

from lastcent.oracles._internal import kinds

from .base import Axis, DrawContext, Pen, Source
from .containers import Lists, Mappings, Nullable, Records, Variants
from .days import DayCounts, Days
from .numbers import Decimals, Integers
from .words import Choices, Names

__all__ = ["Axis", "Pen", "DrawContext", "Source", "source_of"]


def source_of(kind: kinds.Kind) -> Source:
    match kind:
        case Source():
            return kind
        case kinds.Day():
            return Days(kind)
        case kinds.DayCount():
            return DayCounts(kind)
        case kinds.Number():
            return Decimals(kind) if kind.is_text else Integers(kind)
        case kinds.Name():
            return Names(kind)
        case kinds.Choice():
            return Choices(kind.values)
        case kinds.ListOf():
            return Lists(source_of(kind.item), kind.low, kind.high)
        case kinds.MapOf():
            return Mappings(Names(kind.names), source_of(kind.item), kind.high)
        case kinds.Fields():
            return _records(kind)
        case kinds.Maybe():
            return Nullable(source_of(kind.item))
        case kinds.Tagged():
            return Variants(kind.tag, {tag: _records(one) for tag, one in kind.records.items()})
    raise TypeError(f"{kind!r} has no source")


def _records(kind: kinds.Fields) -> Records:
    return Records({key: source_of(field) for key, field in kind.kinds.items()}, kind.is_list)
