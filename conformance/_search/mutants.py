"""What a pass must rule out: each known fault, and each other short-listed value of a rule."""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from lastcent.oracles import Oracle
from lastcent.strategies import Generator
from lastcent.strategies._internal import Solved

from .._contracts.answers import named
from .._contracts.bound import BoundContract
from .._contracts.variants import Deviation, deviations_of, variant
from .judge import Judge


@dataclass(frozen=True, eq=False)
class Mutant:
    """The oracle made wrong in one way, which the target might be too."""

    deviation: Deviation
    oracle: Oracle[Any]
    judge: Judge
    generator: Generator[Any, Any]

    def exposed_by(self, solved: Solved) -> Hashable | None:
        """Return how it would fail on this case, or None if the check would accept its answer."""
        if not self.generator.is_worth_mutants(solved):
            return None
        try:
            answer = self.oracle.answer(solved.case)
            if answer == solved.answer:
                return None
            given = named(self.oracle, answer)
            field, allowed = self.judge.weigh(solved, given)
            if field is None or allowed:
                return None
            if self.deviation.key:
                self.oracle.validate(solved.case)
            return field, _direction(named(self.oracle, solved.answer)[field], given[field])
        except Exception:
            # A variant is wrong on purpose, and may break in any way. That proves nothing.
            return None


def mutants_of(bound: BoundContract) -> list[Mutant]:
    return list(_mutants(bound))


def _mutants(bound: BoundContract) -> Iterator[Mutant]:
    judge = Judge(bound)
    for deviation in deviations_of(bound.contract, bound.oracle):
        if deviation in bound.allowed:
            continue
        # A fault that is allowed may hide another, so each is also tried beside those.
        for beside in ((), bound.allowed) if bound.allowed else ((),):
            # Not every value of a rule goes with the other rules in force.
            with suppress(Exception):
                yield Mutant(
                    deviation, variant(bound.oracle, (*beside, deviation)), judge, bound.generator
                )


def _direction(right: Any, given: Any) -> bool | None:
    """Return whether the wrong value is the greater, where the two can be ordered."""
    try:
        return bool(given > right)
    except TypeError:
        return None
