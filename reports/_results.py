"""What a run found. This is format 1 of the JSON report, and all that a renderer may read."""

from collections.abc import Collection
from typing import Any, Literal

from msgspec import Struct

from ._audit import Audit
from ._scope import Coverage, Scope, Source

FailureKind = Literal[
    "wrong-answer", "malformed", "error", "timeout", "crash", "order-dependent", "flaky"
]
Change = Literal["regression", "fix", "wrong-in-both"]
BETWEEN, EITHER, ANYTHING = "lastcent_between", "lastcent_either", "lastcent_anything"
"""The one key of an object in a pattern: two bounds as text, a list of patterns, or true."""
Verdict = Literal["pass", "fail", "inconclusive", "error", "not-checked"]

FORMAT = 1
ANY_CONTRACT = "*"
"""The contract of a result whose target never said what it offers."""
NOT_OFFERED = "The target does not offer it."
WRITTEN_FOR = "A rule or a config table was given for it, and the target does not offer it."
OUTSIDE = "outside these rules and limits"
"""How a key of `left_out` ends, where it counts stored cases that were not sent."""
NOT_REPLAYED = "not replayed"
"""How one ends, where it counts cases that the files of a replay hold or speak of."""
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
    shown: str = ""
    """The part of the first fit that this failure's case shows. `causes` is for that part."""
    in_force: dict[str, Any] = {}
    """The values that the target was held to, for the rules in `shown`."""


class Unexplained(Struct, kw_only=True):
    """A case on which a hint and the target disagree. The answers are text for a reader."""

    input: dict[str, Any]
    expected: str
    hinted: str
    actual: str


class Hint(Struct, kw_only=True):
    """What comes nearest to the target's answers, where nothing is known to give them all."""

    nearest: str
    cases: int
    misses: int
    """The answers, right or wrong, that it does not give."""
    wrong: int
    wrong_explained: int
    causes: list[Cause] = []
    unexplained: Unexplained | None = None


class LimitHint(Struct, kw_only=True):
    """A limit that every failing case breaks, and inside which new cases did not fail so."""

    key: str
    value: Any
    cases: int
    config: list[str] = []
    flags: str = ""


class Suspect(Struct, kw_only=True):
    """A line of the target that may hold the fault."""

    file: str
    line: int
    why: str
    edit: str | None = None
    """From `--locate`: a change of this line after which every case agreed, as a unified diff."""


class Recipe(Struct, kw_only=True, omit_defaults=True):
    """How a failure's target is called, and what its answer is held to."""

    kind: Literal["python", "javascript", "program", "service"]
    how: dict[str, Any]
    """Where the target is. A path starts at the repository's root, or else at the run's folder."""
    seconds: float
    """The time for one call."""
    right: Any = None
    """A pattern of the right answers: JSON data, which may hold the three special objects."""
    is_open: bool = False
    """Whether no pattern can list the right answers. The wrong one is then ruled out."""
    laws: str = ""
    """Python statements that assert the laws on `answer`, which say more than that."""
    script: list[tuple[dict[str, Any], Any]] = []
    """For a stateful contract: each command, in order, with its right answer."""


class Failure(Struct, kw_only=True):
    id: str
    kind: FailureKind
    input: dict[str, Any]
    expected: Any = None
    expected_error: str = ""
    """The type of error that OLD raised, where there is no oracle."""
    actual: Any = None
    earlier_inputs: list[dict[str, Any]] = []
    shrink_steps: list[ShrinkStep] = []
    diagnosis: Diagnosis | None = None
    hint: Hint | None = None
    limit_hint: LimitHint | None = None
    suspects: list[Suspect] = []
    source: Source = {}
    """The lines around the suspects."""
    failed_at: str = ""
    """The command of a script at which the target raised or died, such as `commands[1]`."""
    story: list[list[str]] = []
    """A history with the clients side by side. The first row is its heading."""
    change: Change | None = None
    """Set by `compare`, where `actual` is the old target's answer for a fix, else the new's."""
    compared: str = ""
    changed_lines: dict[str, list[int]] = {}
    """The lines in which OLD and NEW differ, and that this case runs."""
    shown: list[str] = []
    message: str = ""
    log: str = ""
    differences: list[Difference] = []
    working: list[str] = []
    broken_laws: list[str] = []
    found_by: str = ""
    shrink_calls: int = 0
    notes: list[str] = []
    environment: dict[str, str] = {}
    """The variables without which the case passes, such as TZ."""
    recipe: Recipe | None = None
    """What a generated test needs. None for a race, a kill or an audit."""
    saved: str | None = None
    repeat: str = ""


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


def not_run(target: str, error: str, contract: str = ANY_CONTRACT) -> Result:
    """Return the result of a check that could not be made. With no error, it was interrupted."""
    if error:
        return Result(target=target, contract=contract, verdict="error", reason=error)
    return Result(target=target, contract=contract, verdict="not-checked", reason="Interrupted.")


def never_offered(results: list[Result], checked: Collection[str]) -> list[Result]:
    """Return the results, with an error for each rule or table that no target was checked on."""
    advice = "To leave it out, list the `contracts` in the config, or give --contract."
    return [
        not_run(each.target, f"{WRITTEN_FOR} {how_to_offer(each.contract)} {advice}", each.contract)
        if each.reason == WRITTEN_FOR and each.contract not in checked
        else each
        for each in results
    ]


def how_to_offer(contract: str) -> str:
    in_python = f"In Python it needs a function called {contract.replace('-', '_')}"
    return f"{in_python}; a program lists it in its reply to the hello."
