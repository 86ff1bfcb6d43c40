"""What a run found. This is format 1 of the JSON report, and all that a renderer may read."""

from typing import Any, Literal

from msgspec import Struct

Verdict = Literal["pass", "fail", "inconclusive", "error", "not-checked"]
Kind = Literal["wrong-answer", "malformed", "error", "timeout", "crash", "order-dependent", "flaky"]
Comparison = Literal["regression", "fix", "wrong-in-both"]

FORMAT = 1
ANY_CONTRACT = "*"
"""The contract of a result whose target never said what it offers."""
_STATUS = {"pass": 0, "fail": 1, "error": 2, "inconclusive": 3}
_INTERRUPTED = 130


class Difference(Struct, kw_only=True):
    """One place where an answer is wrong, as text for a reader."""

    field: str
    expected: str
    actual: str
    difference: str = ""


class ShrinkStep(Struct, kw_only=True):
    input: dict[str, Any]
    change: str = ""
    entries: int = 0
    largest: int = 0
    size: int = 0
    """Its entries, digits and letters, counted together."""


class Cause(Struct, kw_only=True):
    name: str
    description: str
    mend: str


class Diagnosis(Struct, kw_only=True):
    """What gives every answer that the target gave."""

    faults: list[str] = []
    """The known faults in any of `fits`."""
    rules: dict[str, Any] = {}
    """The values to declare, from the first of `fits`."""
    fits: list[str] = []
    """Each shortest explanation, such as "rounding=floor, debt-overwritten"."""
    cases: int = 0
    causes: list[Cause] = []
    config: list[str] = []
    flags: str = ""


class Failure(Struct, kw_only=True):
    id: str
    kind: Kind
    input: dict[str, Any]
    expected: Any = None
    actual: Any = None
    earlier_inputs: list[dict[str, Any]] = []
    shrink_steps: list[ShrinkStep] = []
    diagnosis: Diagnosis | None = None
    change: Comparison | None = None
    """Set by `compare`, where `actual` is the old target's answer for a fix, else the new's."""
    compared: str = ""
    shown: list[str] = []
    message: str = ""
    log: str = ""
    differences: list[Difference] = []
    working: list[str] = []
    broken_laws: list[str] = []
    found_by: str = ""
    shrink_calls: int = 0
    notes: list[str] = []
    saved: str | None = None
    repeat: str = ""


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


class Report(Struct, kw_only=True):
    format: int = FORMAT
    verdict: Verdict
    interrupted: bool = False
    seed: int
    results: list[Result]
    warnings: list[str] = []
    versions: dict[str, str] = {}

    def __bool__(self) -> bool:
        """Only a pass is true, so that `assert check(...)` is a gate."""
        return self.exit_status == 0

    @property
    def exit_status(self) -> int:
        """0 pass, 1 fail, 2 could not run, 3 inconclusive, 130 interrupted."""
        return _INTERRUPTED if self.interrupted else _STATUS.get(self.verdict, _STATUS["error"])


def overall(results: list[Result], interrupted: bool) -> Verdict:
    """The worst verdict. A run that checked nothing, or was cut short, never passes."""
    verdicts = {result.verdict for result in results}
    if interrupted:
        verdicts.add("inconclusive")
    order: tuple[Verdict, ...] = ("fail", "error", "inconclusive", "pass")
    return next((verdict for verdict in order if verdict in verdicts), "error")
