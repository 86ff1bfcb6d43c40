"""The judgement of one reply."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from lastcent.reports._results import Comparison, Kind
from lastcent.reports._text import as_json, clipped, encode
from lastcent.strategies._generator import Solved

from ._answers import Malformed, Named, conformed, first_wrong, gives, named
from ._json import BadJson, loads
from ._targets.target import Mishap
from ._terms import Terms
from ._variants import combined, variant

Symptom = tuple[Comparison | None, str, str]

_MOST_KEPT = 2**14
_ERROR_NAME = re.compile(r"^(?:HTTP \d+|[\w.]*(?:Error|Exception))(?=:|$)", re.MULTILINE)


@dataclass
class Observation:
    """A reply that was not right."""

    solved: Solved
    kind: Kind
    detail: str = ""
    """The first wrong field, or the type of the error."""
    actual: Any = None
    given: Named | None = None
    message: str = ""
    log: str = ""
    fatal: bool = False
    holds_secret: bool = False
    """If so, `given` serves diagnosis and must not be shown."""
    allowed: tuple[str, ...] = ()
    """The allowances that tolerate it. If there are any, it is not a failure."""
    change: Comparison | None = None
    compared: str = ""
    history: tuple[list[bytes], int] = ([], 0)
    """The inputs sent since the target started, and how many came before this one."""

    @property
    def symptom(self) -> Symptom:
        """Failures with one symptom are taken for one failure, and shrinking keeps it."""
        return self.change, "allowed" if self.allowed else self.kind, self.detail

    def summary(self) -> str:
        if self.actual is not None:
            return clipped(as_json(self.actual), 300)
        return f"{self.kind}: " + self.message.strip().rpartition("\n")[2]


class Judge:
    def __init__(self, terms: Terms, redacted: Callable[[str], str]) -> None:
        self._terms, self._redacted = terms, redacted
        self._tolerated = [
            (tuple(change.label for change in changes), variant(terms.oracle, changes))
            for size in range(1, min(4, len(terms.allowed)) + 1)
            for changes in combined(terms.allowed, size)
        ]

    def judge(self, solved: Solved, reply: bytes | Mishap) -> Observation | None:
        seen = self._judge(solved, reply)
        if seen is None or isinstance(reply, Mishap):
            return seen
        # A service may echo its headers back, in any part of a wrong reply.
        text = reply.decode(errors="surrogateescape")
        if (hidden := self._redacted(text)) == text:
            return seen
        again = self._judge(solved, hidden.encode(errors="surrogateescape"))
        seen.actual = again and again.actual
        seen.message = again.message if again and again.kind == seen.kind else ""
        seen.holds_secret = True
        return seen

    def _judge(self, solved: Solved, reply: bytes | Mishap) -> Observation | None:
        if isinstance(reply, Mishap):
            names = _ERROR_NAME.findall(reply.message[-8000:]) if reply.kind == "error" else []
            message = reply.message if len(reply.message) < 8000 else f"...{reply.message[-8000:]}"
            return Observation(
                solved, reply.kind, names[-1] if names else "", message=message, fatal=reply.fatal
            )
        oracle, fields = self._terms.oracle, self._terms.fields
        try:
            actual = loads(reply)
        except BadJson as error:
            start = reply[:200].decode(errors="backslashreplace")
            return Observation(solved, "malformed", message=f"Cannot read it: {error}: {start}")
        # Hundreds of observations are held at once, so one far longer than is right is cut.
        whole = len(reply) <= _MOST_KEPT or len(reply) <= 4 * len(encode(solved.answer))
        kept = actual if whole else f"({len(reply):,} bytes, not kept)"
        try:
            given = conformed(oracle, fields, solved.answer, actual)
        except Malformed as error:
            return Observation(solved, "malformed", actual=kept, message=str(error))
        field = first_wrong(oracle, fields, solved.case, named(oracle, solved.answer), given)
        if field is None:
            return None
        fitting = (name for name, one in self._tolerated if gives(one, fields, solved.case, given))
        return Observation(
            solved, "wrong-answer", field, kept, given if whole else None, allowed=next(fitting, ())
        )
