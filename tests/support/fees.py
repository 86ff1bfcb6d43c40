"""A very small contract, written as a plugin would be, so that a whole check takes milliseconds."""

from typing import Literal

from lastcent.conformance import Contract
from lastcent.oracles import Field, InvalidInput, Law, Oracle, Record, Step
from lastcent.strategies import Generator, Limits


class Payments(Record):
    amounts: list[int]


class FeeRules(Record):
    rounding: Literal["half-up", "floor"] = "half-up"


class FeeLimits(Limits):
    max_amount: int = 10**6
    refunds: bool = True


class Fees(Oracle):
    name = "fees"
    statement = "The fee is 3% of the total of the payments. A refund costs nothing."
    input_type = Payments
    answer_type = int
    rules_type = FeeRules
    example = {"amounts": [100, 50]}
    fields = {"fee": Field("cent")}
    alternatives = {"rounding": ("half-up", "floor")}

    def validate(self, case):
        if not case["amounts"]:
            raise InvalidInput("amounts: there are none")

    def total(self, amounts):
        return sum(amount for amount in amounts if amount > 0)

    def solve(self, case):
        half = 50 if self.rules.rounding == "half-up" else 0
        return (3 * self.total(case["amounts"]) + half) // 100, None

    def explain(self, case):
        yield Step("fee", "3% of the total")

    def laws(self, case, answer):
        yield Law("a fee is never negative", ("fee",), answer["fee"] >= 0)


class FeeCases(Generator):
    limits_type = FeeLimits

    def families(self):
        return {self.drawn: 1}

    def drawn(self, draw):
        most = min(self.limits.max_amount, 10 ** draw.integer(1, 6))
        least = -most // 4 if self.limits.refunds else 0
        return {"amounts": [draw.integer(least, most) for _ in range(draw.integer(1, 4))]}

    def breach(self, case, working):
        if max(map(abs, case["amounts"])) > self.limits.max_amount:
            return "max_amount"
        return "refunds" if min(case["amounts"]) < 0 and not self.limits.refunds else None

    def situations(self):
        return ["a refund", "several payments"]

    def met(self, case, working):
        if min(case["amounts"]) < 0:
            yield "a refund"
        if len(case["amounts"]) > 1:
            yield "several payments"


FEES = Contract(Fees, FeeCases)
right_fee = Fees.under({}).answer


@FEES.fault("refunds-netted", "Refunds are taken off the total.", "Leave them out.")
class RefundsNetted(Fees):
    def total(self, amounts):
        return sum(amounts)


@FEES.fault("total-capped", "The total stops at 999,999.", "Widen the column.")
class TotalCapped(Fees):
    def total(self, amounts):
        return min(999_999, super().total(amounts))
