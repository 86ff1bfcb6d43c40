"""Naming the cause: the fewest changes to the oracle that give every answer the target gave."""

import time
from collections.abc import Iterable, Iterator
from itertools import islice, product

from lastcent.strategies._generator import Solved
from lastcent.strategies._sweep import Sweep

from ._answers import answer_of, first_wrong, gives, named
from ._errors import checkpoint
from ._judge import Observation
from ._search import Search
from ._tally import Evidence
from ._variants import Change, changes_of, combined, variant

Changes = tuple[Change, ...]

LEAST_CASES = 200
_MORE_CASES = 2000
_TELLING_SEARCH = 5000
_MOST_FAULTS = {1: 1, 2: 2, 3: 1}
"""How many of an explanation's changes may be faults, by its number of changes."""


class Diagnostician:
    def __init__(self, search: Search, seed: int) -> None:
        self._terms, self._examiner = search.terms, search.examiner
        self._fresh = Sweep(search.terms.generator, seed + 1).cases()
        self._evidence: list[Evidence] = []
        samples = [seen for one in search.tally.findings.values() for seen in one.samples]
        # Wrong answers go first, since they rule out most variants at once.
        self._record((seen.solved, seen) for seen in samples)
        self._record(one for one in search.evidence if not any(one[1] is seen for seen in samples))
        self.fitting: list[Changes] = []
        self.finished = False

    @property
    def cases(self) -> int:
        return len(self._evidence)

    def diagnose(self, deadline: float) -> None:
        self._ask(self._fresh, LEAST_CASES, deadline)
        if self.cases < LEAST_CASES:
            return
        soon = time.monotonic() + min(2.0, (deadline - time.monotonic()) / 2)
        self._ask(islice(self._fresh, _MORE_CASES), self.cases + _MORE_CASES, soon)
        for rivals in self._by_size():
            fitting = list(filter(self._fits, rivals))
            if len(fitting) > 1:
                self._ask(self._telling(fitting), self.cases + 20, deadline)
                fitting = list(filter(self._fits, fitting))
            if fitting:
                self.fitting = fitting
                break
            if time.monotonic() > deadline + 1:
                return
        self.finished = True

    def needed_for(self, seen: Observation) -> Changes | None:
        """The fewest of the diagnosed changes that give this one answer."""
        changes = self.fitting[0] if self.fitting and seen.given else ()
        subsets = (some for size in range(len(changes)) for some in combined(changes, size + 1))
        return next((some for some in subsets if self._fits(some, [(seen.solved, seen)])), None)

    def _record(self, outcomes: Iterable[Evidence]) -> None:
        for solved, seen in outcomes:
            if seen is None or seen.change == "fix":
                self._evidence.append((solved, None))
            elif seen.given:
                self._evidence.append((solved, seen))

    def _ask(self, cases: Iterator[Solved], enough: int, deadline: float) -> None:
        size, deaths = 1, 0
        while self.cases < enough and time.monotonic() < deadline and deaths < 3:
            batch = list(islice(cases, size))
            if not batch:
                return
            checkpoint()
            began, before = time.monotonic(), self.cases
            for solved, seen in zip(batch, self._examiner.examine(batch), strict=True):
                self._record([(solved, seen)])
                deaths += bool(seen and seen.fatal)
                if deaths >= 3:
                    return
            deaths += size == 64 and self.cases == before
            size = min(64, size * 2) if time.monotonic() - began < 0.1 else 1

    def _by_size(self) -> Iterator[list[Changes]]:
        """Any number of rules, but few faults: with more of those, something would always fit."""
        changes = changes_of(self._terms.contract, self._terms.oracle)
        rules = [change for change in changes if not change.fault]
        faults = [change for change in changes if change.fault]
        for size in range(1, max(3, len(self._terms.oracle.alternatives)) + 1):
            yield [
                (*some_rules, *some_faults)
                for count in range(_MOST_FAULTS.get(size, 0) + 1)
                for some_rules, some_faults in product(
                    combined(rules, size - count), combined(faults, count)
                )
            ]

    def _fits(self, changes: Changes, evidence: list[Evidence] | None = None) -> bool:
        oracle, fields = self._terms.oracle, self._terms.fields
        other = variant(oracle, changes)
        for (case, answer, _), seen in evidence or self._evidence:
            right = named(oracle, answer)
            if gives(other, fields, case, seen.given if seen and seen.given else right):
                continue
            # Where several answers are right, the target's own was not kept. Any of them will do.
            mine = answer_of(other, case)
            if seen or mine is None or first_wrong(oracle, fields, case, right, mine):
                return False
        return True

    def _telling(self, rivals: list[Changes]) -> Iterator[Solved]:
        """Cases on which the rivals disagree."""
        first, *others = (variant(self._terms.oracle, changes) for changes in rivals)
        for solved in islice(self._fresh, _TELLING_SEARCH):
            answer = answer_of(first, solved.case)
            if any(answer_of(other, solved.case) != answer for other in others):
                yield solved
