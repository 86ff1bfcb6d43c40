"""Known faults of journal and concurrent-journal."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from .._machine import KEEP_CENTS_WHOLE, through_float
from . import journal as reasons
from .concurrent_journal import ConcurrentJournal, GuardedBook, Transition
from .faults import overrides, replaces
from .journal import Book, Command, Journal

Books = Sequence[GuardedBook]
Outcomes = Iterator[Transition]

# An entry from a file may have hundreds of lines on one account, and the judge must stay quick.
_MOST_CHANGES = 14
_IN_PLACE = "Change the figure in place (balance = balance + amount), or lock it before reading it."


class JournalFaults(Journal):
    @replaces("undo", "Count both the entry and its reversal, each on its own day.")
    def reversed_entry_left_out(self, book: Book, command: Command) -> str:
        """A reversed entry is left out of balances, while its reversal is counted."""
        reason = super().undo(book, command)
        if reason == reasons.REVERSED:
            entry = book.accepted[command["of"]]
            book.enter(entry["day"], entry["lines"], sign=-1)
        return reason

    @replaces("undo", "Record that an entry is reversed.")
    def reversed_twice(self, book: Book, command: Command) -> str:
        """An entry can be reversed again."""
        book.reversed.clear()
        return super().undo(book, command)

    @replaces("is_closed", "Check the day of each post.")
    def post_on_closed_day(self, book: Book, day: int, op: str) -> bool:
        """A post is accepted on a closed day."""
        return op != "post" and super().is_closed(book, day, op)

    @replaces("is_closed", "Send reversals through the same check as posts.")
    def reversal_on_closed_day(self, book: Book, day: int, op: str) -> bool:
        """A reversal is accepted on a closed day."""
        return op != "reverse" and super().is_closed(book, day, op)

    @replaces("close", "Compare with <=, not <.")
    def close_excludes_day(self, book: Book, day: int) -> None:
        """The day of a close stays open."""
        super().close(book, day - 1)

    @replaces("close", "Keep the latest day closed.")
    def close_reopens(self, book: Book, day: int) -> None:
        """Closing an earlier day reopens later ones."""
        book.closed_through = day

    @replaces("close", "Read either the carried balance or the lines behind it, not both.")
    def close_doubles_balances(self, book: Book, day: int) -> None:
        """A close carries balances forward, and the closed lines are counted too."""
        for lines in book.lines.values():
            carried = sum(cents for on, cents in lines if book.closed_through < on <= day)
            lines.append((day, carried))
        super().close(book, day)

    @replaces("retry", "Look the id up before posting.")
    def retry_posted_twice(self, book: Book, command: Command) -> str:
        """A retried post is posted again."""
        reason = super().retry(book, command)
        if reason == reasons.RETRY and command["op"] == "post":
            return self.post(book, command)
        return reason

    @replaces("write", "Reject a command whose id is accepted with other fields.")
    def id_accepted_twice(self, book: Book, command: Command) -> str:
        """One id is accepted for two different commands."""
        earlier = book.accepted.get(command.get("id", ""), command)
        if earlier == command:
            return super().write(book, command)
        del book.accepted[command["id"]]
        reason = super().write(book, command)
        book.accepted.setdefault(command["id"], earlier)
        return reason

    @replaces("retry", "Compare every field with the accepted command.")
    def conflict_as_duplicate(self, book: Book, command: Command) -> str:
        """A different command under an accepted id is called a duplicate."""
        return reasons.RETRY

    @replaces("retry", "Look at the id before anything else.")
    def closed_before_id(self, book: Book, command: Command) -> str:
        """A retry is rejected once its day is closed."""
        if self.is_closed(book, command["day"], command["op"]):
            return reasons.DAY_CLOSED
        return super().retry(book, command)

    @replaces("post", "Validate first, or write the lines in one transaction.")
    def rejected_lines_kept(self, book: Book, command: Command) -> str:
        """An entry that does not balance is rejected, but leaves lines behind."""
        reason = super().post(book, command)
        if reason == reasons.UNBALANCED:
            book.enter(command["day"], command["lines"][:-1])
        return reason

    @replaces("post", "Require two lines or more.")
    def empty_entry_accepted(self, book: Book, command: Command) -> str:
        """An entry with no lines is accepted."""
        if command["lines"] or self.is_closed(book, command["day"], "post"):
            return super().post(book, command)
        return reasons.POSTED

    @replaces("balance", "Compare with <=, not <.")
    def as_of_exclusive(self, book: Book, account: str, as_of: int | None) -> int:
        """A balance leaves out the lines dated as_of."""
        return super().balance(book, account, None if as_of is None else as_of - 1)

    @replaces("balance", "Test for null, not for a false value.")
    def as_of_zero_is_null(self, book: Book, account: str, as_of: int | None) -> int:
        """as_of 0 is taken to mean no date."""
        return super().balance(book, account, as_of or None)

    @replaces("balance", "When an entry is added, drop the cached balances from its day on.")
    def balance_cache_stale(self, book: Book, account: str, as_of: int | None) -> int:
        """A cached balance is not refreshed when an entry is added on an earlier day."""
        right, lines = super().balance(book, account, as_of), book.lines[account]
        cached: dict[Any, tuple[int, int]] = vars(book).setdefault("cached", {})
        _, lines_seen = cached.setdefault((account, as_of), (right, len(lines)))
        if as_of is None or any(day == as_of for day, _ in lines[lines_seen:]):
            cached[account, as_of] = right, len(lines)
        return cached[account, as_of][0]

    @replaces("balance", KEEP_CENTS_WHOLE)
    def lines_through_float(self, book: Book, account: str, as_of: int | None) -> int:
        """Each line's amount is stored as a float."""
        lines = book.lines[account]
        return sum(through_float(cents) for day, cents in lines if as_of is None or day <= as_of)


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


class ConcurrentJournalFaults(ConcurrentJournal):
    """Judges that also accept the histories which a race can give, since it shows only at times.

    In those, a command acts on the book as it was earlier in the step.
    """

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
