"""The types of a failure, as format 1 of the JSON report holds them."""

from typing import Any, Literal

from msgspec import Struct

from ._coverage import Source

FailureKind = Literal[
    "wrong-answer", "malformed", "error", "timeout", "crash", "order-dependent", "flaky"
]
Change = Literal["regression", "fix", "wrong-in-both"]
BETWEEN, EITHER, ANYTHING = "lastcent_between", "lastcent_either", "lastcent_anything"
"""The one key of an object in a pattern: two bounds as text, a list of patterns, or true."""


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
