"""Sources: for each kind of field, the values that trouble wrong code."""

from lastcent.oracles._internal import kinds

from .base import Axis, DrawContext, Source
from .containers import Lists, Mappings, Nullable, Records, Variants
from .days import DayCounts, Days
from .numbers import Decimals, Integers
from .words import Choices, Names, SelfDrawn, SelfDrawnSteps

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
            return Mappings(source_of(kind.keys), source_of(kind.item), kind.low, kind.high)
        case kinds.Fields():
            return Records({key: source_of(held) for key, held in kind.kinds.items()}, kind.is_list)
        case kinds.Maybe():
            item = source_of(kind.options[True])
            return Nullable(item) if False in kind.options else item
        case kinds.OneOf():
            return Variants(kind, {label: source_of(held) for label, held in kind.options.items()})
    raise TypeError(f"{kind!r} has no source")
