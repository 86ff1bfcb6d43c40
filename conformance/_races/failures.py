"""Turns impossible histories into failures.

One such history is proof, so it needs no confirming. But a race shows only some of the time, so a
smaller case must be tried many times before it can be said not to fail.
"""

from contextlib import suppress
from math import ceil
from typing import Any

from lastcent.oracles._internal import KILL, MOST_TRIES, RacedOracle
from lastcent.reports import Failure
from lastcent.reports._internal import clipped
from lastcent.strategies._internal import Solved

from .._contracts.bound import BoundContract, combined, deviations_of
from .._errors import CannotRun, Interrupted
from .._search.judge import Mismatch
from .._search.tally import Findings
from .._triage.advice import diagnosis_of
from .._triage.confirm import CUT
from .._triage.describe import describe
from .._triage.reducer import Reducer, Shrink, add_step, weight
from .._triage.repeat import publish
from .._triage.triage import MOST_FAILURES, Triaged
from .._triage.weighing import Answer, Causes, Explanation, Variant
from .kills import Aim
from .tries import RaceCaller

_TINY_ROUNDS = 40
_TRIES_IN_A_ROUND = 10
_MOST_TRIES_TO_SHRINK = 100
_SAVED_TRIES = (100, 300, 1000, 3000, MOST_TRIES)
# A saved case gets so many tries that this many of them should fail. Another machine may have a
# third of the rate, and will still miss it less than once in a hundred runs.
_EXPECTED_FAILURES = 15
_RATE_TRIES = 100
_RATE_SECONDS = 1.5
_LOSES_ON_RESTART = (
    "No command was cut short here: the restart alone loses the book, or a part of it. A durable "
    "target keeps its books, and the ids that it has answered, outside its process, and does not "
    "clear them when it starts. If it is not meant to, pass --limit crashes=false."
)


def triage_races(findings: Findings, caller: RaceCaller) -> Triaged:
    """Return a failure for each cause among the findings, within `--shrink-time`."""
    bound, settings, clock = caller.bound, caller.settings, caller.clock
    deadline = clock.now() + settings.shrink_time
    found: dict[Any, tuple[Mismatch, Explanation, str]] = {}
    for bucket in findings.buckets:
        # Of the hangs, only the first was given its full time.
        samples = bucket.samples if bucket.first.given else [bucket.first]
        for seen in sorted(samples, key=lambda seen: weight(seen.solved.case)):
            cause = _cause(seen, bound)
            found.setdefault((seen.symptom, cause), (seen, cause, bucket.found_by))
    alone = {cause[0] for _, cause, _ in found.values() if len(cause) == 1}
    # A history that takes two faults to explain adds nothing to one for either fault.
    news = [new for new in found.values() if len(new[1]) < 2 or alone.isdisjoint(new[1])]
    news = sorted(news, key=lambda new: not new[1])[:MOST_FAILURES]
    failures: dict[object, Failure] = {}
    for done, (seen, cause, found_by) in enumerate(news):
        until = clock.now() + (deadline - clock.now()) / min(2, len(news) - done)
        if failure := _Pursuit(seen, cause, caller, until).failure(found_by):
            # A history with no cause may have shrunk to one whose cause is shown already.
            key = failure.diagnosis.fits[0] if failure.diagnosis else failure.id
            failures.setdefault(key, failure)
    distinct = tuple({failure.id: failure for failure in failures.values()}.values())
    unsaved = tuple(publish(distinct, caller.addresses, caller))
    return Triaged(distinct, (), unsaved, findings.failed and not distinct)


def _cause(seen: Mismatch, bound: BoundContract) -> Explanation:
    """Return the fewest known faults, or the other house rule, that allow this history.

    Where no one fault explains it all, the first step that is impossible decides.
    """
    assert isinstance(bound.oracle, RacedOracle)
    steps, history = seen.solved.case["steps"], (seen.given or {}).get("results")
    if not history or not (wrong := bound.oracle.first_impossible(seen.solved.case, history)):
        return ()
    deviations = deviations_of(bound.contract, bound.oracle)
    for size, end in ((1, len(steps)), (1, wrong[0] + 1), (2, wrong[0] + 1)):
        start = Answer({"steps": steps[:end]}, {"results": history[:end]}, wrong=True)
        for cause in combined(deviations, size):
            if Variant(cause, bound).gives(start):
                return cause
    return ()


class _Pursuit:
    """Shrinks one failure and measures how often it shows. It can be cut short at any point."""

    def __init__(
        self, seen: Mismatch, cause: Explanation, caller: RaceCaller, until: float
    ) -> None:
        self._first, self._cause, self._caller, self._until = seen, cause, caller, until
        self._bound, self._clock = caller.bound, caller.clock
        self._oracle: Any = caller.bound.oracle
        self._trail = [Shrink([_with_tries(seen.solved, None)], seen, "first found")]
        self._calls = self._failed = self._tried = 0
        self._came_again = False
        self._notes: list[str] = []

    @property
    def _smallest(self) -> Solved:
        return self._trail[-1].calls[0]

    def failure(self, found_by: str) -> Failure | None:
        """Return the failure, or None for a death that never came again."""
        try:
            self._pursue()
        except Interrupted:
            self._notes.append("The run was interrupted before this was shrunk.")
        except CannotRun as error:
            self._notes.append(f"Shrinking was cut short. {error}")
        seen = self._trail[-1].seen
        if seen.kind == "crash" and self._tried and not self._came_again:
            return None
        solved = _with_tries(self._smallest, self._tries_to_save())
        if self._tried and "tries" in solved.case:
            self._notes.append(
                f"This case failed {self._failed} of {self._tried} more tries. "
                f"A later run tries it up to {solved.case['tries']:,} times."
            )
        if self._has_kill() and self._caller.killer.suspect == Aim():
            self._notes.append(_LOSES_ON_RESTART)
        failure = describe(self._trail, self._bound, kind=seen.kind, shrink_calls=self._calls)
        failure.found_by, failure.notes = found_by, self._notes
        # Unlike `given`, this holds no secret, and is there for a malformed history too.
        answered = seen.actual if isinstance(seen.actual, list) else []
        story = self._oracle.story(solved.case, answered)
        failure.story = [[clipped(cell, 300) for cell in row] for row in story]
        failure.input, failure.working, failure.differences = solved.case, [], []
        if seen.given and not seen.holds_secret:
            failure.expected = self._oracle.closest(solved.case, {}, seen.given)["results"]
            objection = self._oracle.objection(solved.case, seen.given["results"])
            failure.message = clipped(objection, 1000)
            if cause := _cause(seen, self._bound):
                found = Causes(self._bound, cause, fitting=(cause,), cases=1)
                failure.diagnosis = diagnosis_of(found, self._caller.settings.config_file)
        return failure

    def _pursue(self) -> None:
        self._caller.deadline = self._until
        if self._first.fatal and not self._caller.restartable:
            self._notes.append("A service may not recover from this, so nothing was shrunk.")
            return
        if not self._without_a_race() and self._has_kill():
            # All the kills of the case are tried, so that the one that fails is known.
            self._fails(self._smallest, None)
        if self._is_serial() or not self._jump_to_tiny():
            self._measure()
            self._reduce()
            self._without_a_race()
        self._measure()
        if len(self._trail) > 1 and not self._first.given and not self._happens_afresh():
            del self._trail[1:]
            self._failed = self._tried = 0
        elif self._first.given and self._is_serial() and self._tried and not self._happens_afresh():
            # It needs an earlier book in the same process, so it is saved with more tries.
            self._tried += 1
        if self._is_serial() and self._oracle.always_races:
            self._notes.append("No two commands run together here, so this is no race.")

    def _fails(self, solved: Solved, tries: int | None, any_cause: bool = False) -> Mismatch | None:
        if self._clock.now() > self._until:
            return None
        self._clock.checkpoint()
        self._calls += 1
        seen = self._caller.probe([_with_tries(solved, tries)])
        if not seen or seen.symptom != self._first.symptom:
            return None
        self._came_again = True
        # A ledger may have several faults, and each should keep a case of its own.
        same = any_cause or not self._cause or _cause(seen, self._bound) == self._cause
        return seen if same else None

    def _is_serial(self) -> bool:
        """Return whether the smallest case has neither a race nor a kill."""
        return all(len(step) == 1 for step in self._smallest.case["steps"]) and not self._has_kill()

    def _has_kill(self) -> bool:
        return any(KILL in step for step in self._smallest.case["steps"])

    def _without_a_race(self) -> bool:
        """Return whether the case also fails one command at a time, and if so adopt that form."""
        steps = self._smallest.case["steps"]
        for direction in () if self._is_serial() else (1, -1):
            commands = [command for step in steps for command in step[::direction]]
            case = {"steps": [[command] for command in commands if command != KILL]}
            try:
                solved = Solved(case, *self._oracle.solve(case))
            except ValueError:  # A model may give this order no meaning.
                continue
            if seen := self._fails(solved, 1, any_cause=True):
                self._cause = ()
                if self._bound.generator.admit(case):
                    self._trail.append(Shrink([solved], seen, "run one command at a time"))
                return True
        return self._is_serial()

    def _jump_to_tiny(self) -> bool:
        """Try the few cases that hold just one conflict, and return whether one of them failed."""
        generator, halfway = self._bound.generator, (self._clock.now() + self._until) / 2
        admitted = filter(None, map(generator.admit, sorted(generator.tiny(), key=weight)))
        tiny = [solved for solved in admitted if max(map(len, solved.case["steps"])) == 2]
        kinds = {conflict.kind for conflict in self._smallest.working}
        alike = [new for new in tiny if kinds & {met.kind for met in new.working}]
        waiting, has_failed = alike * _TINY_ROUNDS, False
        while waiting and self._clock.now() <= halfway:
            if seen := self._fails(solved := waiting.pop(0), _TRIES_IN_A_ROUND):
                if solved.case != self._smallest.case:
                    add_step(self._trail, Shrink([solved], seen, "keep one conflict"))
                # Chance may have favoured a case with a step to spare.
                fewer = [new for new in alike if len(new.case["steps"]) < len(solved.case["steps"])]
                waiting, has_failed = fewer * (_TINY_ROUNDS // 4), True
        return has_failed

    def _reduce(self) -> None:
        tries = min(_MOST_TRIES_TO_SHRINK, ceil(3 * self._tried / max(1, self._failed)))

        def fails(calls: list[Solved]) -> Mismatch | None:
            races = any(len(step) > 1 for step in calls[0].case["steps"])
            return self._fails(calls[0], max(1, tries) if races else 1)

        # The rest of the time is for measuring the small case.
        until = self._until - (self._until - self._clock.now()) / 5
        self._failed = self._tried = 0
        if not Reducer(self._bound.generator, self._trail, fails, self._clock, until).run():
            self._notes.append(CUT)

    def _measure(self) -> None:
        """Count how often the smallest case fails. A rare failure is tried for longer."""
        began, calls = self._clock.now(), self._calls
        self._failed = self._tried = 0
        while self._clock.now() < self._until:
            seconds = self._clock.now() - began
            enough = self._tried >= _RATE_TRIES or seconds > _RATE_SECONDS
            if enough and (self._failed >= 3 or seconds > 4 * _RATE_SECONDS):
                break
            self._failed += bool(self._fails(self._smallest, 1, any_cause=True))
            self._tried += 1
        self._calls = calls

    def _happens_afresh(self) -> bool:
        """Return whether a fresh target, given its full time, fails on the smallest case."""
        self._caller.stop()
        self._caller.deadline = self._until + _RATE_SECONDS
        solved = _with_tries(self._smallest, self._tries_to_save())
        with suppress(CannotRun):
            seen = self._caller.probe([solved], full_timeout=True)
            if seen and seen.symptom == self._first.symptom:
                self._trail[-1] = self._trail[-1]._replace(seen=seen)
                return True
        return False

    def _tries_to_save(self) -> int | None:
        """Return enough tries to fail again, or None for a failure that owes nothing to chance."""
        aim = self._caller.killer.suspect if self._has_kill() else None
        if (aim and aim.delay_ms is None) or (self._is_serial() and self._failed == self._tried):
            return None
        needed = _EXPECTED_FAILURES * self._tried / max(1, self._failed) if self._tried else 1000
        return next((tries for tries in _SAVED_TRIES if tries >= needed), MOST_TRIES)


def _with_tries(solved: Solved, tries: int | None) -> Solved:
    case = {"steps": solved.case["steps"]}
    return solved._replace(case=case if tries is None else case | {"tries": tries})
