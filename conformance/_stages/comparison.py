"""The stages of a comparison, and the reasons why one could show nothing."""

import filecmp
import os
import re
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from lastcent.reports._internal import as_json, clipped

from .._errors import CannotRun, Interrupted, OutOfTime
from .._io.files import shown
from .._search.caller import Caller
from .._search.judge import BOTH_RAISED, SAME_IN_BOTH, is_same
from .._search.tally import Findings, GoalsMet
from .._settings.address import Address
from .._targets.target import Target
from .._triage.triage import Triaged
from .._watch.coverage import Changes
from .stages import Stages

_LOOPBACK = re.compile(r"//(127\.0\.0\.1|localhost)\b", re.IGNORECASE)


class ComparisonStages(Stages):
    @cached_property
    def _changes(self) -> Changes:
        return Changes(*(side.loaded.all_files for side in self.watch.targets))

    def require_meant(self, findings: Findings) -> None:
        super().require_meant(findings)
        # The calls may have imported more than the sides had at their start.
        require_different_code(*self.watch.targets)
        for old in filter(None, (bucket.first.reference for bucket in findings.buckets)):
            again = None
            with suppress(CannotRun, OutOfTime, Interrupted):
                again = self.caller.sides[0].probe([old.solved], full_timeout=True)
            if again and not is_same(old, again):
                raise CannotRun(
                    f"OLD gave two answers for {clipped(as_json(old.solved.case), 300)}: "
                    f"{old.summary()}, and then {again.summary()}. Compare a function that "
                    "leaves out what depends on the clock, on chance or on earlier calls."
                )

    def triage(self, findings: Findings, caller: Caller) -> Triaged:
        triaged = super().triage(findings, caller)
        for failure in triaged.failures if self.watch.is_on else ():
            calls = map(self.bound.generator.admit, [*failure.earlier_inputs, failure.input])
            with suppress(CannotRun, OutOfTime, Interrupted):
                ran = self.watch.lines_run(self.caller, list(filter(None, calls)))
                self._changes.point_out(failure, ran)
        return triaged

    def goals(self, findings: Findings) -> GoalsMet:
        not_run = self._changes.not_run(findings.statements)
        goals = replace(super().goals(findings), changed_not_run=not_run)
        if self.bound.oracle.basis == "inputs":
            return replace(goals, hidden=(), doubt=self._nothing_to_compare(findings))
        return replace(goals, doubt=_nothing_to_lose(findings))

    def _nothing_to_compare(self, findings: Findings) -> str:
        """Return a reason if two versions agree only by raising, or on one answer."""
        advice = "Narrow the inputs with --limit, or say what they are with @inputs."
        if 2 * (raised := findings.allowed[BOTH_RAISED]) > findings.cases:
            last = [seen.summary() for _, seen in findings.evidence if seen][-1:]
            share = f"{raised:,} of {findings.cases:,} cases"
            return f"OLD and NEW both raised on {share}, as with {''.join(last)}. {advice}"
        one_answer = "OLD and NEW gave one answer to every case, so no difference could show."
        return f"{one_answer} {advice}" if len(self.caller.answers) == 1 else ""


def _nothing_to_lose(findings: Findings) -> str:
    """Return a reason if OLD was never right, and NEW was wrong too."""
    differing = sum(bucket.count for bucket in findings.buckets) + findings.allowed[SAME_IN_BOTH]
    for _, seen in findings.evidence if differing >= findings.cases else ():
        if seen and seen.comparison != "fix" and seen.response != "skipped":
            reason = "OLD was right on no case, so no regression could show."
            return f"{reason} NEW is wrong too, with {seen.summary()}"
    return ""


def require_different_addresses(old: Address, new: Address) -> None:
    """Refuse two commands or URLs that are one, however they are spelt."""
    first, second = (
        [os.path.normpath(word) for word in _LOOPBACK.sub("//localhost", side.text or "").split()]
        for side in (old, new)
    )
    is_same_place = old.kind == "url" or (old.kind == "exec" and old.folder == new.folder)
    if old.kind == new.kind and first == second and is_same_place:
        raise CannotRun(
            f"OLD and NEW are both {old.label}, so no difference could show. Name each version."
        )


def require_different_code(*sides: Target) -> None:
    """Refuse two modules that run the same files, or one that runs a file of the other's."""
    if not all(side.loaded.files for side in sides):
        return
    old, new = ([Path(file).resolve() for file in side.loaded.all_files] for side in sides)
    if sides[0].loaded.identity == sides[1].loaded.identity:
        raise CannotRun(
            f"OLD and NEW loaded the very same code ({shown(old[0])}), "
            "so no difference could show. Name each version's own files, or give each its "
            "interpreter with --old-python and --new-python."
        )
    # The checkouts are the two folders below which the named files have the same path.
    tops = old[0], new[0]
    while tops[0] != tops[1] and tops[0].name == tops[1].name:
        tops = tops[0].parent, tops[1].parent
    for path in sorted(set(old) & set(new)):
        for side, files, (own, other) in (("OLD", old, tops), ("NEW", new, tops[::-1])):
            copy = own / path.relative_to(other) if path.is_relative_to(other) else path
            if copy not in files and copy.is_file() and not filecmp.cmp(path, copy, shallow=False):
                raise CannotRun(
                    f"{side} loaded {shown(path)}, from the other side's checkout, and not its own "
                    f"{shown(copy)}, so no difference there could show. Take that folder out of "
                    "PYTHONPATH, and have the adapter find it from its own `__file__`."
                )
