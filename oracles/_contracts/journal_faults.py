"""Known faults of journal."""

from .._faults import Catalogue
from .._machine import KEEP_CENTS_WHOLE, through_float
from .._oracle import Case
from . import journal as reasons
from .journal import Book, Command, Journal

FAULTS = Catalogue(Journal)
fault = FAULTS.add


@fault(
    "reversed-entry-left-out",
    "a reversed entry is left out of balances, while its reversal is counted",
    "Count both the entry and its reversal, each on its own day.",
)
class ReversedLeftOut(Journal):
    def undo(self, book: Book, command: Command) -> str:
        reason = super().undo(book, command)
        if reason == reasons.REVERSED:
            entry = book.accepted[command["of"]]
            book.enter(entry["day"], entry["lines"], sign=-1)
        return reason


@fault("reversed-twice", "an entry can be reversed again", "Record that an entry is reversed.")
class ReversedTwice(Journal):
    def undo(self, book: Book, command: Command) -> str:
        book.reversed.clear()
        return super().undo(book, command)


@fault("post-on-closed-day", "a post is accepted on a closed day", "Check the day of each post.")
class PostOnClosed(Journal):
    def is_closed(self, book: Book, day: int, op: str) -> bool:
        return op != "post" and super().is_closed(book, day, op)


@fault(
    "reversal-on-closed-day",
    "a reversal is accepted on a closed day",
    "Send reversals through the same check as posts.",
)
class ReversalOnClosed(Journal):
    def is_closed(self, book: Book, day: int, op: str) -> bool:
        return op != "reverse" and super().is_closed(book, day, op)


@fault("close-excludes-day", "the day of a close stays open", "Compare with <=, not <.")
class CloseExcludesDay(Journal):
    def close(self, book: Book, day: int) -> None:
        super().close(book, day - 1)


@fault("close-reopens", "closing an earlier day reopens later ones", "Keep the latest day closed.")
class CloseReopens(Journal):
    def close(self, book: Book, day: int) -> None:
        book.closed_through = day


@fault(
    "close-doubles-balances",
    "a close carries balances forward, and the closed lines are counted too",
    "Read either the carried balance or the lines behind it, not both.",
)
class CloseDoubles(Journal):
    def close(self, book: Book, day: int) -> None:
        for lines in book.lines.values():
            carried = sum(cents for on, cents in lines if book.closed_through < on <= day)
            lines.append((day, carried))
        super().close(book, day)


@fault("retry-posted-twice", "a retried post is posted again", "Look the id up before posting.")
class RetryPosted(Journal):
    def retry(self, book: Book, command: Command) -> str:
        reason = super().retry(book, command)
        if reason == reasons.RETRY and command["op"] == "post":
            return self.post(book, command)
        return reason


@fault(
    "id-accepted-twice",
    "one id is accepted for two different commands",
    "Reject a command whose id is accepted with other fields.",
)
class IdAcceptedTwice(Journal):
    def write(self, book: Book, command: Command) -> str:
        earlier = book.accepted.get(command.get("id", ""), command)
        if earlier == command:
            return super().write(book, command)
        del book.accepted[command["id"]]
        reason = super().write(book, command)
        book.accepted.setdefault(command["id"], earlier)
        return reason


@fault(
    "conflict-as-duplicate",
    "a different command under an accepted id is called a duplicate",
    "Compare every field with the accepted command.",
)
class ConflictAsDuplicate(Journal):
    def retry(self, book: Book, command: Command) -> str:
        return reasons.RETRY


@fault(
    "closed-before-id",
    "a retry is rejected once its day is closed",
    "Look at the id before anything else.",
)
class ClosedBeforeId(Journal):
    def retry(self, book: Book, command: Command) -> str:
        if self.is_closed(book, command["day"], command["op"]):
            return reasons.DAY_CLOSED
        return super().retry(book, command)


@fault(
    "rejected-lines-kept",
    "an entry that does not balance is rejected, but leaves lines behind",
    "Validate first, or write the lines in one transaction.",
)
class RejectedLinesKept(Journal):
    def post(self, book: Book, command: Command) -> str:
        reason = super().post(book, command)
        if reason == reasons.UNBALANCED:
            book.enter(command["day"], command["lines"][:-1])
        return reason


@fault("empty-entry-accepted", "an entry with no lines is accepted", "Require two lines or more.")
class EmptyAccepted(Journal):
    def post(self, book: Book, command: Command) -> str:
        if command["lines"] or self.is_closed(book, command["day"], "post"):
            return super().post(book, command)
        return reasons.POSTED


@fault("as-of-exclusive", "a balance leaves out the lines dated as_of", "Compare with <=, not <.")
class AsOfExclusive(Journal):
    def balance(self, book: Book, account: str, as_of: int | None) -> int:
        return super().balance(book, account, None if as_of is None else as_of - 1)


@fault(
    "as-of-zero-is-null",
    "as_of 0 is taken to mean no date",
    "Test for null, not for a false value.",
)
class ZeroIsNull(Journal):
    def balance(self, book: Book, account: str, as_of: int | None) -> int:
        return super().balance(book, account, as_of or None)


@fault(
    "balance-cache-stale",
    "a cached balance is not refreshed when an entry is added on an earlier day",
    "When an entry is added, drop the cached balances of its day and of every later day.",
)
class StaleCache(Journal):
    def solve(self, case: Case) -> tuple[list[str | int], list[str]]:
        self.cached: dict[tuple[str, int], tuple[int, int]] = {}
        return super().solve(case)

    def balance(self, book: Book, account: str, as_of: int | None) -> int:
        right, lines = super().balance(book, account, as_of), book.lines[account]
        if as_of is None:
            return right
        _, lines_seen = self.cached.setdefault((account, as_of), (right, len(lines)))
        if any(day == as_of for day, _ in lines[lines_seen:]):
            self.cached[account, as_of] = right, len(lines)
        return self.cached[account, as_of][0]


@fault("lines-through-float", "each line's amount is stored as a float", KEEP_CENTS_WHOLE)
class LinesThroughFloat(Journal):
    def balance(self, book: Book, account: str, as_of: int | None) -> int:
        lines = book.lines[account]
        return sum(through_float(cents) for day, cents in lines if as_of is None or day <= as_of)
