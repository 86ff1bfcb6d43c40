"""Known faults of journal."""

from typing import Any

from .._machine import KEEP_CENTS_WHOLE, through_float
from .faults import replaces
from .journal import DAY_CLOSED, POSTED, RETRY, REVERSED, UNBALANCED, Book, Command, Journal


class Faults(Journal):
    @replaces("undo", "Count both the entry and its reversal, each on its own day.")
    def reversed_entry_left_out(self, book: Book, command: Command) -> str:
        """A reversed entry is left out of balances, while its reversal is counted."""
        reason = super().undo(book, command)
        if reason == REVERSED:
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
        if reason == RETRY and command["op"] == "post":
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
        return RETRY

    @replaces("retry", "Look at the id before anything else.")
    def closed_before_id(self, book: Book, command: Command) -> str:
        """A retry is rejected once its day is closed."""
        if self.is_closed(book, command["day"], command["op"]):
            return DAY_CLOSED
        return super().retry(book, command)

    @replaces("post", "Validate first, or write the lines in one transaction.")
    def rejected_lines_kept(self, book: Book, command: Command) -> str:
        """An entry that does not balance is rejected, but leaves lines behind."""
        reason = super().post(book, command)
        if reason == UNBALANCED:
            book.enter(command["day"], command["lines"][:-1])
        return reason

    @replaces("post", "Require two lines or more.")
    def empty_entry_accepted(self, book: Book, command: Command) -> str:
        """An entry with no lines is accepted."""
        if command["lines"] or self.is_closed(book, command["day"], "post"):
            return super().post(book, command)
        return POSTED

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
