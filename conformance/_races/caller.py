"""The caller and the judge of a contract with state."""

from collections.abc import Callable, Sequence

from lastcent.oracles._internal import ModelOracle, RacedOracle
from lastcent.strategies._internal import Solved

from .._clock import Clock
from .._contracts.bound import BoundContract
from .._io.strict_json import BadJson, loads
from .._search.caller import TargetCaller
from .._search.judge import Judge, Mismatch
from .._settings.settings import Settings
from .._targets.target import Target
from .tries import Tries

_DOUBTED_FAILURES = 3
_RUNS_TO_TRUST = 20


class RaceCaller(TargetCaller):
    """Calls the one target, with each case as all of its tries."""

    def __init__(
        self,
        targets: Sequence[Target],
        bound: BoundContract,
        settings: Settings,
        clock: Clock,
        start_seconds: Sequence[float] = (),
    ) -> None:
        (target,), oracle = targets, bound.oracle
        assert isinstance(oracle, RacedOracle)
        judge = (ModelJudge if isinstance(oracle, ModelOracle) else Judge)(bound, target.redacted)
        self.tries = Tries(target, oracle, judge, settings, clock)
        super().__init__(self.tries, bound, settings, clock, *start_seconds)
        self._judge, self.measured = judge, self.tries.measured


class ModelJudge(Judge):
    """A model's results have no declared type, and another order may give another."""

    def __init__(self, bound: BoundContract, redacted: Callable[[str], str]) -> None:
        super().__init__(bound, redacted)
        assert isinstance(bound.oracle, ModelOracle)
        self._oracle, self._failures = bound.oracle, 0

    def _judge(self, solved: Solved, reply: bytes) -> Mismatch | None:
        try:
            history = loads(reply)
        except BadJson as error:
            return Mismatch(solved, "malformed", message=f"Cannot read the results: {error}")
        if not self._oracle.first_impossible(solved.case, history):
            return None
        self._failures += 1
        if self._failures <= _DOUBTED_FAILURES:
            self._oracle.require_determinism(solved.case, _RUNS_TO_TRUST)
        given = {"results": history}
        allowed = self.weigh(solved, given)[1]
        return Mismatch(solved, "wrong-answer", "results", history, given, allowed=allowed)
