"""The limits of a whole input, which are named after its fields."""

from collections import Counter
from collections.abc import Iterator
from copy import copy
from typing import Any

from .base import Kind, Limit
from .containers import Fields
from .numbers import Money

_Path = tuple[str, ...]


def walk(kind: Kind, path: _Path = ()) -> Iterator[tuple[_Path, Kind]]:
    """Yield every kind in this one, itself first, with the names on the way to it."""
    yield path, kind
    for name, inner in kind.inner().items():
        yield from walk(inner, (*path, name) if name else path)


def limits_of(kind: Kind) -> Iterator[Limit]:
    """Yield the limits of every field, and `max_amount` for all money at once."""
    stems = _stems(kind)
    for path, inner in walk(kind):
        yield from inner.limits(stems.get(path, ""))
    amounts = [inner for _, inner in walk(kind) if isinstance(inner, Money)]
    if amounts and "amount" not in stems.values():
        largest = max(max(money.high, -money.low) for money in amounts)
        yield Limit("max_amount", int, largest, "the largest of any amount of money")


def narrowed(kind: Kind, limits: Any) -> Kind:
    """Return the kind under the values of `limits_of(kind)`. Raises InvalidInput for a bad one."""
    stems = _stems(kind)

    def narrow(outer: Kind, path: _Path) -> Kind:
        inner = {
            name: narrow(held, (*path, name) if name else path)
            for name, held in outer.inner().items()
        }
        own = outer.with_inner(inner).narrowed(stems.get(path, ""), limits)
        is_capped = isinstance(own, Money) and "amount" not in stems.values()
        return _capped(own, limits.max_amount) if isinstance(own, Money) and is_capped else own

    return narrow(kind, ())


def _capped(money: Money, largest: int) -> Money:
    capped = copy(money)
    if money.high > largest:
        capped.high, capped.most = largest, "max_amount"
    if money.low < -largest:
        capped.low, capped.least = -largest, "max_amount"
    return capped.require_values()


def _stems(kind: Kind) -> dict[_Path, str]:
    """Return what each field's limits are named after: its own name, unless another shares it."""
    paths = dict.fromkeys(path for path, inner in walk(kind) if not isinstance(inner, Fields))
    stems = {path: _joined(_last_field(path)) for path in paths}
    longer = {path: _joined(tuple(name for name in path if name != "item")) for path in paths}
    longest = {path: f"{_joined(path)}_field" for path in paths}
    for other in (longer, longest):
        counts = Counter([*stems.values(), "fields"])
        stems = {path: stem if counts[stem] == 1 else other[path] for path, stem in stems.items()}
    return stems


def _last_field(path: _Path) -> _Path:
    """Return the end of a path, from the last name that the rule's author gave."""
    if len(path) > 1 and path[-1].startswith("_"):
        return *_last_field(path[:-1]), path[-1]
    return path[-2:] if path[-1:] == ("item",) else path[-1:]


def _joined(path: _Path) -> str:
    return "_".join(name.removeprefix("_") for name in path)
