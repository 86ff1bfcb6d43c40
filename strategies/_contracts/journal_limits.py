"""The limits of journal, and the tests of one write against them."""

from typing import Annotated

from msgspec import Meta

from lastcent.oracles._contracts.journal import Command, Journal
from lastcent.oracles._internal import Alphabet, Natural, Positive, about

from .._generator import Limits, PositiveCount

AtLeastTwo = Annotated[int, Meta(ge=2)]


class JournalLimits(Limits, frozen=True):
    max_amount: Annotated[Positive, about("the largest line, of either sign")] = 10**12
    max_lines: Annotated[AtLeastTwo, Meta(le=500), about("the most lines in an entry")] = 20
    max_commands: Annotated[
        AtLeastTwo, Meta(le=10_000), about("the most commands, closing reads included")
    ] = 200
    max_accounts: Annotated[PositiveCount, about("the most accounts")] = 20
    max_day: Annotated[Natural, about("the last day, counted from 0")] = 36500
    names: Annotated[Alphabet, about("the letters a to z, or any printable text")] = "simple"
    multi_line: Annotated[bool, about("entries of more than two lines")] = True
    unbalanced: Annotated[bool, about("entries that do not balance, or have under two lines")] = (
        True
    )
    backdating: Annotated[bool, about("writes dated before earlier writes")] = True
    as_of: Annotated[bool, about("balances as of a day")] = True
    reversal: Annotated[bool, about("reverse commands")] = True
    idempotency: Annotated[bool, about("ids that are sent more than once")] = True
    closing: Annotated[bool, about("close commands")] = True
    empty_entries: Annotated[bool, about("entries with no lines at all")] = True
    repeated_closes: Annotated[bool, about("a close of a day that is already closed")] = True


def never_tried(command: Command, accepted: dict[str, Command]) -> str | None:
    """Return why this write is left out of every script, if it is: right engines differ on it."""
    if command["op"] == "reverse":
        entry = accepted.get(command["of"])
        if entry and command["day"] < entry["day"]:
            return "a reversal dated before its entry"
    if command["op"] == "post":
        lines = command["lines"]
        if 0 in [cents for _, cents in lines]:
            return "a zero line"
        if command["id"] in accepted:
            first = accepted[command["id"]].get("lines") or lines
            if first != lines and sorted(first) == sorted(lines):
                return "a retry with its lines reordered"
    return None


def switched_off(command: Command, closed_through: int, limits: JournalLimits) -> str | None:
    """Return the limit that rules out a write of this sort, if there is one."""
    if command["op"] == "reverse":
        return None if limits.reversal else "reversal"
    if command["op"] == "close":
        if not limits.repeated_closes and command["day"] <= closed_through:
            return "repeated_closes"
        return None if limits.closing else "closing"
    lines = command["lines"]
    if not limits.unbalanced and (len(lines) < 2 or sum(cents for _, cents in lines)):
        return "unbalanced"
    return None if lines or limits.empty_entries else "empty_entries"


def earliest_day(command: Command, accepted: dict[str, Command], oracle: Journal) -> int:
    """Return the earlier of the day on a write and the day that it would be booked on."""
    day: int = command["day"]
    if oracle.rules.reversal_day == "original" and command.get("of") in accepted:
        day = min(day, accepted[command["of"]]["day"])
    return day
