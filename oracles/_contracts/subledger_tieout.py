"""subledger-tieout: customers' balances against the control account."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from msgspec import Meta

from .._oracle import Case, Cents, Field, Law, Record, Step, about
from .base import BuiltIn, DayNumber

Cutoff = Literal["inclusive", "exclusive"]
Direction = Literal["control-minus-subledger", "subledger-minus-control"]
NameOrder = Literal["code-point", "any"]
Rows = list[list[int]]


class Books(Record, frozen=True):
    control: list[tuple[DayNumber, Cents]]
    sub: dict[Annotated[str, Meta(title="customer")], list[tuple[DayNumber, Cents]]]
    as_of: DayNumber


class Tieout(Record, frozen=True):
    control: int
    subledger: int
    difference: int
    credit_balances: list[str]
    open_customers: int


class TieoutRules(Record, frozen=True):
    cutoff: Annotated[Cutoff, about("whether a row dated as_of counts")] = "inclusive"
    difference: Annotated[Direction, about("the difference's sign")] = "control-minus-subledger"
    name_order: Annotated[NameOrder, about("the order of credit_balances")] = "code-point"


class SubledgerTieout(BuiltIn[Books, Tieout, TieoutRules]):
    statement = (
        "A row [day, amount] counts if its day is at most as_of. control is the sum of the "
        "control rows. subledger is the sum of all the customers' balances, negative ones "
        "included. difference is control - subledger, with its sign. credit_balances names the "
        "customers below zero, in Unicode code point order. open_customers counts the balances "
        "that are not zero."
    )
    example = {
        "control": [[1, 500], [9, 70]],
        "sub": {"acme": [[1, 600]], "bolt": [[2, -99], [9, 70]]},
        "as_of": 5,
    }
    fields = {
        "control": Field("cent", "the control is overstated", "the control is understated"),
        "subledger": Field("cent", "customers owe too much", "customers owe too little"),
        "difference": Field("cent", "the gap is misstated", "the gap is misstated"),
        "credit_balances": Field(),
        "open_customers": Field("customer", "a settled one is chased", "an open one is missed"),
    }

    def solve(self, case: Case) -> tuple[dict[str, Any], dict[str, int]]:
        last_day = self.last_day(case["as_of"])
        control = self.total(case["control"], last_day)
        balances = self.balances(case["sub"], last_day)
        subledger = self.subledger(list(balances.values()))
        answer = {
            "control": control,
            "subledger": subledger,
            "difference": self.difference(control, subledger),
            "credit_balances": self.in_credit(balances),
            "open_customers": self.count_open(list(balances.values())),
        }
        return answer, balances

    def last_day(self, as_of: int) -> int:
        return as_of if self.rules.cutoff == "inclusive" else as_of - 1

    def total(self, rows: Rows, last_day: int) -> int:
        return sum([amount for day, amount in rows if day <= last_day])

    def balances(self, sub: dict[str, Rows], last_day: int) -> dict[str, int]:
        return {customer: self.total(rows, last_day) for customer, rows in sub.items()}

    def subledger(self, balances: list[int]) -> int:
        return sum(balances)

    def difference(self, control: int, subledger: int) -> int:
        if self.rules.difference == "control-minus-subledger":
            return control - subledger
        return subledger - control

    def in_credit(self, balances: dict[str, int]) -> list[str]:
        return sorted([customer for customer, balance in balances.items() if balance < 0])

    def count_open(self, balances: list[int]) -> int:
        return len(balances) - balances.count(0)

    def closest(self, case: Case, right: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
        names = given["credit_balances"]
        are_same = sorted(names, key=str) == sorted(right["credit_balances"])
        is_free = self.rules.name_order == "any"
        return {**right, "credit_balances": names} if is_free and are_same else right

    def explain(self, case: Case) -> Iterator[Step]:
        answer, balances = self.solve(case)
        control, subledger, difference, in_credit, count = answer.values()
        last_day = self.last_day(case["as_of"])

        def added(rows: Rows) -> str:
            counted = sum(day <= last_day for day, _ in rows)
            total = self.total(rows, last_day)
            return f"{counted} of {len(rows)} rows count by day {last_day}, and sum to {total}"

        yield Step("control", f"control: {added(case['control'])}")
        for customer, rows in case["sub"].items():
            yield Step("", f'"{customer}": {added(rows)}')
        yield Step("subledger", f"subledger: the customers sum to {subledger}")
        sides = [f"control {control}", f"subledger {subledger}"]
        if self.rules.difference == "subledger-minus-control":
            sides.reverse()
        yield Step("difference", f"difference: {' less '.join(sides)} = {difference}")
        names = ", ".join(f'"{name}"' for name in in_credit)
        yield Step("credit_balances", f"below zero, by code point: {names or 'nobody'}")
        yield Step("open_customers", f"not zero: {count} of {len(balances)} balances")

    def laws(self, case: Case, answer: dict[str, Any]) -> Iterator[Law]:
        control, subledger, difference, names, count = (answer[field] for field in self.fields)
        law = f"the difference is {self.rules.difference.replace('-minus-', ' less ')}"
        holds = difference == self.difference(control, subledger)
        yield Law(law, ("control", "subledger", "difference"), holds)
        law = "credit_balances names only customers of the book, each once"
        yield Law(law, ("credit_balances",), len(set(names) & set(case["sub"])) == len(names))
        law = "open customers include those in credit, and are no more than all"
        holds = len(names) <= count <= len(case["sub"])
        yield Law(law, ("credit_balances", "open_customers"), holds)
