"""What every kind offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from typing import (
    Annotated,
    Any,
    Literal,
    NamedTuple,
    Protocol,
    Self,
    TypeVar,
    get_args,
    get_origin,
)

from msgspec import Meta

from .._oracle import InvalidInput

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
    """The values that a field may take. A column is that field's values in many rows.

    A kind defines `breach_by`, or `breach`, or both where a whole column is quicker to check.
    """

    least = most = finest = ""
    """The names of the limits on its lower bound, upper bound and decimals, for `breach`."""

    kinds: Mapping[Any, "Kind"] = {}
    """The kinds directly inside it, by name. Limits are named after these: in a field `x`, a kind
    under "y" has `max_y`, one under "_y" has `max_x_y`, and one under "" has `max_x`."""

    @abstractmethod
    def wire_type(self) -> Any:
        """Return its type as JSON data, from which its schema and its CSV columns follow.

        The bounds are left out, since a recorded case may pass them. `Meta(extra={"kind": ...})`
        tells the CSV reader how to read a cell: "money", "day", "instant", or "text" as it stands.
        """

    def breach_by(self, value: Any) -> str | None:
        """Return a limit that this value breaks."""
        return self.breach((value,))

    def breach(self, column: Sequence[Any]) -> str | None:
        """Return a limit that one of these values breaks."""
        for value in column:
            if limit := self.breach_by(value):
                return limit
        return None

    def breaches(self, value: Any, place: str = "") -> Iterator[str]:
        """Yield every broken limit, in words, with the value and its place."""
        inside: list[str] = []
        for key, kind in self.parts(value):
            within = f"{place}[{key}]" if type(key) is int else f"{place}.{key}".lstrip(".")
            inside += kind.breaches(value[key], within)
        limit = self.breach_by(value)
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
        return self.replace(most=most, least=least or most, finest=finest or most)

    def replace(self, **attributes: Any) -> Self:
        """Return a copy that has these attributes."""
        vars(changed := copy(self)).update(attributes)
        return changed

    def inner_columns(self, column: Sequence[Any]) -> Iterable[Sequence[Any]]:
        """List the column of each of its `kinds`."""
        return ()

    def parts(self, value: Any) -> Iterator[tuple[Any, "Kind"]]:
        """Yield the key and the kind of each value directly inside this one."""
        return iter(())


class Bounded(Kind):
    """A kind whose value or length lies from `low` to `high`, counted in its smallest step."""

    low: int
    high: int
    extremes = "lowest", "highest"

    def write(self, units: int) -> Any:
        """Return the value of that many steps, as it travels."""
        return units

    def units(self, bound: Any) -> int:
        """Return a value or a bound as a count of steps."""
        return int(bound)

    def last_units(self, bound: Any) -> int:
        """Return the last step that an upper bound takes in."""
        return self.units(bound)

    def outside(self, units: int) -> str | None:
        """Return the limit that this count of steps breaks."""
        return self.least if units < self.low else self.most if units > self.high else None

    def limits(self, stem: str) -> Iterator[Limit]:
        low, high = self.write(self.low), self.write(self.high)
        yield Limit(f"min_{stem}", type(low), low, f"the {self.extremes[0]} {stem}")
        yield Limit(f"max_{stem}", type(high), high, f"the {self.extremes[1]} {stem}")

    def narrowed(self, stem: str, limits: Any) -> Self:
        least, most = f"min_{stem}", f"max_{stem}"
        try:
            low, high = self.units(getattr(limits, least)), self.last_units(getattr(limits, most))
        except ValueError as error:
            raise InvalidInput(f"{least} and {most}: {error}") from None
        narrow = self.limited_by(most, least, f"{stem}_places")
        if low < self.low or high > self.high:
            raise InvalidInput(
                f"{least if low < self.low else most} is outside the oracle's own bounds, "
                "which a limit can only narrow"
            )
        return narrow.between(low, high)

    def between(self, low: int, high: int) -> Self:
        """Return a copy with these bounds. Raises InvalidInput if they leave it no value."""
        if low > high:
            raise InvalidInput(f"no value lies between {self.least} and {self.most}")
        return self.replace(low=low, high=high)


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


def json_type(wire: Any) -> Any:
    """Return the Python type of a wire type's values in JSON data, such as `str` or `dict`."""
    origin = get_origin(wire) or wire
    if origin is Annotated:
        return json_type(get_args(wire)[0])
    is_record = hasattr(wire, "__struct_config__")
    return dict if is_record else {Literal: str, tuple: list}.get(origin, origin)
