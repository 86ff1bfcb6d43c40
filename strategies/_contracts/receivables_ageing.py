"""Cases for receivables-ageing."""

from collections.abc import Callable, Iterator
from datetime import date
from itertools import compress
from typing import Annotated, Any, Literal

from msgspec import Meta

from lastcent.oracles._contracts.receivables_ageing import Item, ReceivablesAgeing, day_of
from lastcent.oracles._internal import (
    Case,
    DateText,
    Day,
    ListOf,
    Maybe,
    Money,
    Number,
    Positive,
    about,
)

from .._derived import Derived
from .._draw import Draw
from .._generator import Count, Family, Limits, NothingToGenerate, Solved, require_order
from .._numbers import NUDGES, clamp, hinted, long_length, magnitude
from .._rounding_cases import MOST_COUNTED
from .._sources import DrawContext, source_of
from .._sources.numbers import column
from .._sources.shaping import Filled, Id, distinct_ids

_LEAST_EDGE, _MOST_EDGE, _MOST_EDGES = -365, 3650, 8
_USUAL_EDGES = ([0, 30, 60, 90], [0, 30, 60], [30, 60, 90, 120], [0], [-30, -1, 0, 30], [90, 365])

ON_EDGE = "an age exactly on an edge"
PAST_EDGE = "an age one day past an edge"
NOT_DUE = "an invoice that is not yet due"
PART_PAID = "an invoice that is partly paid"
UNAPPLIED = "a credit that names no invoice"
ON_THE_DAY = "a credit dated on as_of"
PAID_LATER = "an invoice that is paid after as_of"
ADVANCE = "a credit that counts, for an invoice that does not"
REPEATED = "the same credit twice"
WIDE = "an item past 2^32"
LONGEST = "the most invoices"

Edges = Annotated[tuple[int, ...], Meta(min_length=1, max_length=100)]


class AgeingLimits(Limits, frozen=True):
    max_amount: Annotated[Positive, about("the largest row")] = 10**12
    max_invoices: Annotated[Count, about("the most invoices")] = 200
    max_credits: Annotated[Count, about("the most credits")] = 400
    min_date: Annotated[DateText, about("the first date")] = "1990-01-01"
    max_date: Annotated[DateText, about("the last date")] = "2099-12-31"
    edges: Annotated[Literal["any"] | Edges, about("any edges, or one fixed list")] = "any"
    later_rows: Annotated[bool, about("rows dated after as_of")] = True
    unapplied_credits: Annotated[bool, about("credits that name no invoice")] = True
    prepayments: Annotated[bool, about("a credit dated before its invoice")] = True


class AgeingCases(Derived[ReceivablesAgeing, AgeingLimits]):
    limits_type = AgeingLimits
    derives_situations = True

    def __init__(self, oracle: ReceivablesAgeing, limits: AgeingLimits) -> None:
        super().__init__(oracle, limits)
        require_order(limits, "min_date", "max_date")
        self.fixed = None if limits.edges == "any" else list(limits.edges)
        if self.fixed and self.fixed != sorted(set(self.fixed)):
            raise NothingToGenerate("each of the edges must be above the one before")
        try:
            self.day = Day(limits.min_date, limits.max_date).limited_by("max_date", "min_date")
        except ValueError as error:
            raise NothingToGenerate(f"min_date and max_date: {error}") from None
        self.days = source_of(self.day)

    def kinds(self) -> dict[str, Any]:
        limits, day, fixed = self.limits, self.day, self.fixed
        amount = Money(1, limits.max_amount).limited_by("max_amount")
        low, high = (fixed[0], fixed[-1]) if fixed else (_LEAST_EDGE, _MOST_EDGE)
        edges = ListOf(Number(low, high).limited_by("edges"), 1, len(fixed or ()) or _MOST_EDGES)
        invoice = {"id": Filled(Id(), "a"), "date": day, "due": day, "amount": amount}
        credit = {"date": day, "amount": amount, "invoice": Filled(Maybe(Id()), None)}
        return {
            "as_of": day,
            "edges": Filled(edges.limited_by("edges"), [0]),
            "invoices": ListOf(invoice, 0, limits.max_invoices).limited_by("max_invoices"),
            "credits": ListOf(credit, 0, limits.max_credits).limited_by("max_credits"),
        }

    def families(self) -> dict[Family, int]:
        return {self.drawn: 39, self.long: 1}

    def drawn(self, draw: Draw) -> Case:
        counts = (0, 1, 1, 1, 2, 2, 3, 3, 4, 7)
        return self.book(draw, draw.choice((1, *counts)), draw.choice((0, *counts)))

    def long(self, draw: Draw) -> Case:
        # Mostly one list is long at a time.
        way, limits = draw.integer(0, 6), self.limits
        invoices = long_length(draw, 0, limits.max_invoices) if way < 4 else draw.integer(1, 5)
        credits = long_length(draw, 0, limits.max_credits) if way > 2 else draw.integer(0, 5)
        return self.book(draw.bulk(), invoices, credits)

    def book(self, draw: Draw, invoice_count: int, credit_count: int) -> Case:
        """Rows whose ages sit on the edges, and whose dates sit around as_of."""
        limits, context = self.limits, DrawContext(draw)
        as_of, edges = self.days.one(context), self.fixed or self.edges(context)
        day = self.dating(context, day_of(as_of), edges)
        ids = distinct_ids(draw, min(invoice_count, limits.max_invoices), "inv")
        amounts = column(context, len(ids), 1, limits.max_amount)
        invoices = []
        for id, amount in zip(ids, amounts, strict=True):
            first, terms = day(), draw.choice((0, 30, 30, 14, 1, 60, 400))
            if self.oracle.rules.age_from == "due" and draw.chance(75):
                first -= terms
            dated, due = self.written(first), self.written(first + terms)
            invoices.append({"id": id, "date": dated, "due": due, "amount": amount})
        credits = self.credits(context, invoices, min(credit_count, limits.max_credits), day)
        return self.repair(
            {"as_of": as_of, "edges": edges, "invoices": invoices, "credits": credits}
        )

    def edges(self, context: DrawContext) -> list[int]:
        draw = context.draw
        if draw.chance(50):
            return draw.choice(_USUAL_EDGES)
        edges = [draw.choice((0, 1, -1, 30, _LEAST_EDGE, draw.integer(-40, 100)))]
        for _ in range(draw.integer(0, _MOST_EDGES - 1)):
            step = draw.choice((1, 7, 30, 30, 365)) if draw.chance(60) else magnitude(draw, 1, 4000)
            edges.append(min(_MOST_EDGE, edges[-1] + step))
        if draw.chance(context.hinted):
            edges[-1] = hinted(draw, _LEAST_EDGE, _MOST_EDGE)
        return edges

    def dating(self, context: DrawContext, as_of: int, edges: list[int]) -> Callable[[], int]:
        draw = context.draw

        def day() -> int:
            way = draw.integer(0, 19)
            if way < 10:
                return as_of - draw.choice(edges) - draw.choice((0, 0, 1, 1, -1))
            if way < 13:
                return as_of + draw.choice(NUDGES)
            if way < 17:
                return as_of - draw.integer(-10, max(0, edges[-1]) + 40)
            return day_of(self.days.one(context))

        return day

    def credits(
        self, context: DrawContext, invoices: list[Case], count: int, day: Callable[[], int]
    ) -> list[Case]:
        draw, credits = context.draw, list[Case]()
        owed = {invoice["id"]: invoice["amount"] for invoice in invoices}
        loose = draw.choice((0, 25, 25, 60)) if self.limits.unapplied_credits else 0
        for amount in column(context, count, 1, self.limits.max_amount):
            invoice = draw.choice(invoices) if invoices and not draw.chance(loose) else None
            if credits and draw.chance(15):
                credit = draw.choice(credits)
                credit = credit | {"date": self.written(day())} if draw.chance(30) else credit
            elif invoice:
                left, after = owed[invoice["id"]], draw.choice((0, 0, 1, -1, 10))
                when = day_of(invoice["date"]) + after if draw.chance(30) else day()
                part = draw.integer(1, max(1, left * len(invoices) // max(len(invoices), count)))
                amount = draw.choice(
                    (left, left - 1, left // 2, part, part, part) if count < 30 else (part,)
                )
                credit = {"date": self.written(when), "amount": amount, "invoice": invoice["id"]}
            else:
                # The amount of an open invoice tempts an engine to match the two.
                amount = draw.choice(invoices)["amount"] if invoices and draw.chance(20) else amount
                credit = {"date": self.written(day()), "amount": amount, "invoice": None}
            if credit["invoice"]:
                owed[credit["invoice"]] -= min(credit["amount"], owed[credit["invoice"]])
            credits.append(credit)
        return credits

    def written(self, day: int) -> str:
        return date.fromordinal(clamp(day, self.day.low, self.day.high)).isoformat()

    def repair(self, case: Case) -> Case:
        limits, invoices, credits = self.limits, dict[str, Case](), []
        last = "9" if limits.later_rows else case["as_of"]
        for invoice in case["invoices"]:
            if invoice["date"] > last or invoice["date"] > invoice["due"]:
                invoice = invoice | {"date": min(last, invoice["due"])}
            is_taken = invoice["id"] in invoices
            invoice = invoice | {"id": f"{len(invoices)}-again"} if is_taken else invoice
            invoices[invoice["id"]] = invoice
        owed = {id: invoice["amount"] for id, invoice in invoices.items()}
        for credit in case["credits"]:
            id, amount, dated = credit["invoice"], credit["amount"], min(last, credit["date"])
            if id in owed:
                amount = min(amount, owed[id])
                owed[id] -= amount
                dated = dated if limits.prepayments else max(dated, invoices[id]["date"])
            if amount and (id in owed or (id is None and limits.unapplied_credits)):
                credits.append({"date": dated, "amount": amount, "invoice": id})
        edges = self.fixed or sorted(set(case["edges"]))
        return {**case, "edges": edges, "invoices": list(invoices.values()), "credits": credits}

    def joint_breach(self, case: Case, working: list[Item]) -> str | None:
        limits, rows = self.limits, (*case["invoices"], *case["credits"])
        if self.fixed and case["edges"] != self.fixed:
            return "edges"
        if not limits.later_rows and any(
            day_of(row["date"]) > day_of(case["as_of"]) for row in rows
        ):
            return "later_rows"
        invoices = {invoice["id"]: invoice for invoice in case["invoices"]}
        owed = {id: invoice["amount"] for id, invoice in invoices.items()}
        for credit in case["credits"]:
            if (id := credit["invoice"]) is None:
                if not limits.unapplied_credits:
                    return "unapplied_credits"
            elif id not in invoices:
                return "what is tried: a credit for an invoice that is not listed"
            elif not limits.prepayments and day_of(credit["date"]) < day_of(invoices[id]["date"]):
                return "prepayments"
            else:
                owed[id] -= credit["amount"]
        if min(owed.values(), default=0) < 0:
            return "what is tried: credits that sum to more than their invoice"
        return None

    def harder(self, draw: Draw, solved: Solved) -> Iterator[Solved]:
        # The rows are aimed at the edges already.
        return super().harder(draw, solved) if draw.chance(30) else iter(())

    def tiny(self) -> list[Case]:
        return []

    def situations(self) -> list[str]:
        return [
            *(ON_EDGE, PAST_EDGE, PART_PAID, UNAPPLIED, ON_THE_DAY, PAID_LATER, ADVANCE, REPEATED),
            *(WIDE, LONGEST, *[NOT_DUE] * (self.oracle.rules.age_from == "due")),
        ]

    def met(self, case: Case, working: list[Item]) -> set[str]:
        as_of, edges = case["as_of"], case["edges"]
        found = {LONGEST} if len(case["invoices"]) == self.limits.max_invoices else set()
        for row, amount, age in working[:MOST_COUNTED]:
            if amount > 0 and age is not None:
                facts = (
                    age in edges,
                    age - 1 in edges,
                    age < 0,
                    amount < row["amount"],
                    amount > 2**32,
                )
                found.update(compress((ON_EDGE, PAST_EDGE, NOT_DUE, PART_PAID, WIDE), facts))
        later = {invoice["id"] for invoice in case["invoices"] if invoice["date"] > as_of}
        credits = case["credits"][:MOST_COUNTED]
        for index, credit in enumerate(credits):
            id, counts = credit["invoice"], credit["date"] <= as_of
            facts = (
                counts and id is None,
                credit["date"] == as_of,
                not counts and id is not None and id not in later,
                counts and id in later,
                counts and credit in credits[:index],
            )
            found.update(compress((UNAPPLIED, ON_THE_DAY, PAID_LATER, ADVANCE, REPEATED), facts))
        return found
