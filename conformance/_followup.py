"""What follows a search that found something: diagnose, shrink, confirm, save."""

import time
from contextlib import suppress

from lastcent.reports._results import Failure, Result

from ._confirm import Inquiry
from ._diagnosis import LEAST_CASES, Diagnostician
from ._errors import CannotRun, Interrupted
from ._failure import describe, diagnosis_of
from ._files import shown
from ._repeat import repeat_command
from ._saved import SavedCases
from ._search import Search
from ._settings import Settings
from ._subject import Lineup
from ._tally import Finding

_MOST_FAILURES = 5
_UNSTEADY = ("order-dependent", "flaky")


class FollowUp:
    def __init__(
        self, search: Search, lineup: Lineup, settings: Settings, saved: SavedCases, result: Result
    ) -> None:
        self._search, self._lineup, self._settings = search, lineup, settings
        self._saved, self._result = saved, result
        self._diagnostician = Diagnostician(search, settings.seed)

    def run(self, replaying: bool) -> None:
        search, seconds = self._search, self._settings.shrink_time
        began = time.monotonic()
        search.allow(seconds)
        findings = sorted(search.tally.findings.values(), key=lambda one: not one.fails_the_run)
        if any(one.first.given and one.first.change != "fix" for one in findings):
            with suppress(CannotRun, Interrupted):
                self._diagnostician.diagnose(began + seconds / 3)
        findings = self._one_for_each_cause(findings)
        unsteady = set()
        for index, finding in enumerate(findings):
            inquiry = Inquiry(finding, search, self._settings.timeout)
            # The first failure matters most, so each may use half of the time that is left.
            left = began + seconds - time.monotonic()
            share = left if index == len(findings) - 1 else left / 2
            sort = finding.first.symptom[:2]
            try:
                inquiry.pursue(time.monotonic() + share, thorough=sort not in unsteady)
            except Interrupted:
                inquiry.notes.append(
                    "The run was interrupted before this was shrunk and confirmed."
                )
            if inquiry.kind in _UNSTEADY:
                # Stale state spoils one field after another. Those are not separate faults.
                if sort in unsteady:
                    continue
                unsteady.add(sort)
            self._report(inquiry, replaying)

    def _one_for_each_cause(self, findings: list[Finding]) -> list[Finding]:
        """One fault often spoils several fields, and so shows under several symptoms."""
        by_cause: dict[object, Finding] = {}
        for finding in findings:
            cause = self._diagnostician.needed_for(finding.smallest) or finding.first.symptom
            kept = by_cause.setdefault((finding.first.change, cause), finding)
            if kept is not finding:
                kept.count += finding.count
        if len(by_cause) > _MOST_FAILURES:
            self._result.notes.append(f"Only the first {_MOST_FAILURES} failures are shown.")
        return list(by_cause.values())[:_MOST_FAILURES]

    def _report(self, inquiry: Inquiry, replaying: bool) -> None:
        terms, diagnostician = self._search.terms, self._diagnostician
        failure = describe(inquiry, terms)
        if any(failure.id == other.id for other in self._result.failures):
            return
        if failure.kind == "wrong-answer" and failure.change != "fix":
            if diagnostician.needed_for(inquiry.trail[-1].seen):
                failure.diagnosis = diagnosis_of(diagnostician, terms, self._settings.config)
            elif diagnostician.finished:
                failure.notes.append("No known fault or house rule gives this target's answers.")
            else:
                failure.notes.append(
                    f"No cause is named: that takes {LEAST_CASES} answers, and time to weigh them."
                )
        if failure.kind == "error":
            failure.notes.append(
                "If the target refuses such input by design, declare a limit: "
                f"`lastcent explain {terms.contract.name}` lists them."
            )
        if replaying or failure.kind == "flaky":
            count, cases = inquiry.finding.count, self._search.tally.cases
            failure.notes.append(f"{count:,} of the {cases:,} cases in the run failed in this way.")
        self._keep(failure, replaying)
        self._result.failures.append(failure)

    def _keep(self, failure: Failure, replaying: bool) -> None:
        """Save the case, and say how to see it fail again."""
        settings, terms = self._settings, self._search.terms
        if settings.save:
            try:
                failure.saved = shown(self._saved.save(failure))
            except OSError as error:
                self._result.warnings.append(
                    f"The case was not saved: {error}. Make .lastcent writable, or pass --no-save."
                )
        keys: tuple[str, ...] = ()
        if failure.saved:
            start = ["replay", failure.saved]
        elif replaying:
            start = ["replay", *settings.flags["files"], "--contract", terms.contract.name]
        else:
            start = ["check", "--contract", terms.contract.name, "--seed", str(settings.seed)]
            keys = ("cases", "time")
        address = self._lineup.addresses[0 if failure.change == "fix" else -1]
        start += [] if settings.save else ["--no-save"]
        failure.repeat = repeat_command(start, address, terms, settings, keys)
