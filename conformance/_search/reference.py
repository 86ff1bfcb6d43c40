"""Compares two versions where there is no oracle, so that OLD's reply is the right one."""

from dataclasses import replace
from typing import Any

from lastcent.reports._internal import encode
from lastcent.strategies._internal import Solved

from .._contracts.bound import BoundContract
from .._io.strict_json import BadJson, loads
from .judge import Judge, Mismatch

BOTH_RAISED = "the same error in OLD and NEW"


class Recorder(Judge):
    """Gives every reply as a mismatch, since only the other side's reply can judge it."""

    def _judge(self, solved: Solved, reply: bytes) -> Mismatch | None:
        try:
            actual = loads(reply)
        except BadJson:
            return super()._judge(solved, reply)
        return Mismatch(solved, "wrong-answer", "answer", actual, {"answer": actual})


def judge_for(bound: BoundContract, redacted: Any) -> Judge:
    return (Recorder if bound.oracle.basis == "inputs" else Judge)(bound, redacted)


class Reference:
    """Holds NEW's replies against OLD's."""

    def __init__(self) -> None:
        self.answers: set[bytes] = set()
        """Up to two of OLD's different answers."""

    def difference(self, old: Mismatch | None, new: Mismatch | None) -> Mismatch | None:
        """Return how NEW differs. A case on which both raise alike earns nothing for a pass."""
        if old is None or new is None:
            # An earlier call of the probe was lost, so this one was never made.
            return None
        for side in (new, old):
            if side.tolerated:
                return side
        if old.given and len(self.answers) < 2:
            self.answers.add(encode(old.given))
        if is_same(old, new):
            agreed = replace(new, allowed=(BOTH_RAISED,), response="allowed-error")
            return None if new.given else agreed
        return replace(
            new,
            solved=new.solved._replace(answer=old.actual),
            detail=new.detail if old.given else f"{new.detail} for {old.detail or old.kind}",
            given=new.given if old.given else None,
            holds_secret=new.holds_secret or old.holds_secret,
            fatal=new.fatal or old.fatal,
            comparison="regression",
            compared="OLD's reply is the one expected."
            + f" It was {old.summary()}" * (not old.given),
            reference=old,
        )


def is_same(old: Mismatch, new: Mismatch) -> bool:
    """Return whether two replies are equal by value, or are the same type of error."""
    if old.given and new.given:
        return _equal(old.given, new.given)
    return (old.kind, old.detail) == (new.kind, new.detail)


def _equal(first: Any, second: Any) -> bool:
    if type(first) is type(second) is dict:
        return first.keys() == second.keys() and all(_equal(first[k], second[k]) for k in first)
    if type(first) is type(second) is list:
        return len(first) == len(second) and all(map(_equal, first, second))
    # Python takes True for 1.
    return bool(first == second) and (type(first) is bool) == (type(second) is bool)
