"""receivables-ageing: open invoices on a day, in buckets by age."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import Annotated, Any, Literal, NamedTuple

from .._kinds import DateText
from .._oracle import Case, Cents, Field, Law, Record, Step, about
from .._spelling import as_date
from .base import BuiltIn, PositiveCents

AgeFrom = Literal["due", "date"]
Unapplied = Literal["aged", "current", "separate", "excluded"]


class Receivable(Record, frozen=True):
    id: str
    date: DateText
    due: DateText
    amount: PositiveCents


class Credit(Record, frozen=True):
    date: DateText
    amount: PositiveCents
    invoice: str | None


class Receivables(Record, frozen=True):
    as_of: DateText
    edges: list[int]
    invoices: list[Receivable]
    credits: list[Credit]


class Ageing(Record, frozen=True):
    buckets: list[Cents]
    balance: Cents


class AgeingRules(Record, frozen=True):
    age_from: Annotated[AgeFrom, about("the date that an invoice is aged from")] = "due"
    unapplied: Annotated[Unapplied, about("where an unapplied credit goes")] = "aged"


class Item(NamedTuple):
    """What is open of an invoice, or an unapplied credit. With no age, it is shown apart."""

    row: Case
    amount: int
    age: int | None


class ReceivablesAgeing(BuiltIn[Receivables, Ageing, AgeingRules]):
    statement = (
        "Rows dated up to and including as_of count. A credit comes off its invoice if that "
        "counts too, and is otherwise an item of its own, below zero, due on its date. An item's "
        "age is as_of less its due date, in days. It goes in the bucket of the first edge that is "
        "not below its age, or else in a last bucket. balance is the sum of the buckets."
    )
    example = {
        "as_of": "2024-03-31",
        "edges": [0, 30, 60],
        "invoices": [
            {"id": "a", "date": "2024-01-31", "due": "2024-03-01", "amount": 10000},
            {"id": "b", "date": "2024-01-30", "due": "2024-02-29", "amount": 4000},
        ],
        "credits": [
            {"date": "2024-03-10", "amount": 2500, "invoice": "a"},
            {"date": "2024-04-02", "amount": 4000, "invoice": "b"},
            {"date": "2024-03-31", "amount": 700, "invoice": None},
        ],
    }
    fields = {
        "buckets": Field("cent", "debt of this age is overstated", "debt of this age is hidden"),
        "balance": Field("cent", "receivables are overstated", "receivables are understated"),
    }

    def solve(self, case: Case) -> tuple[dict[str, Any], list[Item]]:
        items, edges = self.items(case), case["edges"]
        buckets = [0] * (len(edges) + (2 if self.rules.unapplied == "separate" else 1))
        for item in items:
            self.enter(buckets, edges, item)
        return {"buckets": buckets, "balance": sum([item.amount for item in items])}, items

    def items(self, case: Case) -> list[Item]:
        """Return what is open of each invoice that counts, and then the unapplied credits."""
        as_of, rules = day_of(case["as_of"]), self.rules
        invoices = self.counted(case["invoices"], as_of)
        owed = {invoice["id"]: invoice["amount"] for invoice in invoices}
        unapplied = []
        for credit in self.counted(case["credits"], as_of):
            if credit["invoice"] in owed:
                owed[credit["invoice"]] -= credit["amount"]
            elif rules.unapplied != "excluded":
                unapplied.append(Item(credit, -credit["amount"], self.credit_age(credit, as_of)))
        return [
            Item(invoice, owed[invoice["id"]], self.age(day_of(invoice[rules.age_from]), as_of))
            for invoice in invoices
        ] + unapplied

    def counted(self, rows: list[Case], as_of: int) -> list[Case]:
        return [row for row in rows if day_of(row["date"]) <= as_of]

    def age(self, day: int, as_of: int) -> int:
        return as_of - day

    def credit_age(self, credit: Case, as_of: int) -> int | None:
        if self.rules.unapplied == "aged":
            return self.age(day_of(credit["date"]), as_of)
        return 0 if self.rules.unapplied == "current" else None

    def enter(self, buckets: list[int], edges: list[int], item: Item) -> None:
        buckets[bucket_of(edges, item)] += item.amount

    def problems(self, case: Case) -> Iterator[str]:
        if case["edges"] != sorted(set(case["edges"])):
            yield "edges: expected each to be above the one before"
        yield from _date_problems(case["as_of"], "as_of")
        ids = set()
        for index, invoice in enumerate(case["invoices"]):
            yield from _date_problems(invoice["date"], "invoices[{}].date", index)
            yield from _date_problems(invoice["due"], "invoices[{}].due", index)
            if invoice["due"] < invoice["date"]:
                yield f"invoices[{index}].due: it is before the invoice's date"
            if invoice["id"] in ids:
                yield f"invoices[{index}].id: an earlier invoice has this id"
            ids.add(invoice["id"])
        for index, credit in enumerate(case["credits"]):
            yield from _date_problems(credit["date"], "credits[{}].date", index)

    def explain(self, case: Case) -> Iterator[Step]:
        answer, items = self.solve(case)
        buckets = answer["buckets"]
        for item in items:
            row, place = item.row, f"buckets[{bucket_of(case['edges'], item) % len(buckets)}]"
            what = f"invoice {row['id']}" if "id" in row else f"the credit of {row['date']}"
            age = "unapplied" if item.age is None else f"age {item.age}"
            yield Step(place, f"{what}: {item.amount} open, {age}: {place}")
        yield Step("balance", f"the buckets {buckets} sum to {answer['balance']}")

    def laws(self, case: Case, answer: dict[str, Any]) -> Iterator[Law]:
        holds = sum(answer["buckets"]) == answer["balance"]
        yield Law("the buckets sum to the balance", ("buckets", "balance"), holds)
        if self.rules.unapplied != "excluded":
            invoiced, credited = (
                sum(row["amount"] for row in case[rows] if row["date"] <= case["as_of"])
                for rows in ("invoices", "credits")
            )
            holds = answer["balance"] == invoiced - credited
            yield Law("the balance is the invoices less the credits", ("balance",), holds)


def day_of(text: str) -> int:
    return as_date(text).toordinal()


def bucket_of(edges: list[int], item: Item) -> int:
    """Return the index of the first edge not below the item's age, or -1 if it has no age."""
    return -1 if item.age is None else bisect_left(edges, item.age)


def _date_problems(text: str, place: str, index: int = 0) -> Iterator[str]:
    try:
        as_date(text)
    except ValueError:
        yield f"{place.format(index)}: the calendar has no {text}"
