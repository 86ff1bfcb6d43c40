"""The limits of a whole input, which are named after its fields."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from .base import Kind, Limit, Path
from .containers import Fields
from .numbers import Money


def walk(kind: Kind, path: Path = ()) -> Iterator[tuple[Path, Kind]]:
    """Yield every kind in this one, itself first, with the names on the way to it."""
    yield path, kind
    for name, inner in kind.kinds.items():
        yield from walk(inner, _below(path, name))


def _below(path: Path, name: Any) -> Path:
    return path if name == "" else (*path, str(name))


def limits_of(kind: Kind) -> Iterator[Limit]:
    """Yield the limits of every field, and `max_amount` for all money at once."""
    stems = _stems(kind)
    for path, inner in walk(kind):
        yield from inner.limits(stems.get(path, ""))
    amounts = [max(inner.high, -inner.low) for _, inner in walk(kind) if isinstance(inner, Money)]
    if amounts and "amount" not in stems.values():
        yield Limit("max_amount", int, max(amounts), "the largest of any amount of money")


def narrowed(kind: Kind, limits: Any) -> Kind:
    """Return the kind under the values of `limits_of(kind)`. Raises InvalidInput for a bad one."""
    stems = _stems(kind)

    def narrow(outer: Kind, path: Path) -> Kind:
        kinds = {name: narrow(inner, _below(path, name)) for name, inner in outer.kinds.items()}
        own = outer.replace(kinds=kinds).narrowed(stems.get(path, ""), limits)
        if not isinstance(own, Money) or "amount" in stems.values():
            return own
        low, high = max(own.low, -limits.max_amount), min(own.high, limits.max_amount)
        most = own.most if high == own.high else "max_amount"
        least = own.least if low == own.low else "max_amount"
        return own.limited_by(most, least).between(low, high)

    return narrow(kind, ())


def _stems(kind: Kind) -> dict[Path, str]:
    """Return what each field's limits are named after: its own name, unless another shares it."""
    paths = dict.fromkeys(path for path, inner in walk(kind) if not isinstance(inner, Fields))
    stems = {path: _joined(_last_field(path)) for path in paths}
    longer = {path: _joined(tuple(name for name in path if name != "item")) for path in paths}
    longest = {path: f"{_joined(path)}_field" for path in paths}
    for other in (longer, longest):
        counts = Counter([*stems.values(), "fields"])
        stems = {path: stem if counts[stem] == 1 else other[path] for path, stem in stems.items()}
    return stems


def _last_field(path: Path) -> Path:
    """Return the end of a path, from the last name that the rule's author gave."""
    if len(path) > 1 and path[-1].startswith("_"):
        return *_last_field(path[:-1]), path[-1]
    return path[-2:] if path[-1:] == ("item",) else path[-1:]


def _joined(path: Path) -> str:
    return "_".join(name.removeprefix("_") for name in path)
