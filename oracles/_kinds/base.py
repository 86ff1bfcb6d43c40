"""What every kind offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from typing import Annotated, Any, NamedTuple, Protocol, Self, TypeVar

from msgspec import Meta

T = TypeVar("T")
Path = tuple[Any, ...]
SomeOf = Annotated[tuple[T, ...], Meta(min_length=1)]
Tests = Mapping[str, Callable[[Any], object]]


class Limit(NamedTuple):
    """One key of `--limit`."""

    name: str
    type: Any
    default: Any
    text: str


class Chance(Protocol):
    """A source of random choices."""

    def integer(self, low: int, high: int) -> int: ...

    def choice(self, options: Sequence[T]) -> T: ...

    def chance(self, percent: int) -> bool: ...


class Kind(ABC):
    """The values that a field may take. A column is that field's values in many rows."""

    least = most = finest = ""
    """The names of the limits on its lower bound, upper bound and decimals, for `breach`."""

    @abstractmethod
    def wire_type(self) -> Any:
        """Return its type as JSON data, from which its schema and its CSV columns follow.

        The bounds are left out, since a recorded case may pass them. `Meta(extra={"kind": ...})`
        tells the CSV reader how to read a cell: "money", "day", "instant", or "text" as it stands.
        """

    @abstractmethod
    def breach(self, column: Sequence[Any]) -> str | None:
        """Return a limit that one of these values breaks. Whole columns are quicker to check."""

    def breach_by(self, value: Any) -> str | None:
        """Return a limit that this one value breaks."""
        return self.breach((value,))

    def breaches(self, value: Any, place: str = "") -> Iterator[str]:
        """Yield every broken limit, in words, with the value and its place."""
        inside = [
            reason
            for key, kind in self.parts(value)
            for reason in kind.breaches(value[key], _inside(place, key))
        ]
        limit = self.breach([value])
        if limit and not any(reason.endswith(f" {limit}") for reason in inside):
            shown = f"has {len(value)} entries" if type(value) in (list, dict) else f"is {value!r}"
            yield f"{place or 'the input'} {shown[:80]}, outside {limit}"
        yield from inside

    def read(self, value: Any) -> Any:
        """Return the value as an `@oracle` function gets it."""
        return value

    def situations(self) -> Tests:
        """Return what a pass must try, as words that follow the field's name, each with a test."""
        return {}

    def limits(self, stem: str) -> Iterable[Limit]:
        """List its own limits, with names that are made from the stem."""
        return ()

    def narrowed(self, stem: str, limits: Any) -> Self:
        """Return a copy that keeps to its own limits. Raises InvalidInput if they widen it."""
        return self

    def limited_by(self, most: str, least: str = "", finest: str = "") -> Self:
        """Return a copy whose breaches name these limits."""
        named = copy(self)
        named.most, named.least, named.finest = most, least or most, finest or most
        return named

    # The rest is for a kind that holds other kinds.

    def inner(self) -> Mapping[str, "Kind"]:
        """Return the kinds directly inside it, by name.

        Limits are named after these. In a field `x`, a kind under "y" has `max_y`, one under "_y"
        has `max_x_y`, and one under "" has `max_x`.
        """
        return {}

    def with_inner(self, inner: Mapping[str, "Kind"]) -> Self:
        """Return a copy that holds these kinds in place of those of `inner()`."""
        return self

    def inner_columns(self, column: Sequence[Any]) -> Iterable[Sequence[Any]]:
        """List the column of each kind of `inner()`."""
        return ()

    def parts(self, value: Any) -> Iterator[tuple[Any, "Kind"]]:
        """Yield the key and the kind of each value directly inside this one."""
        return iter(())


class SelfDrawing(Kind):
    """A kind that travels as text and makes its own hard values, so that it needs no `Source`.

    If it is also a `Number`, the solver moves it along its steps.
    """

    @abstractmethod
    def draw(self, chance: Chance, earlier: Sequence[str]) -> str:
        """Return a value, most often one that troubles wrong code.

        `earlier` holds the values that kinds of this class have already drawn for the same case.
        """

    @abstractmethod
    def simplest(self) -> str:
        """Return the value that shrinking tries first."""

    def simpler(self, value: str) -> Iterable[str]:
        """List other values for shrinking to try. Those outside the limits are dropped."""
        return ()


def first_breach(kind: Kind, few: Sequence[Any]) -> str | None:
    """Return a limit that one of the values breaks, by checking them one at a time."""
    for value in few:
        if limit := kind.breach_by(value):
            return limit
    return None


def _inside(place: str, key: Any) -> str:
    return f"{place}[{key}]" if type(key) is int else f"{place}.{key}".lstrip(".")
