"""Two targets behind one caller, which reports only the cases on which they differ."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Context, Decimal
from fractions import Fraction
from functools import partial
from itertools import zip_longest
from typing import Any

from lastcent.reports._internal import as_json, clipped
from lastcent.strategies._internal import Solved

from .._clock import Clock
from .._contracts.answers import named
from .._contracts.bound import BoundContract
from .._errors import CannotRun, Interrupted, OutOfTime
from .._settings.settings import Settings
from .._targets.target import Target
from .caller import Caller, Measured, Stall, TargetCaller
from .judge import Mismatch
from .reference import Reference, is_same
from .tally import Findings

SAME_IN_BOTH = "wrong in the same way"
# Text such as "1e999999999" must not become a number that fills the memory.
_WIDE = Context(prec=200, Emax=200, Emin=-200)


def caller_for(
    targets: Sequence[Target],
    bound: BoundContract,
    settings: Settings,
    clock: Clock,
    start_seconds: Sequence[float] = (),
) -> Caller:
    """Return a caller for one target, or for an old one and a new one."""
    callers = [
        TargetCaller(target, bound, settings, clock, seconds)
        for target, seconds in zip_longest(targets, start_seconds)
    ]
    return PairCaller(callers[0], callers[1], bound) if len(callers) > 1 else callers[0]


class PairCaller:
    def __init__(self, old: TargetCaller, new: TargetCaller, bound: BoundContract) -> None:
        self._both = old, new
        self.reference = Reference() if bound.oracle.basis == "inputs" else None
        by_oracle = partial(_difference, bound=bound)
        self._difference = self.reference.difference if self.reference else by_oracle

    def why_no_reference(self, findings: Findings) -> str:
        """Return why OLD cannot say what is right, if it gives one input two answers."""
        for old in filter(None, (bucket.first.reference for bucket in findings.buckets)):
            with suppress(CannotRun, OutOfTime, Interrupted):
                again = self._both[0].probe([old.solved], full_timeout=True)
                if again and not is_same(old, again):
                    return (
                        f"OLD gave two answers for {clipped(as_json(old.solved.case), 300)}: "
                        f"{old.summary()}, and then {again.summary()}. Compare a function that "
                        "leaves out what depends on the clock, on chance or on earlier calls."
                    )
        return ""

    @property
    def restartable(self) -> bool:
        return all(caller.restartable for caller in self._both)

    @property
    def start_seconds(self) -> float:
        return sum(caller.start_seconds for caller in self._both)

    @property
    def stalls(self) -> Counter[Stall]:
        return self._both[0].stalls + self._both[1].stalls

    @property
    def calls(self) -> int:
        return sum(caller.calls for caller in self._both)

    @property
    def measured(self) -> Measured:
        return self._both[0].measured + self._both[1].measured

    @property
    def holds_replies(self) -> bool:
        return self._both[1].holds_replies

    def call(self, batch: Sequence[Solved]) -> Iterator[Mismatch | None]:
        for old, new in zip(*(caller.call(batch) for caller in self._both), strict=True):
            if old and new and new.kind == "timeout":
                # This hang is no regression, so a later one still needs its full time.
                self._both[1].forget_hang()
            yield self._difference(old, new)

    def probe(self, calls: Sequence[Solved], full_timeout: bool = False) -> Mismatch | None:
        old, new = (caller.probe(calls, full_timeout) for caller in self._both)
        return self._difference(old, new)

    def finish_by(self, deadline: float) -> None:
        for caller in self._both:
            caller.finish_by(deadline)

    def start(self) -> None:
        for caller in self._both:
            caller.start()

    def stop(self) -> None:
        for caller in self._both:
            caller.stop()


def nothing_to_lose(findings: Findings) -> str | None:
    """Return what NEW gets wrong, if OLD was never right and so no regression could show."""
    differing = sum(bucket.count for bucket in findings.buckets if bucket.first.comparison)
    if differing + findings.allowed.get(SAME_IN_BOTH, 0) < findings.cases:
        return None
    wrong = (
        seen
        for _, seen in findings.evidence
        if seen and seen.comparison != "fix" and seen.response != "skipped"
    )
    return next((f"NEW is wrong too, with {seen.summary()}" for seen in wrong), None)


def _difference(
    old: Mismatch | None, new: Mismatch | None, bound: BoundContract
) -> Mismatch | None:
    """Return how NEW differs from OLD. An allowed answer is right, and any beats none."""
    for side in (new, old):
        if side and side.response == "skipped":
            return side
    if old and old.response == "allowed-error" and new and not new.allowed:
        return replace(new, comparison="wrong-in-both", compared=_old_too(old))
    if old and old.allowed:
        old = None
    if new is None or new.allowed:
        if old is None or (new and new.response == "allowed-error"):
            return new
        return replace(old, comparison="fix", compared="That is OLD's. NEW is right.")
    if old is None:
        return replace(new, comparison="regression", compared="That is NEW's. OLD is right.")
    if old.kind == "wrong-answer" != new.kind:
        compared = f"That is NEW's. OLD at least answered, with {old.summary()}"
        return replace(new, comparison="regression", compared=compared)
    if (old.kind, old.detail, old.given) == (new.kind, new.detail, new.given):
        return replace(new, allowed=(SAME_IN_BOTH,))
    if old.kind == new.kind == "wrong-answer" and not _is_no_worse(old, new, bound):
        compared = f"That is NEW's. OLD is wrong too, but nearer, with {old.summary()}"
        return replace(new, comparison="regression", compared=compared)
    return replace(new, comparison="wrong-in-both", compared=_old_too(old))


def _is_no_worse(old: Mismatch, new: Mismatch, bound: BoundContract) -> bool:
    """Return whether NEW's wrong answer is, in every place, no further from right than OLD's."""
    if old.given is None or new.given is None:
        return False
    case, right = new.solved.case, named(bound.oracle, new.solved.answer)
    old_gaps, new_gaps = (
        {
            place: gap
            for key in bound.fields
            for place, gap in _gaps((key,), closest[key], given.get(key))
        }
        for given in (old.given, new.given)
        for closest in [bound.oracle.closest(case, right, given)]
    )
    return all(
        any(gap <= old_gaps.get(place[:depth], 0) for depth in range(1, len(place) + 1))
        for place, gap in new_gaps.items()
    )


def _gaps(place: tuple[Any, ...], right: Any, given: Any) -> Iterator[tuple[Any, Fraction | float]]:
    """Yield each wrong place with its distance, which is endless where it cannot be measured."""
    if isinstance(right, list) and isinstance(given, list) and len(right) == len(given):
        right, given = dict(enumerate(right)), dict(enumerate(given))
    if isinstance(right, dict) and isinstance(given, dict):
        for key in right.keys() | given.keys():
            yield from _gaps((*place, key), right.get(key), given.get(key))
    elif right != given:
        try:
            yield (
                place,
                abs(
                    Fraction(Decimal(right).normalize(_WIDE))
                    - Fraction(Decimal(given).normalize(_WIDE))
                ),
            )
        except (ArithmeticError, TypeError, ValueError):
            yield place, math.inf


def _old_too(old: Mismatch) -> str:
    return f"That is NEW's. OLD is wrong too, with {old.summary()}"
