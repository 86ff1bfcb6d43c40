"""Known faults of concurrent-journal.

A race shows only some of the time, so each fault is a judge that also accepts the histories which
that race can give: those in which a command acts on the book as it was earlier in the step.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from .._raced import Command
from .concurrent_journal import ConcurrentJournal, GuardedBook, Transition
from .faults import overrides, replaces

Books = Sequence[GuardedBook]
Outcomes = Iterator[Transition]

# An entry from a file may have hundreds of lines on one account, and the judge must stay quick.
_MOST_CHANGES = 14
_IN_PLACE = "Change the figure in place (balance = balance + amount), or lock it before reading it."


class _DoubtfulBook(GuardedBook):
    """A book that leaves open which changes were lost, until a read shows it."""

    doubts: tuple[tuple[str, int, int], ...] = ()
    """The account, day and amount of each change that may have been lost."""

    def contents(self) -> tuple[Any, ...]:
        return *super().contents(), self.doubts


class _LostUpdate(ConcurrentJournal):
    """Two commands read one figure and each writes it back, so one change is lost."""

    def opened(self, command: Command) -> GuardedBook:
        return _DoubtfulBook(command["accounts"], command["guarded"])

    def outcomes(self, command: Command, states: Books) -> Outcomes:
        book, start = states[-1], states[0]
        assert isinstance(book, _DoubtfulBook) and isinstance(start, _DoubtfulBook)
        outcomes = list(super().outcomes(command, states))
        if command["op"] == "balance":
            lost = [(day, -cents) for name, day, cents in book.doubts if name == command["account"]]
            for total, _ in outcomes:
                yield from ((sum_, book) for sum_ in _with_any_of(int(total), lost, command))
            return
        result, after = self.run_unguarded(book, command)
        if command["op"] == "close" and states[:-1]:
            after.closed_through = max(start.closed_through, command["day"])
            outcomes.append((result, after))
        elif {name for name, _, _ in book.doubts} & {*book.guarded} & {*after.moved_since(book)}:
            outcomes += [(result, after), ("rejected", book)]
        for result, after in outcomes:
            doubtful = after.copy()
            assert isinstance(doubtful, _DoubtfulBook)
            doubtful.doubts = (*start.doubts, *sorted(_rival_changes([*states, after])))
            yield result, doubtful


class Faults(ConcurrentJournal):
    @replaces("outcomes", "Put a unique key on the id, and write it in the lines' transaction.")
    def check_then_write_on_ids(self, command: Command, states: Books) -> Outcomes:
        """Two commands both find an id free, and both are booked."""
        yield from super().outcomes(command, states)
        id = command.get("id")
        if id in states[-1].accepted and id not in states[0].accepted:
            book = states[-1].copy()
            rival = book.accepted.pop(command["id"])
            yield from super().outcomes(command, [*states, book])
            if "of" in rival and rival["of"] == command.get("of"):
                book = book.copy()
                book.reversed.discard(rival["of"])
                yield from super().outcomes(command, [*states, book])

    @replaces("outcomes", "Put a unique key on the reversed entry, or lock it before the check.")
    def check_then_write_on_reversals(self, command: Command, states: Books) -> Outcomes:
        """Two reversals both find an entry not yet reversed, and both are booked."""
        yield from super().outcomes(command, states)
        if command.get("of") in states[-1].reversed - states[0].reversed:
            book = states[-1].copy()
            book.reversed.remove(command["of"])
            yield from super().outcomes(command, [*states, book])

    @replaces("outcomes", "Lock the account before reading its funds, until the entry is written.")
    def check_then_write_on_funds(self, command: Command, states: Books) -> Outcomes:
        """Two withdrawals both see the same funds, and together overdraw the account."""
        yield from super().outcomes(command, states)
        if any(self.run(stale, command)[0] == "ok" for stale in states[:-1]):
            yield self.run_unguarded(states[-1], command)

    @replaces("outcomes", "Write an entry's lines in one transaction, and read from one snapshot.")
    def half_visible_entry(self, command: Command, states: Books) -> Outcomes:
        """A read sees some lines of an entry and not the others."""
        yield from super().outcomes(command, states)
        if command["op"] == "balance":
            account = command["account"]
            before = self.journal.balance(states[0], account, command["as_of"])
            entered = states[-1].lines[account][len(states[0].lines[account]) :]
            yield from ((total, states[-1]) for total in _with_any_of(before, entered, command))

    lost_update = overrides(_LostUpdate, _IN_PLACE)


def _rival_changes(states: Books) -> Iterator[tuple[str, int, int]]:
    """Yield each change to an account that more than one command of the step has changed."""
    for account in states[-1].moved_since(states[0]):
        entries = [new.lines[account][len(old.lines[account]) :] for old, new in pairwise(states)]
        entries = list(filter(None, entries))
        for lines in entries if len(entries) > 1 else ():
            yield account, lines[0][0], sum(cents for _, cents in lines)


def _with_any_of(total: int, changes: Sequence[tuple[int, int]], read: Command) -> set[int]:
    """Return what a read could give, seeing any of these changes, each a day and an amount."""
    totals = {total}
    for day, cents in changes[:_MOST_CHANGES]:
        if read["as_of"] is None or day <= read["as_of"]:
            totals |= {total + cents for total in totals}
    return totals
