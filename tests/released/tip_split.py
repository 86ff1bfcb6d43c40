"""A plugin with every optional member of 0.1.0. It stands for users' code: do not edit it."""

from lastcent.conformance import Contract
from lastcent.oracles import Field, InvalidInput, Oracle, Record, Step
from lastcent.strategies import Generator, Limits


class Jar(Record, frozen=True):
    tips: list[int]
    total: int
    shift: str


class NoRules(Record, frozen=True):
    pass


class TipSplit(Oracle[NoRules]):
    name = "tip-split"
    statement = "Two people share the tips. Either may get the odd cent."
    input_type, answer_type, rules_type = Jar, list[int], NoRules
    example = {"tips": [3, 4], "total": 7, "shift": "late"}
    fields = {"shares": Field("cent")}

    def validate(self, case):
        super().validate(case)
        if case["total"] != sum(case["tips"]) or min(case["tips"], default=0) < 0:
            raise InvalidInput("total: it must be the sum of the tips")
        if case["shift"] not in ("early", "late"):
            raise InvalidInput("shift: it must be early or late")

    def solve(self, case):
        half, odd = divmod(case["total"], 2)
        return [half + odd, half], odd

    def explain(self, case):
        yield Step("shares", f"half of {case['total']}")

    def closest(self, case, right, given):
        return given if given["shares"][::-1] == right["shares"] else right

    def tidy(self, case):
        return {**case, "shift": case["shift"].lower()}

    def describe(self, case):
        return [f"a jar of {case['total']}"]


class TipLimits(Limits, frozen=True):
    max_tips: int = 50


class TipCases(Generator[TipSplit, TipLimits]):
    limits_type = TipLimits

    def families(self):
        return {self.few: 3, self.many: 1}

    def few(self, draw):
        tips = draw.shuffled(draw.some([5, 20, 105, 500]))
        return self.repair({"tips": tips, "total": 0, "shift": draw.choice(["early", "late"])})

    def many(self, draw):
        draw = draw.bulk()
        count = self.limits.max_tips
        tips = [draw.integer(200, 999) if draw.chance(90) else 0 for _ in range(count)]
        return self.repair({"tips": tips, "total": 0, "shift": "late"})

    def tiny(self):
        return [{"tips": [77_777], "total": 77_777, "shift": "early"}]

    def repair(self, case):
        return {**case, "total": sum(case["tips"])}

    def simpler(self, case):
        yield {**case, "tips": [case["total"]]}

    def too_large(self, case):
        return "max_tips" if len(case["tips"]) > self.limits.max_tips else None

    def breach(self, case, working):
        return self.too_large(case)

    def situations(self):
        return ["an odd cent"]

    def met(self, case, working):
        return ["an odd cent"] if working else []


VECTOR = {"input": {"tips": [123_456], "total": 123_456, "shift": "late"}, "expected": [61_728] * 2}
CONTRACT = Contract(TipSplit, TipCases, [VECTOR])
