"""Judges a reply against the oracle, and in a comparison NEW's reply beside OLD's."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any, Literal

from lastcent.reports._internal import Change, FailureKind, as_json, clipped, encode
from lastcent.strategies._internal import Solved

from .._contracts.allowed_errors import error_type
from .._contracts.answers import Malformed, Named, conformed, first_wrong, gives, named
from .._contracts.bound import BoundContract, combined, variant
from .._io.strict_json import BadJson, loads, unequal_places
from .._targets.target import CallResult, NoAnswer, Skip

Symptom = tuple[Change | None, str, str]
Response = Literal["answered", "allowed-error", "skipped"]

LAWFUL = "answers that differ and break no law"
SAME_IN_BOTH = "wrong in the same way"
BOTH_RAISED = "the same error in OLD and NEW"

_MOST_KEPT = 2**14
# Text such as "1e999999999" must not become a number that fills the memory.
_WIDE = Context(prec=200, Emax=200, Emin=-200)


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
        if not (seen := self._judge(solved, reply)):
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
        for names, other in self._tolerated:
            if gives(other, fields, solved.case, given):
                return field, names
        return field, ()

    def allowances_for(self, error: str) -> tuple[str, ...]:
        return tuple(each.label for each in self._bound.allowed_errors if each.covers(error))

    def _is_lawful(self, solved: Solved, given: Named) -> bool:
        # It may be that no law can even be worked out on this answer.
        with suppress(ArithmeticError, LookupError, TypeError, ValueError):
            return all(law.holds for law in self._bound.laws(solved.case, given))
        return False

    def _no_answer(self, solved: Solved, reply: NoAnswer) -> Mismatch:
        message = reply.message if len(reply.message) < 8000 else f"...{reply.message[-8000:]}"
        seen = Mismatch(solved, reply.kind, message=message, fatal=reply.fatal)
        if reply.kind != "error":
            return seen
        allowed = self.allowances_for(message)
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
        held = given if whole else None
        seen = Mismatch(solved, "wrong-answer", field, kept, held, allowed=allowed)
        if oracle.basis == "oracle" and not getattr(oracle, "law_functions", ()):
            return seen
        broken = [law for law in self._bound.laws(solved.case, given) if not law.holds]
        figures = "\n".join(f"{law.text}: {law.figures}" for law in broken if law.figures)
        # With no right answer to differ from, failures are told apart by the law that they break.
        detail = field if oracle.basis == "oracle" else broken[0].text
        return replace(seen, detail=detail, message=figures)


def difference(old: Mismatch | None, new: Mismatch | None, bound: BoundContract) -> Mismatch | None:
    """Return how NEW differs from OLD. An allowed answer is right, and any beats none."""
    if bound.oracle.basis == "inputs":
        # Every reply is a mismatch here, unless an earlier call of a probe was lost.
        return old and new and _against_old(old, new)
    for side in (new, old):
        if side and side.response == "skipped":
            return side
    if new is None or new.allowed:
        if old is None or old.allowed or (new and new.response == "allowed-error"):
            return new
        return replace(old, comparison="fix", compared="That is OLD's. NEW is right.")
    regression = replace(new, comparison="regression")
    if old is None or (old.allowed and old.response == "answered"):
        return replace(regression, compared="That is NEW's. OLD is right.")
    if not old.allowed and (old.kind, old.detail, old.given) == (new.kind, new.detail, new.given):
        return replace(new, allowed=(SAME_IN_BOTH,))
    olds = f"with {old.summary()}"
    if old.kind == "wrong-answer" != new.kind:
        return replace(regression, compared=f"That is NEW's. OLD at least answered, {olds}")
    if old.kind == "wrong-answer" and not _is_no_worse(old, new, bound):
        return replace(regression, compared=f"That is NEW's. OLD is wrong too, but nearer, {olds}")
    compared = f"That is NEW's. OLD is wrong too, {olds}"
    return replace(new, comparison="wrong-in-both", compared=compared)


def is_same(old: Mismatch, new: Mismatch) -> bool:
    """Return whether two replies are equal by value, or are the same type of error."""
    if old.given and new.given:
        return not any(unequal_places(old.given, new.given))
    return (old.kind, old.detail) == (new.kind, new.detail)


def _against_old(old: Mismatch, new: Mismatch) -> Mismatch | None:
    """Return how NEW differs. A case on which both raise alike earns nothing for a pass."""
    if new.tolerated or old.tolerated:
        return new if new.tolerated else old
    if is_same(old, new):
        return None if new.given else replace(new, allowed=(BOTH_RAISED,), response="allowed-error")
    return replace(
        new,
        solved=new.solved._replace(answer=old.actual),
        detail=new.detail if old.given else f"{new.detail} for {old.detail or old.kind}",
        given=new.given if old.given else None,
        holds_secret=new.holds_secret or old.holds_secret,
        fatal=new.fatal or old.fatal,
        comparison="regression",
        compared="OLD's reply is the one expected." + f" It was {old.summary()}" * (not old.given),
        reference=old,
    )


def _is_no_worse(old: Mismatch, new: Mismatch, bound: BoundContract) -> bool:
    """Return whether NEW's wrong answer is, in every place, no further from right than OLD's."""
    if old.given is None or new.given is None:
        return False
    case, right = new.solved.case, named(bound.oracle, new.solved.answer)

    def gaps(given: Named) -> dict[tuple[Any, ...], Fraction | float]:
        wrong = unequal_places(bound.oracle.closest(case, right, given), given)
        return {place: _distance(*values) for place, *values in wrong if place[0] in bound.fields}

    old_gaps = gaps(old.given)
    return all(
        any(gap <= old_gaps.get(place[:depth], 0) for depth in range(1, len(place) + 1))
        for place, gap in gaps(new.given).items()
    )


def _distance(*values: Any) -> Fraction | float:
    """Return how far apart two values are, which is endless where it cannot be measured."""
    with suppress(ArithmeticError, TypeError, ValueError):
        right, given = (Fraction(Decimal(value).normalize(_WIDE)) for value in values)
        return abs(right - given)
    return math.inf
