"""Cases for receivables-ageing."""

from collections.abc import Callable
from datetime import date
from typing import Annotated, Literal

from msgspec import Meta

from lastcent.oracles._contracts.receivables_ageing import Item, ReceivablesAgeing, day_of
from lastcent.oracles._internal import Case, DateText, Day, ListOf, Maybe, Number, Positive, about

from .._built_in_cases import Bounds, BuiltInCases, Facts
from .._draw import Draw
from .._generator import Count, Family, Limits, NothingToGenerate, require_order
from .._numbers import NUDGES, clamp, hinted, long_length, magnitude
from .._rounding_cases import MOST_COUNTED
from .._sources import DrawContext, source_of
from .._sources.numbers import column
from .._sources.shaping import Filled, Id, distinct_ids

_LEAST_EDGE, _MOST_EDGE, _MOST_EDGES = -365, 3650, 8
_USUAL_EDGES = ([0, 30, 60, 90], [0, 30, 60], [30, 60, 90, 120], [0], [-30, -1, 0, 30], [90, 365])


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


class AgeingCases(BuiltInCases[ReceivablesAgeing, AgeingLimits]):
    derives_situations = True
    harder_percent = 30
    lists_tiny_cases = False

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

    def bounds(self) -> Bounds:
        fixed = self.fixed
        low, high = (fixed[0], fixed[-1]) if fixed else (_LEAST_EDGE, _MOST_EDGE)
        edges = ListOf(Number(low, high).limited_by("edges"), 1, len(fixed or ()) or _MOST_EDGES)
        return {
            **dict.fromkeys(("as_of", "date", "due"), self.day),
            "edges": Filled(edges.limited_by("edges"), [0]),
            "id": Filled(Id(), "a"),
            "invoice": Filled(Maybe(Id()), None),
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
        """Build a book whose ages sit on the edges, and whose dates sit around as_of."""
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
        is_later = (day_of(row["date"]) > day_of(case["as_of"]) for row in rows)
        if not limits.later_rows and any(is_later):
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

    def facts(self, case: Case, working: list[Item]) -> Facts:
        as_of, edges, credits = case["as_of"], case["edges"], case["credits"][:MOST_COUNTED]
        owed = [item for item in working[:MOST_COUNTED] if item.amount > 0]
        ages = {item.age for item in owed if item.age is not None}
        later = {invoice["id"] for invoice in case["invoices"] if invoice["date"] > as_of}
        counted = [credit for credit in credits if credit["date"] <= as_of]
        paid = {credit["invoice"] for credit in counted}
        paid_later = {credit["invoice"] for credit in credits if credit["date"] > as_of}
        facts: Facts = {
            "an age exactly on an edge": ages.intersection(edges),
            "an age one day past an edge": any(edge + 1 in ages for edge in edges),
            "an invoice that is partly paid": any(left < row["amount"] for row, left, _ in owed),
            "a credit that names no invoice": None in paid,
            "a credit dated on as_of": any(credit["date"] == as_of for credit in counted),
            "an invoice that is paid after as_of": paid_later - later - {None},
            "a credit that counts, for an invoice that does not": paid & later,
            "the same credit twice": any(counted.count(credit) > 1 for credit in counted),
            "an item past 2^32": any(item.amount > 2**32 for item in owed),
            "the most invoices": len(case["invoices"]) == self.limits.max_invoices,
        }
        if self.oracle.rules.age_from == "due":
            facts["an invoice that is not yet due"] = min(ages, default=0) < 0
        return facts
