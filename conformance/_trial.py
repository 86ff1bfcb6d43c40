"""One subject against one contract: from the saved cases to the verdict."""

import math
import time
from collections.abc import Callable
from itertools import repeat
from pathlib import Path

from lastcent.reports._results import Result
from lastcent.reports._text import counted
from lastcent.strategies._generator import NothingToGenerate
from lastcent.strategies._sweep import Sweep

from . import _jobs
from ._errors import STOP, CannotRun, Interrupted
from ._followup import FollowUp
from ._pair import SAME_IN_BOTH, nothing_to_lose
from ._replay import Replay, unspool
from ._saved import SavedCases
from ._search import Search
from ._settings import SECTIONS, Settings
from ._subject import Subject
from ._terms import Terms, nothing_to_generate

_HYPOTHESIS_EXAMPLES = 100
_HYPOTHESIS_SHARE = 0.05
# A smaller share would go on importing it.
_HYPOTHESIS_LOAD_SECONDS = 0.25


class Trial:
    def __init__(
        self, subject: Subject, terms: Terms, settings: Settings, tell: Callable[[str, int], None]
    ) -> None:
        self._subject, self._terms, self._settings, self._tell = subject, terms, settings, tell
        self._saved = SavedCases(settings.config.folder, terms.contract)
        self._sweep = Sweep(terms.generator, settings.seed)
        self._result = Result(
            target=subject.lineup.label,
            contract=terms.contract.name,
            verdict="error",
            rules=terms.values("rules"),
            limits=terms.values("limits"),
            declared=[key for section in SECTIONS for key in terms.declared(section)],
            unchecked_fields=[one for one in terms.oracle.fields if one not in terms.fields],
        )

    def run(self, recorded: Path | None) -> Result:
        """Search, or replay the recorded cases if there are any."""
        result, examiner = self._result, self._subject.examiner(self._terms)
        seconds = None if recorded else self._settings.time
        search = Search(examiner, self._terms, lambda: self._tell("checking", search.tally.cases))
        began = time.monotonic()
        try:
            try:
                self._tell("starting", 0)
                examiner.start()
                began = time.monotonic()
                search.allow(seconds or math.inf)
                if recorded:
                    Replay(search, result, "recorded cases").run(unspool(recorded))
                else:
                    self._search(search)
            except NothingToGenerate as error:
                result.reason = str(nothing_to_generate(self._terms.contract, error))
            except CannotRun as error:
                result.reason = str(error)
            except Interrupted:
                pass
            self._tell("shrinking", search.tally.cases)
            follow_up = FollowUp(search, self._subject.lineup, self._settings, self._saved, result)
            follow_up.run(replaying=recorded is not None)
        finally:
            self._subject.stop()
        result.seconds = round(time.monotonic() - began, 3)
        self._conclude(search, replaying=recorded is not None)
        return result

    def _search(self, search: Search) -> None:
        settings = self._settings
        # With no time to follow failures up, there is no use in collecting more of them.
        search.further_seconds = min(search.further_seconds, settings.shrink_time)
        Replay(search, self._result, "saved cases").run(self._saved.load())
        self._vectors(search)
        examples = min(_HYPOTHESIS_EXAMPLES, (settings.cases or 10**9) // 10)
        before = search.tally.cases
        seconds = (settings.time or math.inf) * _HYPOTHESIS_SHARE
        if examples >= 10 and seconds >= _HYPOTHESIS_LOAD_SECONDS and not search.is_over():
            from ._explore import explore

            explore(search, settings.seed, examples, seconds)
        total = settings.cases and settings.cases - (search.tally.cases - before)
        if not search.is_over():
            _jobs.sweep(search, self._sweep, total, self._subject.lineup, settings)

    def _vectors(self, search: Search) -> None:
        """A vector applies if it is inside the limits and its answer holds under these rules."""
        vectors = self._terms.contract.vectors
        admitted = [(self._terms.generator.admit(one["input"]), one["expected"]) for one in vectors]
        apply = [solved for solved, expected in admitted if solved and solved.answer == expected]
        if len(apply) < len(vectors):
            self._result.left_out["vectors that do not apply"] = len(vectors) - len(apply)
        search.run("vectors", zip(apply, repeat("a vector")))

    def _conclude(self, search: Search, replaying: bool) -> None:
        result, tally = self._result, search.tally
        result.cases, result.sources = tally.cases, dict(+tally.sources)
        result.warnings += self._saved.damaged
        result.allowed = {change.label: 0 for change in self._terms.allowed} | dict(tally.allowed)
        if shared := result.allowed.pop(SAME_IN_BOTH, 0):
            result.notes.append(f"On {counted(shared, 'case')}, both are {SAME_IN_BOTH}.")
        if tally.stalls:
            result.warnings.append(
                f"{counted(tally.stalls, 'call')} timed out or lost the connection, and then "
                "answered when tried alone. If the machine is busy, raise --timeout."
            )
        if not search.examiner.restartable:
            result.notes.append("A service cannot be restarted: every case met the same one.")
        unmet = [] if replaying else self._count_situations(search)
        if any(finding.fails_the_run for finding in tally.findings.values()):
            result.verdict = "fail"
        elif result.reason:
            result.verdict = "error"
        elif STOP.is_set():
            result.verdict, result.reason = "inconclusive", "The run was interrupted."
        elif self._saved.damaged:
            result.reason = "Not every saved case could be read. Mend or remove those named below."
        elif replaying and not tally.cases:
            result.reason = "Every case was skipped. Widen the limits, or declare the files' rules."
        elif lost := nothing_to_lose(search):
            result.verdict = "inconclusive"
            result.reason = f"OLD was right on no case, so no regression could show. {lost}"
        elif unmet or not tally.cases:
            result.verdict = "inconclusive"
            result.reason = (
                f"No failure, but the budget ended before {counted(len(unmet), 'situation')} had "
                "been met. Raise --cases or --time."
            )
        else:
            result.verdict = "pass"
        if result.verdict == "pass" and not replaying:
            result.warnings += [
                f"The allowance {name} was not needed. Remove it, so that the fault cannot return."
                for name, count in result.allowed.items()
                if not count
            ]

    def _count_situations(self, search: Search) -> list[str]:
        """Declared terms may rule a situation out. The default ones never do."""
        counts = {
            name: search.tally.situations[name] for name in self._terms.generator.situations()
        }
        result = self._result
        if 0 in counts.values() and result.declared and not result.reason:
            result.out_of_reach = [
                name for name, n in counts.items() if not n and name not in self._sweep.witnesses
            ]
        result.situations = {k: n for k, n in counts.items() if k not in result.out_of_reach}
        return [name for name, count in result.situations.items() if not count]
