"""Two targets behind one caller, which reports only the cases on which they differ."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from lastcent.strategies._internal import Solved

from .._clock import Clock
from .._contracts.bound import BoundContract
from .._settings.settings import Settings
from .._targets.target import Caveat, Target
from .caller import Caller, Stall, TargetCaller
from .judge import Mismatch
from .overlap import Measured
from .tally import Findings

SAME_IN_BOTH = "wrong in the same way"


def caller_for(
    targets: Sequence[Target],
    bound: BoundContract,
    settings: Settings,
    clock: Clock,
    start_seconds: Sequence[float] = (),
) -> Caller:
    """For one target, or for an old one and a new one."""
    callers = [
        TargetCaller(target, bound, settings, clock, seconds)
        for target, seconds in zip_longest(targets, start_seconds)
    ]
    return PairCaller(*callers) if len(callers) > 1 else callers[0]


class PairCaller:
    def __init__(self, old: TargetCaller, new: TargetCaller) -> None:
        self._both = old, new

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
    def caveats(self) -> list[Caveat]:
        return [caveat for caller in self._both for caveat in caller.caveats]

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
            yield _difference(old, new)

    def probe(self, calls: Sequence[Solved], full_timeout: bool = False) -> Mismatch | None:
        return _difference(*(caller.probe(calls, full_timeout) for caller in self._both))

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
    """What NEW gets wrong, if OLD was never right: such a comparison would pass on nothing."""
    differing = sum(bucket.count for bucket in findings.buckets if bucket.first.comparison)
    if differing + findings.allowed.get(SAME_IN_BOTH, 0) < findings.cases:
        return None
    wrong = (
        seen
        for _, seen in findings.evidence
        if seen and seen.comparison != "fix" and seen.response != "skipped"
    )
    return next((f"NEW is wrong too, with {seen.summary()}" for seen in wrong), None)


def _difference(old: Mismatch | None, new: Mismatch | None) -> Mismatch | None:
    """An answer that is allowed counts as right, and any answer is better than none."""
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
    return replace(new, comparison="wrong-in-both", compared=_old_too(old))


def _old_too(old: Mismatch) -> str:
    return f"That is NEW's. OLD is wrong too, with {old.summary()}"
