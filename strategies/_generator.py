"""What every generator of cases offers, whatever its contract."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from fractions import Fraction
from typing import Annotated, Any, Generic, NamedTuple, Self, TypeAlias, TypeVar

from msgspec import Meta

from lastcent.oracles import InvalidInput, Oracle, Record
from lastcent.oracles._internal import Case, about, convert, kinds

from ._copies import near_copy
from ._draw import NO_HINTS, Draw, Hints
from ._sources.base import Knob, Path, replaced

Family = Callable[[Draw], Case]

T = TypeVar("T")
SomeOf: TypeAlias = kinds.SomeOf[T]

# Counts are bounded, so that no setting can ask for a case that would fill the memory.
Count = Annotated[int, Meta(ge=0, le=100_000)]
PositiveCount = Annotated[int, Meta(ge=1, le=100_000)]


class Limits(Record, frozen=True):
    """The base of every contract's limits."""

    fields: Annotated[SomeOf[str] | None, about("the answer's fields to compare")] = None


class Solved(NamedTuple):
    case: Case
    answer: Any
    working: Any


class NothingToGenerate(ValueError):
    """The limits and rules contradict each other, or leave too little to find."""


OracleT = TypeVar("OracleT", bound=Oracle[Any])
LimitsT = TypeVar("LimitsT", bound=Limits)


class Generator(ABC, Generic[OracleT, LimitsT]):
    """The cases of one contract, under one set of rules and limits."""

    limits_type: type[LimitsT]
    hints = NO_HINTS

    derives_situations = False
    """If so, some of them may be out of reach even under the default rules and limits."""

    def __init__(self, oracle: OracleT, limits: LimitsT) -> None:
        self.oracle = oracle
        self.limits = limits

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

    def changed(self, case: Case, path: Path, value: Any) -> Solved | None:
        """Return the case with a value put at a path, or None if it is then outside the limits."""
        return self.admit_changed(replaced(case, path, value))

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

    def admit_changed(self, case: Case) -> Solved | None:
        """Repair and admit a case that was changed as plain data, and may have lost its shape."""
        try:
            convert(case, self.oracle.input_type)
            return self.admit(self.repair(case))
        except InvalidInput:
            return None


def require_order(limits: Limits, least: str, most: str) -> None:
    """Refuse a lower limit that is above its upper one."""
    low, high = getattr(limits, least), getattr(limits, most)
    if low > high:
        raise NothingToGenerate(f"{least}={low} is above {most}={high}")
