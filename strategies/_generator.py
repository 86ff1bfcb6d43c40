"""What every generator of cases offers, whatever its contract."""

# mypy: implicit-reexport

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from fractions import Fraction
from typing import Annotated, Any, Generic, NamedTuple, Self, TypeVar

from msgspec import Meta, defstruct

from lastcent.oracles import InvalidInput, Oracle, Record
from lastcent.oracles._internal import Case, Draw, Hints, Knob, SomeOf, about, convert, kinds

Family = Callable[[Draw], Case]

# Counts are bounded, so that no setting can ask for a case that would fill the memory.
Count = Annotated[int, Meta(ge=0, le=100_000)]
PositiveCount = Annotated[int, Meta(ge=1, le=100_000)]
Places = Annotated[int, Meta(ge=0, le=15)]


class Limits(Record, frozen=True):
    """The base of every contract's limits."""

    fields: Annotated[SomeOf[str] | None, about("the answer's fields to compare")] = None


class Solved(NamedTuple):
    case: Case
    answer: Any
    working: Any


class Met(tuple[str, ...]):
    """The situations that a case meets. It stands in for a working, which may not be picklable."""


class NothingToGenerate(ValueError):
    """The limits and rules contradict each other, or leave too little to find."""


OracleT = TypeVar("OracleT", bound=Oracle[Any])
LimitsT = TypeVar("LimitsT", bound=Limits)


class Generator(ABC, Generic[OracleT, LimitsT]):
    """The cases of one contract, under one set of rules and limits."""

    limits_type: type[LimitsT]
    hints = Hints()

    derives_situations = False
    """If so, some of them may be out of reach even under the default rules and limits."""

    def __init__(self, oracle: OracleT, limits: LimitsT) -> None:
        self.oracle = oracle
        self.limits = limits

    @classmethod
    def with_limits(cls, limits: Iterable[tuple[str, Any, Any, str]]) -> type[Self]:
        """Return a subclass that has these limits: each a name, a type, a default and a text."""
        fields = [(name, Annotated[kind, about(text)], value) for name, kind, value, text in limits]
        limits_type = defstruct("OwnLimits", fields, bases=(Limits,), frozen=True)
        return type(cls.__name__, (cls,), {"limits_type": limits_type})

    @abstractmethod
    def families(self) -> Mapping[Family, int]:
        """Return ways to build a case, simplest first, each with its turns in a round."""

    @abstractmethod
    def breach(self, case: Case, working: Any) -> str | None:
        """Return the name of a limit that a valid case breaks, if there is one."""

    @abstractmethod
    def situations(self) -> Iterable[str]:
        """List what a run must meet before it may pass."""

    @abstractmethod
    def met(self, case: Case, working: Any) -> Iterable[str]:
        """List the situations that this case meets, each once."""

    def breaches(self, case: Case) -> list[str]:
        """List why a recorded case is outside the limits. Raises InvalidInput."""
        if not (limit := self.too_large(case)):
            self.oracle.validate(case)
            limit = self.breach(case, self.oracle.solve(case)[1])
        return [f"it is outside {limit}"] if limit else []

    def too_large(self, case: Case) -> str | None:
        """Return a limit that a case is seen to break unsolved, as one too costly to solve is."""
        return None

    def joint_breach(self, case: Case, working: Any) -> str | None:
        """Return a limit that a case breaks though it is not too large."""
        return self.breach(case, working)

    def tiny(self) -> Iterable[Case]:
        """List every tiny case, a few thousand at most. Those outside the limits are dropped."""
        return ()

    def rare(self) -> Iterable[Case]:
        """List cases that the sweep must send, since it might not come upon their like."""
        return ()

    def repair(self, case: Case) -> Case:
        """Restore what depends on other fields, after the case was changed as plain data."""
        return case

    def simpler(self, case: Case) -> Iterable[Case]:
        """List simplifications that take knowledge of the contract, for the reducer."""
        return ()

    def with_hints(self, numbers: Iterable[Fraction | int], texts: Iterable[str] = ()) -> Self:
        """Return a generator that also tries the numbers and texts of a target's source."""
        hinted = copy(self)
        hinted.hints = Hints((*self.hints.numbers, *numbers), (*self.hints.texts, *texts))
        return hinted

    def fit(self, draw: Draw, case: Case) -> Solved | None:
        """Admit a case that a family built, or one near it that is inside the limits."""
        return self.admit(case)

    def harder(self, draw: Draw, solved: Solved) -> Iterable[Solved]:
        """List harder cases that are made from this one."""
        return ()

    def hardest(self, draw: Draw, solved: Solved) -> Solved:
        """Return one hard case made from this one, for a run that will try only a few."""
        return solved

    def near(self, draw: Draw, case: Case, donor: Case) -> Solved | None:
        """Return a near copy, which exposes a cache whose key leaves something out."""
        return self.admit_changed(near_copy(draw, case, donor))

    def is_worth_mutants(self, solved: Solved) -> bool:
        """Return whether to try known faults on a case, which costs as much again for each."""
        return True

    def knobs(self, draw: Draw, case: Case) -> list[Knob]:
        """List the parts of a case that can be set. Of a long list, only a few rows are listed."""
        return []

    def changed(self, case: Case, path: kinds.Path, value: Any) -> Solved | None:
        """Return the case with a value put at a path, or None if it is then outside the limits."""
        return self.admit_changed(kinds.replaced(case, path, value))

    def admit(self, case: Case) -> Solved | None:
        """Solve a case if it is valid and inside the limits. Every case passes this gate."""
        # The bounds come first, since a vendor's oracle need not cope with anything outside them.
        if self.too_large(case):
            return None
        try:
            self.oracle.validate(case)
        except InvalidInput:
            return None
        solved = self.solved(case)
        return None if self.joint_breach(case, solved.working) else solved

    def solved(self, case: Case) -> Solved:
        """Solve a case that is known to be valid."""
        return Solved(case, *self.oracle.solve(case))

    def with_working(self, solved: Solved) -> Solved:
        """Return the case with its working, solving it again if it came from another process."""
        return self.solved(solved.case) if type(solved.working) is Met else solved

    def admit_changed(self, case: Case) -> Solved | None:
        """Repair and admit a case that was changed as plain data, and may have lost its shape."""
        try:
            convert(case, self.oracle.input_type)
            return self.admit(self.repair(case))
        except InvalidInput:
            return None


AnyGenerator = Generator[Any, Any]


def require_order(limits: Limits, least: str, most: str) -> None:
    """Refuse a lower limit that is above its upper one."""
    low, high = getattr(limits, least), getattr(limits, most)
    if low > high:
        raise NothingToGenerate(f"{least}={low} is above {most}={high}")


def near_copy(draw: Draw, value: Any, donor: Any) -> Any:
    """Return `value` with one thing changed. New parts come from `donor`, another case."""
    kind = type(value)
    if kind is int:
        if type(donor) is int and draw.chance(35):
            return donor
        return draw.choice((value + 1, value - 1, value + 1, value * 2, value // 2, -value))
    if kind is dict and value:
        keys = list(value)
        key = draw.choice(keys)
        other = donor if type(donor) is dict else {}
        if draw.chance(15) and (shifted := _digit_moved(value, keys.index(key))):
            return shifted
        twin = draw.choice(keys)
        if twin != key and type(value[twin]) is type(value[key]) and draw.chance(25):
            return {**value, key: value[twin], twin: value[key]}
        if other and other.keys() != value.keys() and draw.chance(30):
            # Keys that differ between cases are names, and so are data too.
            name = draw.choice(list(other))
            return {(name if old == key else old): value[old] for old in keys}
        return {**value, key: near_copy(draw, value[key], other.get(key))}
    if kind is list and value:
        return _near_list(draw, value, donor if type(donor) is list else [])
    if kind is str and value[:1] in ("+", "-") and draw.chance(50):
        return ("+" if value[0] == "-" else "-") + value[1:] if draw.chance(70) else value[1:]
    return value if donor is None else donor


def _digit_moved(record: dict[str, Any], index: int) -> dict[str, Any] | None:
    """Turn 12 and 345 into 1 and 2345, which a cache key that joins them cannot tell apart."""
    pair = list(record.items())[index : index + 2]
    if len(pair) < 2 or not all(type(number) is int and number >= 0 for _, number in pair):
        return None
    (first, left), (second, right) = pair
    return {**record, first: left // 10, second: int(f"{left % 10}{right}")}


def _near_list(draw: Draw, items: list[Any], donor: list[Any]) -> list[Any]:
    copy = list(items)
    index = len(items) - 1 if draw.chance(30) else draw.integer(0, len(items) - 1)
    # A pair, or a mix of types, is a record: each place has its own meaning.
    is_record = len(items) == 2 and type(items[0]) is str
    change = 5 if is_record else draw.integer(0, 8)
    if change == 0:
        copy.reverse()
    elif change == 1:
        copy[0], copy[index] = copy[index], copy[0]
    elif change == 2:
        copy.append(items[index])
        if draw.chance(40):
            copy[index] = near_copy(draw, items[index], None)
    elif change == 3:
        del copy[index]
    elif change == 4 and index and type(items[0]) is type(items[index]) is int:
        # The same count and the same sum.
        moved = draw.choice((1, items[0] // 2))
        copy[0], copy[index] = items[0] - moved, items[index] + moved
    elif change == 4 and type(items[0]) is list and len(items[0]) == len(items[index]) > 1:
        # The same values in each column, paired otherwise.
        first, other = items[0], items[index]
        copy[0], copy[index] = [*first[:-1], other[-1]], [*other[:-1], first[-1]]
    else:
        copy[index] = near_copy(draw, items[index], donor[index % len(donor)] if donor else None)
    return copy
