"""Adds advice to a confirmed failure: its cause or else a hint, and a ceiling that ends it."""

from contextlib import suppress
from dataclasses import dataclass

from msgspec import structs

from lastcent.reports import Failure
from lastcent.reports._internal import Hint, LimitHint
from lastcent.strategies._internal import Solved

from .._clock import Clock
from .._contracts.bound import BoundContract
from .._errors import CannotRun, Interrupted
from .._search.caller import Caller
from .._search.judge import Mismatch
from .._search.tally import Findings
from .._settings.config import Config
from .advice import declaration, diagnosis_of, hint_of
from .candidates import Candidate
from .describe import broken_laws
from .diagnosis import Diagnosed, answer_in
from .limits import limit_that_ends
from .reducer import Reducer, Shrink
from .weighing import LEAST_CASES, Answer, Explanations, Nearest, explains, oracle_with

_COUNTEREXAMPLE_CALLS = 1000
_CAN_HAVE_A_LIMIT = ("wrong-answer", "malformed", "error", "crash")


@dataclass(frozen=True)
class Adviser:
    findings: Findings
    diagnosed: Diagnosed
    caller: Caller
    bound: BoundContract
    config: Config
    clock: Clock

    def advised(
        self, failure: Failure, candidate: Candidate, seen: Mismatch, deadline: float
    ) -> Failure:
        if failure.kind == "wrong-answer" and failure.change != "fix" and not seen.reference:
            soon = self.clock.now() + (deadline - self.clock.now()) / 3
            failure = self._with_cause(failure, candidate, seen, soon)
        # A limit is no advice for a policy, nor for a change between two versions.
        is_policy = failure.diagnosis and failure.diagnosis.in_force
        if failure.kind in _CAN_HAVE_A_LIMIT and not failure.change and not is_policy:
            with suppress(CannotRun, Interrupted):
                limit = self._limit(candidate, seen, deadline)
                failure = structs.replace(failure, limit_hint=limit)
        return failure

    def _with_cause(
        self, failure: Failure, candidate: Candidate, seen: Mismatch, deadline: float
    ) -> Failure:
        explanations, hint = self.diagnosed.explanations, None
        answer, explained = answer_in(self.bound, seen.solved, seen), candidate.causes.of(seen)
        if explanations.fitting and explained:
            diagnosis = diagnosis_of(explanations, self.bound, self.config, answer)
            # A policy that the contract provides for breaks no law.
            policy = oracle_with(tuple(part for part in explained if part.key), self.bound)
            still = set(broken_laws(policy or self.bound.oracle, seen, self.bound))
            laws = [law for law in failure.broken_laws if law in still]
            return structs.replace(failure, diagnosis=diagnosis, broken_laws=laws)
        if explanations.fitting and seen.given:
            # Shrinking has met an answer that the cause does not give, so it is only a hint.
            nearest = Nearest(explanations.best, (answer,))
            cases, wrong = explanations.cases + 1, explanations.wrong + 1
            hint = hint_of(Explanations((), nearest, cases, wrong), self.bound)
        elif explanations.nearest and explained:
            hint = self._hint(explanations.nearest, deadline)
        if explanations.finished:
            note = "No known fault or house rule gives all of this target's answers."
        elif explanations.cases < LEAST_CASES:
            note = f"Naming a cause takes {LEAST_CASES} answers. Raise --shrink-time to get them."
        else:
            note = "Time ran out before every cause was tried. Raise --shrink-time."
        return structs.replace(failure, hint=hint, notes=[*failure.notes, note])

    def _hint(self, nearest: Nearest, deadline: float) -> Hint | None:
        missed = self._shrunk_miss(nearest, deadline) if nearest.misses else None
        hint = hint_of(self.diagnosed.explanations, self.bound, missed)
        if hint and any(seen and seen.holds_secret for _, seen in self.diagnosed.evidence):
            return structs.replace(hint, unexplained=None)
        return hint

    def _shrunk_miss(self, nearest: Nearest, deadline: float) -> Answer:
        """Return a small case on which the target's answer, right or wrong, is not the hint's."""
        bound, missed = self.bound, nearest.misses[0]
        hinted = oracle_with(nearest.explanation, bound)

        def differs(calls: list[Solved]) -> Mismatch | None:
            nonlocal missed
            (solved,), seen = calls, self.caller.probe(calls)
            answer = answer_in(bound, solved, None if seen and seen.comparison == "fix" else seen)
            if (seen and not seen.given) or answer.wrong != missed.wrong:
                return None
            if (seen and seen.holds_secret) or explains(hinted, bound, answer):
                return None
            missed = answer
            return Mismatch(solved, "wrong-answer")

        if start := bound.generator.admit(missed.case):
            trail = [Shrink([start], Mismatch(start, "wrong-answer"), "first found")]
            with suppress(CannotRun, Interrupted):
                Reducer(
                    bound.generator, trail, differs, self.clock, deadline, _COUNTEREXAMPLE_CALLS
                ).run()
        return missed

    def _limit(self, candidate: Candidate, seen: Mismatch, deadline: float) -> LimitHint | None:
        findings = self.findings
        samples = (sample for bucket in findings.buckets for sample in bucket.samples)
        asked = (other for _, other in self.diagnosed.evidence if other)
        same = [seen, *filter(candidate.covers, [*samples, *asked][:500])]
        limit = limit_that_ends(
            failing=[mismatch.solved for mismatch in same],
            failure_rate=max(candidate.bucket.count, 1) / max(findings.cases, 1),
            is_the_failure=candidate.covers,
            caller=self.caller,
            bound=self.bound,
            clock=self.clock,
            deadline=deadline,
        )
        if not limit:
            return None
        lines, flags = declaration("limits", {limit.key: limit.value}, self.bound, self.config)
        return LimitHint(
            key=limit.key, value=limit.value, cases=limit.cases, config=lines, flags=flags
        )
