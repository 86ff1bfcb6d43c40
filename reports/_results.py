"""What a run found. This is format 1 of the JSON report, and all that a renderer may read."""

from typing import Any, Literal

from msgspec import Struct

from ._audit import Audit
from ._coverage import Coverage, Source
from ._failures import Failure
from ._scope import Scope

Verdict = Literal["pass", "fail", "inconclusive", "error", "not-checked"]

FORMAT = 1
ANY_CONTRACT = "*"
"""The contract of a result whose target never said what it offers."""
NOT_OFFERED = "The target does not offer it."
OUTSIDE = "outside these rules and limits"
"""How a key of `left_out` ends, where it counts stored cases that were not sent."""
NOT_REPLAYED = "not replayed"
"""How one ends, where it counts cases that the files of a replay hold or speak of."""
_STATUS = {"pass": 0, "fail": 1, "error": 2, "inconclusive": 3}
_INTERRUPTED = 130


class Exposure(Struct, kw_only=True):
    """Wrong implementations by name, and whether an answered case would have failed each."""

    exposed: list[str] = []
    unexposed: list[str] = []
    out_of_reach: list[str] = []


class Result(Struct, kw_only=True):
    """One target against one contract."""

    target: str
    contract: str
    verdict: Verdict
    cases: int = 0
    seconds: float = 0.0
    rules: dict[str, Any] = {}
    limits: dict[str, Any] = {}
    failures: list[Failure] = []
    reason: str = ""
    """Why the verdict is neither pass nor fail."""
    declared: list[str] = []
    """The rules and limits that are not at their defaults."""
    unchecked_fields: list[str] = []
    sources: dict[str, int] = {}
    left_out: dict[str, int] = {}
    situations: dict[str, int] = {}
    out_of_reach: list[str] = []
    allowed: dict[str, int] = {}
    warnings: list[str] = []
    notes: list[str] = []
    audit: Audit | None = None
    """Set by `audit`, where `target` names the files and `cases` counts the records."""
    known_faults: Exposure | None = None
    rule_values: Exposure | None = None
    hidden: list[str] = []
    """Situations, faults and rule values whose every case raised an allowed error."""
    skipped: dict[str, int] = {}
    """The cases that the target declined, by its reason. They are among `cases`."""
    laws_only: bool = False
    own_rule: bool = False
    wrong_in_both: int = 0
    calls: int = 0
    """Every call to the target: the cases, and then retries, diagnosis and shrinking."""
    loaded: list[str] = []
    scope: Scope | None = None
    """None if the target never ran, or in a report of a release that had no scope."""
    coverage: Coverage | None = None
    """None for a target that was not watched."""
    source: Source = {}
    """The lines around those that never ran."""

    def __bool__(self) -> bool:
        """Return whether it passed, so that `assert result` is a gate."""
        return self.verdict == "pass"


class Report(Struct, kw_only=True):
    format: int = FORMAT
    verdict: Verdict
    interrupted: bool = False
    seed: int
    results: list[Result]
    warnings: list[str] = []
    versions: dict[str, str] = {}
    checked_at: str | None = None

    def __bool__(self) -> bool:
        """Return whether the run passed, so that `assert check(...)` is a gate."""
        return self.exit_status == 0

    @property
    def exit_status(self) -> int:
        """Return 0 pass, 1 fail, 2 could not run, 3 inconclusive, 130 interrupted."""
        return _INTERRUPTED if self.interrupted else _STATUS.get(self.verdict, _STATUS["error"])


def overall(results: list[Result], interrupted: bool) -> Verdict:
    """Return the worst verdict. A run that checked nothing, or was cut short, never passes."""
    verdicts = {result.verdict for result in results}
    if interrupted:
        verdicts.add("inconclusive")
    order: tuple[Verdict, ...] = ("fail", "error", "inconclusive", "pass")
    return next((verdict for verdict in order if verdict in verdicts), "error")
