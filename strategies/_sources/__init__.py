"""Sources: for each kind of field, the values that trouble wrong code."""

from lastcent.oracles._internal import kinds

from .alternatives import Nullable, Variants
from .base import Axis, DrawContext, Source
from .containers import Lists, Mappings, NamedMappings, Records
from .days import DayCounts, Days
from .numbers import Decimals, Integers
from .self_drawn import SelfDrawn, SelfDrawnSteps
from .words import Choices, Names

__all__ = ["Axis", "DrawContext", "Source", "source_of"]


def source_of(kind: kinds.Kind) -> Source:
    """Return the source that draws, shrinks and moves the values of a kind."""
    match kind:
        case Source():
            return kind
        case kinds.SelfDrawing():
            return SelfDrawnSteps(kind) if isinstance(kind, kinds.Number) else SelfDrawn(kind)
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
            mappings = NamedMappings if isinstance(kind.keys, kinds.Name) else Mappings
            return mappings(source_of(kind.keys), source_of(kind.item), kind.low, kind.high)
        case kinds.Fields():
            return Records({key: source_of(held) for key, held in kind.kinds.items()}, kind.is_list)
        case kinds.Maybe():
            return Nullable(source_of(kind.item)) if kind.takes_null else source_of(kind.item)
        case kinds.OneOf():
            return Variants(kind, {label: source_of(held) for label, held in kind.options.items()})
    raise TypeError(f"{kind!r} has no source")
