"""Putting recorded cases to a target, under the terms of this run."""

import pickle
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from lastcent.oracles import InvalidInput
from lastcent.reports._results import Result
from lastcent.reports._text import as_json, clipped
from lastcent.strategies._generator import Solved

from ._answers import Malformed, conformed, first_wrong, named
from ._case_files import Recorded, read_cases
from ._contract import Contract
from ._errors import CannotRun
from ._search import Search
from ._terms import Terms

_MOST_NAMED = 5


def spool(paths: Iterable[Path], presumed: Contract | None, folder: Path) -> dict[str, Path]:
    """Sort the cases into a file for each contract, so that a slip is refused before the run."""
    spools: dict[str, Path] = {}
    cases = (one for path in paths for one in read_cases(path, presumed))
    for contract, run in groupby(cases, key=lambda one: one.contract):
        with spools.setdefault(contract, folder / str(len(spools))).open("ab") as file:
            for one in run:
                pickle.dump(tuple(one), file)
    return spools


def unspool(path: Path) -> Iterator[Recorded]:
    with path.open("rb") as file:
        while file.peek(1):
            yield Recorded(*pickle.load(file))


class Replay:
    """Counts what it leaves out, and what a file itself gets wrong, into the result."""

    def __init__(self, search: Search, result: Result, source: str) -> None:
        self._search, self._result, self._source = search, result, source
        self._terms: Terms = search.terms
        self._skipped = self._disputed = 0

    def run(self, cases: Iterable[Recorded]) -> None:
        try:
            for needs_history, run in groupby(cases, key=lambda one: len(one.calls) > 1):
                for batch in ([one] for one in run) if needs_history else [run]:
                    if needs_history and self._search.tally.cases:
                        self._search.examiner.stop()
                    calls = (call for one in batch for call in self._admitted(one))
                    self._search.run(self._source, calls, whole=True)
        finally:
            if self._skipped:
                label = f"{self._source} outside these rules and limits"
                self._result.left_out[label] = self._skipped
            if self._disputed > _MOST_NAMED:
                self._result.warnings.append(
                    f"In all, {self._disputed:,} expected answers differ from the oracle's."
                )

    def _admitted(self, recorded: Recorded) -> list[tuple[Solved, str]]:
        oracle = self._terms.oracle
        if limit := next(filter(None, map(self._terms.generator.too_large, recorded.calls)), None):
            return self._skip(recorded, f"it is outside the limits ({limit})")
        if recorded.expected is not None:
            self._audit(recorded)
        calls = []
        for case in map(oracle.tidy, recorded.calls):
            try:
                oracle.validate(case)
            except InvalidInput as error:
                if not recorded.ours and recorded.rules is None:
                    raise _invalid(recorded, error) from None
                return self._skip(recorded, str(error))
            answer, working = oracle.solve(case)
            if limit := self._terms.generator.breach(case, working):
                return self._skip(recorded, f"it is outside the limits ({limit})")
            calls.append((Solved(case, answer, working), recorded.where))
        return calls

    def _skip(self, recorded: Recorded, why: str) -> list[tuple[Solved, str]]:
        self._skipped += 1
        if self._skipped <= _MOST_NAMED:
            self._result.warnings.append(f"Skipped {recorded.where}: {why}.")
        return []

    def _audit(self, recorded: Recorded) -> None:
        """The file's `expected` is held against the oracle. The target is never held to it."""
        oracle, fields = self._terms.oracle, self._terms.fields
        if recorded.rules is not None:
            oracle = oracle.under(recorded.rules)
        case = oracle.tidy(recorded.calls[-1])
        try:
            oracle.validate(case)
        except InvalidInput as error:
            raise _invalid(recorded, error) from None
        answer = oracle.answer(case)
        try:
            given = conformed(oracle, fields, answer, recorded.expected)
            if not first_wrong(oracle, fields, case, named(oracle, answer), given):
                return
        except Malformed:
            pass
        self._disputed += 1
        if self._disputed <= _MOST_NAMED:
            self._result.warnings.append(
                f"{recorded.where}: the file's expected answer differs from the oracle's: "
                f"{clipped(as_json(recorded.expected), 200)}, not {clipped(as_json(answer), 200)}. "
                "The verdict follows the oracle."
            )


def _invalid(recorded: Recorded, error: InvalidInput) -> CannotRun:
    return CannotRun(f"{recorded.where}: input.{error}. Correct it there, or declare its rules.")
