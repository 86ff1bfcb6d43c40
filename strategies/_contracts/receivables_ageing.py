"""Cases for receivables-ageing."""

from typing import Annotated, Literal

from msgspec import Meta

from lastcent.oracles._contracts.receivables_ageing import Item, ReceivablesAgeing, day_of
from lastcent.oracles._internal import Case, DateText, Day, Draw, Positive, about, clamp, kinds

from .._built_in_cases import MOST_COUNTED, Bounds, BuiltInCases, Facts
from .._generator import Count, Generator, Limits, NothingToGenerate, require_order
from .._shaping import Filled, Id, distinct_ids

_LEAST_EDGE, _MOST_EDGE, _MOST_EDGES = -365, 3650, 8
_USUAL_EDGES = ([0, 30, 60, 90], [0, 30, 60], [30, 60, 90, 120], [0], [-30, -1, 0, 30], [-365, 365])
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
    turns = {"drawn": 39, "long": 1}
    derives_situations = True
    harder_percent = 30
    tiny = Generator.tiny  # None: an input has too many fields for every tiny one to be tried.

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
        self.edges = self.kinds()["edges"]
        self.invoiced = kinds.ListOf(kinds.Number(1, limits.max_amount), 0, limits.max_invoices)
        self.credited = kinds.ListOf(kinds.Number(1, limits.max_amount), 0, limits.max_credits)

    def bounds(self) -> Bounds:
        fixed = self.fixed
        low, high = (fixed[0], fixed[-1]) if fixed else (_LEAST_EDGE, _MOST_EDGE)
        edge = kinds.Number(low, high).limited_by("edges")
        edges = kinds.ListOf(edge, 1, len(fixed or ()) or _MOST_EDGES).limited_by("edges")
        return {
            **dict.fromkeys(("as_of", "date", "due"), self.day),
            "edges": Filled(edges, fixed) if fixed else edges,
            "id": Filled(Id(), "a"),
            "invoice": Filled(kinds.Maybe(Id()), None),
        }

    def long(self, draw: Draw) -> Case:
        return self.drawn(draw.bulk(), long=75)

    def drawn(self, draw: Draw, long: int = 0) -> Case:
        """Build a book whose ages sit on the edges, and whose dates sit around as_of."""
        context = kinds.DrawContext(draw, long)
        as_of = day_of(self.day.one(context))
        is_usual = not self.fixed and draw.chance(50)
        edges = draw.choice(_USUAL_EDGES) if is_usual else self.edges.one(context)

        def day() -> int:
            if draw.chance(25):
                return day_of(self.day.one(context))
            return as_of - draw.choice((0, *edges)) - draw.choice((0, 1, *kinds.NUDGES))

        amounts, invoices = self.invoiced.one(context), []
        for id, amount in zip(distinct_ids(draw, len(amounts), "inv"), amounts, strict=True):
            first, terms = day(), draw.choice((0, 30, 30, 14, 1, 60, 400))
            first -= terms if self.oracle.rules.age_from == "due" and draw.chance(75) else 0
            dated, due = self.written(first), self.written(first + terms)
            invoices.append({"id": id, "date": dated, "due": due, "amount": amount})
        credits = [
            {"date": self.written(day()), "amount": amount, "invoice": None}
            for amount in self.credited.one(context)
        ]
        book = {"as_of": self.written(as_of), "edges": edges, "invoices": invoices}
        return self.repair({**book, "credits": self.applied(draw, credits, invoices)})

    def applied(self, draw: Draw, rows: list[Case], invoices: list[Case]) -> list[Case]:
        """Return the credits, most of them made to pay all or part of an invoice."""
        credits: list[Case] = []
        loose = draw.choice((0, 25, 25, 60)) if self.limits.unapplied_credits else 0
        for credit in rows:
            if credits and draw.chance(15):
                credit = draw.choice(credits)
            elif invoices and not draw.chance(loose * 4 // 5):
                invoice = draw.choice(invoices)
                owed = invoice["amount"]
                part = draw.integer(1, owed * len(invoices) // max(len(invoices), len(rows)) or 1)
                amounts = (part,) if rows[30:] else (owed, owed - 1, owed // 2, part, part, part)
                when = day_of(invoice["date"]) + draw.choice((0, 10, *kinds.NUDGES))
                day = self.written(when) if draw.chance(30) else credit["date"]
                # The amount of an open invoice tempts an engine to match the two.
                id = None if draw.chance(loose // 5) else invoice["id"]
                credit = {"date": day, "amount": draw.choice(amounts), "invoice": id}
            credits.append(credit)
        return credits

    def written(self, day: int) -> str:
        return str(self.day.write(clamp(day, self.day.low, self.day.high)))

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

    def broken_limits(self, case: Case, working: list[Item]) -> Facts:
        limits, invoices, credits = self.limits, case["invoices"], case["credits"]
        dates = {invoice["id"]: invoice["date"] for invoice in invoices}
        owed = {invoice["id"]: invoice["amount"] for invoice in invoices}
        applied = [credit for credit in credits if credit["invoice"] in owed]
        for credit in applied:
            owed[credit["invoice"]] -= credit["amount"]
        others = {credit["invoice"] for credit in credits} - owed.keys()
        is_later = (day_of(row["date"]) > day_of(case["as_of"]) for row in (*invoices, *credits))
        is_early = (day_of(row["date"]) < day_of(dates[row["invoice"]]) for row in applied)
        yield "edges", self.fixed and case["edges"] != self.fixed
        yield "later_rows", not limits.later_rows and any(is_later)
        yield "unapplied_credits", not limits.unapplied_credits and None in others
        yield "what is tried: a credit for an invoice that is not listed", others - {None}
        yield "prepayments", not limits.prepayments and any(is_early)
        yield "what is tried: credits that sum to more than their invoice", min([0, *owed.values()])

    def facts(self, case: Case, working: list[Item]) -> Facts:
        as_of, edges, credits = case["as_of"], case["edges"], case["credits"][:MOST_COUNTED]
        owed = [item for item in working[:MOST_COUNTED] if item.amount > 0]
        ages = {item.age for item in owed if item.age is not None}
        later = {invoice["id"] for invoice in case["invoices"] if invoice["date"] > as_of}
        counted = [credit for credit in credits if credit["date"] <= as_of]
        paid = {credit["invoice"] for credit in counted}
        paid_later = {credit["invoice"] for credit in credits if credit["date"] > as_of}
        yield "an age exactly on an edge", ages.intersection(edges)
        yield "an age one day past an edge", any(edge + 1 in ages for edge in edges)
        yield "an invoice that is partly paid", any(left < row["amount"] for row, left, _ in owed)
        yield "a credit that names no invoice", None in paid
        yield "a credit dated on as_of", any(credit["date"] == as_of for credit in counted)
        yield "an invoice that is paid after as_of", paid_later - later - {None}
        yield "a credit that counts, for an invoice that does not", paid & later
        yield "the same credit twice", any(counted.count(credit) > 1 for credit in counted)
        yield "an item past 2^32", any(item.amount > 2**32 for item in owed)
        yield "the most invoices", len(case["invoices"]) == self.limits.max_invoices
        if self.oracle.rules.age_from == "due":
            yield "an invoice that is not yet due", min(ages, default=0) < 0
