"""payment-holds: money that is reserved, captured in parts, released and refunded."""

from dataclasses import dataclass
from typing import Literal

from lastcent.oracles import Choice, Money, Number, Ref, command, model, read

AMOUNT = Money(1, 10**12)
REJECTED = "rejected"


@dataclass
class Hold:
    amount: int
    expires: int
    captured: int = 0
    is_closed: bool = False


@model(idempotent=True, concurrent=True, durable=True)
class PaymentHolds:
    """One account's funds, with holds that are captured in parts, voided or left to expire.

    A hold reserves funds until it is closed, or until hold_days have passed. A capture takes
    money from the balance, and its refunds together give back no more than it took.
    """

    def __init__(
        self,
        *,
        hold_days: int = 7,
        captures: Literal["many", "one"] = "many",
        over_capture_percent: int = 0,
        void_after_capture: bool = True,
    ) -> None:
        self.hold_days, self.captures = hold_days, captures
        self.over_capture_percent = over_capture_percent
        self.void_after_capture = void_after_capture
        self.posted, self.today = 0, 0
        self.holds: dict[str, Hold] = {}
        self.refundable: dict[str, int] = {}

    @command(amount=AMOUNT)
    def deposit(self, amount: int) -> None:
        self.posted += amount

    @command(amount=AMOUNT)
    def authorise(self, id: str, amount: int) -> str:
        if amount > self.available():
            return REJECTED
        self.holds[id] = Hold(amount, expires=self.today + self.hold_days)
        return "ok"

    @command(hold=Ref("authorise"), amount=AMOUNT, final=Choice(False, True))
    def capture(self, id: str, hold: str, amount: int, final: bool) -> str:
        if hold not in self.holds or not self.is_open(held := self.holds[hold]):
            return REJECTED
        excess = held.captured + amount - held.amount
        if excess * 100 > held.amount * self.over_capture_percent:
            return REJECTED
        # What goes beyond the hold was never reserved, so it needs free funds.
        if self.over_capture_percent and excess > self.available():
            return REJECTED
        held.captured += amount
        held.is_closed = final or self.captures == "one" or excess >= 0
        self.posted -= amount
        self.refundable[id] = amount
        return "ok"

    @command(hold=Ref("authorise"))
    def void(self, hold: str) -> str:
        held = self.holds.get(hold)
        if not held or not self.is_open(held) or (held.captured and not self.void_after_capture):
            return REJECTED
        held.is_closed = True
        return "ok"

    @command(capture=Ref("capture"), amount=AMOUNT)
    def refund(self, capture: str, amount: int) -> str:
        if amount > self.refundable.get(capture, 0):
            return REJECTED
        self.refundable[capture] -= amount
        self.posted += amount
        return "ok"

    @command(days=Number(1, 31))
    def wait(self, days: int) -> None:
        self.today += days

    @read()
    def balance(self) -> int:
        return self.posted

    @read()
    def available(self) -> int:
        open_holds = [held for held in self.holds.values() if self.is_open(held)]
        return self.posted - sum(held.amount - held.captured for held in open_holds)

    def is_open(self, held: Hold) -> bool:
        return not held.is_closed and self.today < held.expires
