"""The plugin that the manual of 0.1.0 showed. It stands for users' code: do not edit it."""

from lastcent.conformance import Contract
from lastcent.oracles import Field, Law, Oracle, Record, Step
from lastcent.strategies import Generator, Limits


class Sale(Record, frozen=True):
    total: int


class CashRules(Record, frozen=True):
    coin: int = 5


class CashRounding(Oracle[CashRules]):
    name = "cash-rounding"
    statement = "Round the total to the nearest coin, halves away from zero."
    input_type, answer_type, rules_type = Sale, int, CashRules
    spread = True  # The target is called as cash_rounding(total).
    example = {"total": 1003}
    fields = {"due": Field("cent", "the customer overpays", "the shop is short")}
    alternatives = {"coin": (5, 10)}  # What diagnosis tries.

    def solve(self, case):
        coins, rest = divmod(abs(case["total"]), self.rules.coin)
        due = (coins + self.rounds_up(rest)) * self.rules.coin
        return (due if case["total"] >= 0 else -due), rest  # The answer, and the working.

    def rounds_up(self, rest):
        return 2 * rest >= self.rules.coin

    def explain(self, case):
        due, rest = self.solve(case)
        yield Step("due", f"{case['total']} is {rest} past a coin, and rounds to {due}")

    def laws(self, case, answer):
        yield Law("the amount can be paid in coins", ("due",), answer["due"] % self.rules.coin == 0)


class CashLimits(Limits, frozen=True):
    max_amount: int = 10**12


class CashCases(Generator[CashRounding, CashLimits]):
    limits_type = CashLimits

    def families(self):
        return {self.any_total: 1}  # Each family, and its turns in a round.

    def any_total(self, draw):
        top = self.limits.max_amount // 10 ** draw.integer(0, 11)
        return {"total": draw.integer(-top, top)}

    def breach(self, case, working):
        return "max_amount" if abs(case["total"]) > self.limits.max_amount else None

    def situations(self):
        return ["a refund", "rounded up", "rounded down"]

    def met(self, case, working):
        if case["total"] < 0:
            yield "a refund"
        if working:
            yield "rounded up" if self.oracle.rounds_up(working) else "rounded down"


CONTRACT = Contract(CashRounding, CashCases)


@CONTRACT.fault("always-up", "any odd cent costs a whole coin", "Round to the nearest coin.")
class AlwaysUp(CashRounding):
    def rounds_up(self, rest):
        return rest > 0
