"""The judgement of one reply."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

from lastcent.reports._internal import Change, FailureKind, as_json, clipped, encode
from lastcent.strategies._internal import Solved

from .._contracts.allowed_errors import error_type
from .._contracts.answers import Malformed, Named, conformed, first_wrong, gives, named
from .._contracts.bound import BoundContract
from .._contracts.variants import combined, variant
from .._io.strict_json import BadJson, loads
from .._targets.target import CallResult, NoAnswer, Skip

Symptom = tuple[Change | None, str, str]
Response = Literal["answered", "allowed-error", "skipped"]

LAWFUL = "answers that differ and break no law"

_MOST_KEPT = 2**14


@dataclass(frozen=True)
class Mismatch:
    """A reply that was not right."""

    solved: Solved
    kind: FailureKind
    detail: str = ""
    """The first wrong field, the first broken law, or the type of the error."""
    actual: Any = None
    given: Named | None = None
    message: str = ""
    log: str = ""
    fatal: bool = False
    holds_secret: bool = False
    """If so, `given` serves diagnosis and must not be shown."""
    allowed: tuple[str, ...] = ()
    """The allowances that tolerate it. If there are any, it is not a failure."""
    response: Response = "answered"
    """A case that was skipped, or that raised an allowed error, earns nothing towards a pass."""
    comparison: Change | None = None
    compared: str = ""
    reference: "Mismatch | None" = None
    """OLD's reply, where there is no oracle."""
    history: tuple[list[bytes], int] = ([], 0)
    """The inputs sent since the target started, and how many came before this one."""

    @property
    def symptom(self) -> Symptom:
        """What tells failures apart. Shrinking keeps it."""
        return self.comparison, "allowed" if self.tolerated else self.kind, self.detail

    @property
    def tolerated(self) -> bool:
        return bool(self.allowed) or self.response == "skipped"

    def summary(self) -> str:
        if self.actual is not None:
            return clipped(as_json(self.actual), 300)
        return f"{self.kind}: " + self.message.strip().rpartition("\n")[2]


class Judge:
    def __init__(self, bound: BoundContract, redacted: Callable[[str], str] = str) -> None:
        self._bound, self._redacted = bound, redacted
        self._tolerated = [
            (tuple(deviation.label for deviation in deviations), variant(bound.oracle, deviations))
            for size in range(1, min(4, len(bound.allowed)) + 1)
            for deviations in combined(bound.allowed, size)
        ]

    def judge(self, solved: Solved, reply: CallResult) -> Mismatch | None:
        if isinstance(reply, Skip):
            return Mismatch(solved, "error", message=reply.reason, response="skipped")
        if isinstance(reply, NoAnswer):
            return self._no_answer(solved, reply)
        seen = self._judge(solved, reply)
        if seen is None:
            return None
        # A service may echo its headers back, in any part of a wrong reply.
        text = reply.decode(errors="surrogateescape")
        if (hidden := self._redacted(text)) == text:
            return seen
        again = self._judge(solved, hidden.encode(errors="surrogateescape"))
        message = again.message if again and again.kind == seen.kind else ""
        return replace(seen, actual=again and again.actual, message=message, holds_secret=True)

    def weigh(self, solved: Solved, given: Named) -> tuple[str | None, tuple[str, ...]]:
        """Return an answer's first wrong field, and the allowances that tolerate the answer."""
        oracle, fields = self._bound.oracle, self._bound.fields
        field = first_wrong(oracle, fields, solved.case, named(oracle, solved.answer), given)
        if field is None:
            return None, ()
        if self._bound.laws_only and self._is_lawful(solved, given):
            return field, (LAWFUL,)
        fitting = (
            names for names, other in self._tolerated if gives(other, fields, solved.case, given)
        )
        return field, next(fitting, ())

    def _is_lawful(self, solved: Solved, given: Named) -> bool:
        try:
            return all(law.holds for law in self._bound.laws(solved.case, given))
        except (ArithmeticError, LookupError, TypeError, ValueError):
            # No law could even be worked out on this answer.
            return False

    def _no_answer(self, solved: Solved, reply: NoAnswer) -> Mismatch:
        message = reply.message if len(reply.message) < 8000 else f"...{reply.message[-8000:]}"
        seen = Mismatch(solved, reply.kind, message=message, fatal=reply.fatal)
        if reply.kind != "error":
            return seen
        allowed = tuple(
            error.label for error in self._bound.allowed_errors if error.covers(message)
        )
        response: Response = "allowed-error" if allowed else "answered"
        return replace(seen, detail=error_type(message), allowed=allowed, response=response)

    def _judge(self, solved: Solved, reply: bytes) -> Mismatch | None:
        oracle, fields = self._bound.oracle, self._bound.fields
        try:
            actual = loads(reply)
        except BadJson as error:
            start = reply[:200].decode(errors="backslashreplace")
            return Mismatch(solved, "malformed", message=f"Cannot read it: {error}: {start}")
        if oracle.basis == "inputs":
            # Only the other side's reply can judge this one.
            return Mismatch(solved, "wrong-answer", "answer", actual, {"answer": actual})
        # Hundreds of mismatches are held at once, so one far longer than is right is cut.
        whole = len(reply) <= _MOST_KEPT or len(reply) <= 4 * len(encode(solved.answer))
        kept = actual if whole else f"({len(reply):,} bytes, not kept)"
        try:
            given = conformed(oracle, fields, solved.answer, actual)
        except Malformed as error:
            return Mismatch(solved, "malformed", actual=kept, message=str(error))
        field, allowed = self.weigh(solved, given)
        if field is None:
            return None
        seen = Mismatch(
            solved, "wrong-answer", field, kept, given if whole else None, allowed=allowed
        )
        if oracle.basis == "oracle" and not getattr(oracle, "law_functions", ()):
            return seen
        broken = [law for law in self._bound.laws(solved.case, given) if not law.holds]
        figures = "\n".join(f"{law.text}: {law.figures}" for law in broken if law.figures)
        # With no right answer to differ from, failures are told apart by the law that they break.
        detail = field if oracle.basis == "oracle" else broken[0].text
        return replace(seen, detail=detail, message=figures)
