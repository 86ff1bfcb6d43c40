"""Cases for subledger-tieout."""

import unicodedata
from collections.abc import Callable, Iterator
from itertools import chain, product
from typing import Annotated

from lastcent.oracles._oracle import Case, Natural, Positive, about
from lastcent.oracles._tieout import Rows, SubledgerTieout

from ._draw import Draw
from ._generator import Count, Family, Generator, Limits
from ._names import Alphabet, confusable_names, is_allowed, long_names, plain_names
from ._numbers import NUDGES, WIDTHS, amount, any_day, clamp, long_length, magnitude, split

TIES_OUT = "books that tie out"
CENT_OVER = "a control a cent above the subledger"
CENT_UNDER = "a control a cent below the subledger"
ON_CUTOFF = "a row dated as_of"
DAY_BEFORE = "a row the day before as_of"
DAY_AFTER = "a row the day after as_of"
OUT_OF_ORDER = "a row that counts after one that does not"
REPEATED = "a repeated row"
ZERO_ROW = "a row of zero"
NO_CONTROL = "no control rows"
NO_CUSTOMERS = "no customers"
NO_ROWS = "a customer with no rows"
SETTLED = "a customer whose rows cancel"
CENT_CREDIT = "a customer one cent in credit"
UNSORTED = "customers in credit, given out of order"
CASE_ORDER = "names in credit that sort otherwise without case"
UTF16_ORDER = "names in credit that sort otherwise in UTF-16"
ALIKE = "names that fall together when folded or trimmed"
WIDE = "a total past 2^32"
LONGEST = "the most rows in a list, the last of which counts"
MOST_CUSTOMERS = "the most customers"


class TieoutLimits(Limits, frozen=True):
    max_amount: Annotated[Positive, about("the largest row, of either sign")] = 10**12
    max_total: Annotated[Positive | None, about("the largest sum of absolute amounts")] = None
    max_rows: Annotated[Count, about("the most rows in one list")] = 500
    max_case_rows: Annotated[Count, about("the most rows in a case")] = 2000
    max_customers: Annotated[Count, about("the most customers")] = 200
    max_day: Annotated[Natural, about("the last day, counted from 0")] = 36500
    names: Annotated[Alphabet, about("any printable text, or the letters a to z")] = "unicode"
    zero_amounts: Annotated[bool, about("a row may be zero")] = True


class TieoutCases(Generator[SubledgerTieout, TieoutLimits]):
    limits_type = TieoutLimits

    def __init__(self, oracle: SubledgerTieout, limits: TieoutLimits) -> None:
        super().__init__(oracle, limits)
        self.top = min(limits.max_amount, limits.max_total or limits.max_amount)

    def families(self) -> dict[Family, int]:
        return {
            self.everyday: 12,
            self.around_zero: 12,
            self.confusable: 18,
            self.mixed: 10,
            self.in_order: 3,
            self.wide: 5,
            self.long: 2,
            self.crowded: 1,
        }

    def everyday(self, draw: Draw) -> Case:
        """Books that tie out or miss by a cent, with rows around the cutoff."""
        as_of = self.cutoff(draw)
        top = magnitude(draw, 1, self.top)
        sub = {
            name: [
                [self.day(draw, as_of), draw.integer(-top // 2, top)]
                for _ in range(draw.integer(1, 3))
            ]
            for name in plain_names(draw, draw.integer(1, 4))
        }
        return self.mirrored(draw, sub, as_of)

    def around_zero(self, draw: Draw) -> Case:
        """Rows that cancel, exactly or to within a cent, as fractions of a dollar do not."""
        as_of = self.cutoff(draw)
        sub = {}
        for name in plain_names(draw, draw.integer(1, 3)):
            whole, sign = amount(draw, 1, self.top), draw.choice((1, -1))
            parts = split(draw, whole + draw.choice((0, *NUDGES)), draw.integer(1, 4))
            amounts = draw.shuffled([*parts, -whole])
            sub[name] = [[self.counted_day(draw, as_of), sign * one] for one in amounts]
        return self.mirrored(draw, sub, as_of)

    def confusable(self, draw: Draw) -> Case:
        as_of = self.cutoff(draw)
        signs = draw.choice(((-1,), (-1,), (-1, 1)))
        # A few days that share digits, so that keys made of a name and a day can collide too.
        days = [day for day in (1, 11, 111, 0) if day <= self.oracle.last_day(as_of)] or [0]
        sub = {
            name: [[draw.choice(days), draw.choice(signs) * draw.integer(1, 9)]]
            for name in confusable_names(draw, draw.integer(2, 7), self.limits.names)
        }
        return self.books([], sub, as_of) if draw.chance(50) else self.mirrored(draw, sub, as_of)

    def in_order(self, draw: Draw) -> Case:
        """Rows by date, as ledgers keep them, and then a late entry that is dated earlier."""
        count = magnitude(draw, 2, 70) if draw.chance(50) else draw.integer(2, 40)
        draw = draw.bulk()
        as_of, top = self.cutoff(draw), amount(draw, 1, self.top)
        rows = [[self.day(draw, as_of), draw.integer(-top, top)] for _ in range(count)]
        rows.sort(reverse=draw.chance(25))
        if draw.chance(70):
            rows.insert(draw.choice((count, count, count - 1, 0)), [self.day(draw, as_of), top])
        return (
            self.books(rows, {}, as_of)
            if draw.chance(50)
            else self.books([], {"acme": rows}, as_of)
        )

    def mixed(self, draw: Draw) -> Case:
        """A few days and amounts at a time, so that rows repeat, and lists that may be empty."""
        as_of, size = self.cutoff(draw), amount(draw, 1, self.top)
        days = [self.day(draw, as_of) for _ in range(draw.integer(1, 4))]
        amounts = draw.some((1, -1, 0, size, -size, amount(draw, 1, self.top)))

        def rows() -> Rows:
            count = magnitude(draw, 0, 16)
            return [[draw.choice(days), draw.choice(amounts)] for _ in range(count)]

        names = plain_names(draw, magnitude(draw, 0, 12))
        return self.books(rows(), {name: rows() for name in names}, as_of)

    def wide(self, draw: Draw) -> Case:
        """A balance, a total or a difference beside a machine width, from rows that fit."""
        as_of, sign = self.cutoff(draw), draw.choice((1, -1))
        room = self.limits.max_total or 4 * self.top
        total = min(draw.choice(WIDTHS) + draw.choice(NUDGES), 4 * self.top, room)
        parts = split(draw, total, draw.integer(1, 4)) if total <= self.top else [total // 4] * 4
        rows = [[self.counted_day(draw, as_of), sign * part] for part in parts]
        kept = draw.integer(0, len(rows))
        control = [[day, draw.choice((1, -1)) * part] for day, part in rows[kept:]]
        if draw.chance(50):
            return self.books(control, {"acme": rows[:kept]}, as_of)
        sub = {name: [row] for name, row in zip(plain_names(draw, kept), rows, strict=False)}
        return self.books(control, sub, as_of)

    def long(self, draw: Draw) -> Case:
        """Full lists: sums as large as they get, errors that add up, a drift that ends on zero."""
        limits = self.limits
        count = long_length(draw, 0, min(limits.max_rows, limits.max_case_rows))
        draw = draw.bulk()
        as_of, sign = self.cutoff(draw), draw.choice((1, -1))
        lists = clamp(limits.max_case_rows // (count or 1), 1, 8) if draw.chance(15) else 1
        top = min(self.top, (limits.max_total or self.top * count * lists) // (count * lists or 1))
        top = max(1, magnitude(draw, 0, top) if draw.chance(30) else top)
        day: Callable[[Draw, int], int] = self.day if draw.chance(25) else self.counted_day

        def rows() -> Rows:
            kind = draw.integer(0, 3)
            if kind < 2:
                amounts = [top - draw.integer(0, top // 100)] * count
            else:
                amounts = [draw.integer(top // 2 or 1, top) for _ in range(count)]
            if kind == 3 and lists == 1:
                half = amounts[: count // 2]
                amounts[: 2 * len(half)] = half + draw.shuffled([-one for one in half])
            return [[day(draw, as_of), sign * one] for one in amounts]

        if lists == 1 and draw.chance(25):
            # Totals as large as they get, which still tie out or miss by a cent.
            return self.mirrored(draw, {"acme": rows()[1:]}, as_of)
        control = rows() if draw.chance(45) else []
        sub = {name: rows() for name in plain_names(draw, lists - bool(control))}
        return self.books(control, sub, as_of)

    def crowded(self, draw: Draw) -> Case:
        count = long_length(draw, 0, self.limits.max_customers)
        draw = draw.bulk()
        as_of, top = self.cutoff(draw), amount(draw, 1, self.top)
        signs = draw.choice(((-1,), (1,), (-1, 1), (-1, 1, 0)))
        long = draw.chance(20)
        names = long_names(draw, count, self.limits.names) if long else plain_names(draw, count)
        sub = {
            name: [[self.counted_day(draw, as_of), draw.choice(signs) * draw.integer(1, top)]]
            for name in names
        }
        return self.books([], sub, as_of)

    def cutoff(self, draw: Draw) -> int:
        last = self.limits.max_day
        return draw.integer(0, min(last, 31)) if draw.chance(30) else any_day(draw, last)

    def day(self, draw: Draw, as_of: int) -> int:
        if draw.chance(55):
            return clamp(as_of + draw.choice(NUDGES), 0, self.limits.max_day)
        return draw.integer(0, as_of) if draw.chance(55) else amount(draw, 0, self.limits.max_day)

    def counted_day(self, draw: Draw, as_of: int) -> int:
        return draw.integer(0, max(0, self.oracle.last_day(as_of)))

    def mirrored(self, draw: Draw, sub: dict[str, Rows], as_of: int) -> Case:
        """Give the control the customers' rows, and perhaps a stray cent."""
        control = [list(row) for row in chain(*sub.values())]
        if stray := draw.choice(NUDGES):
            control.append([self.counted_day(draw, as_of), stray])
        return self.books(control, sub, as_of)

    def books(self, control: Rows, sub: dict[str, Rows], as_of: int) -> Case:
        """A case cut and scaled to the limits."""
        limits, top = self.limits, self.top
        sub = dict(list(sub.items())[: limits.max_customers])
        lists, room = [], limits.max_case_rows
        for rows in (*sub.values(), control):
            lists.append(rows[: min(room, limits.max_rows)])
            room -= len(lists[-1])
        amounts = [abs(row[1]) for rows in lists for row in rows]
        divisor = -(-sum(amounts) // limits.max_total) if limits.max_total else 1
        if divisor > 1 or max(amounts, default=0) > top:
            scale = max(1, divisor)
            lists = [
                [[day, min(top, abs(one) // scale) * (1 if one > 0 else -1)] for day, one in rows]
                for rows in lists
            ]
        if not limits.zero_amounts:
            lists = [[row for row in rows if row[1]] for rows in lists]
        return {"control": lists[-1], "sub": dict(zip(sub, lists, strict=False)), "as_of": as_of}

    def tiny(self) -> Iterator[Case]:
        rows = [[day, one] for day in (0, 1, 2) for one in (1, -1)] + [[0, 0]]
        short: list[Rows] = [[], *([row] for row in rows)]
        pairs = [[first, second] for first, second in product(rows, repeat=2)]
        subs = [{}, *({"a": one} for one in short + pairs)]
        subs += [{"b": first, "a": second} for first, second in product(short, repeat=2)]
        books = chain(product(short, subs), product(pairs, subs[:4]))
        for (control, sub), as_of in product(books, (0, 1)):
            yield {"control": control, "sub": sub, "as_of": as_of}

    def simpler(self, case: Case) -> Iterator[Case]:
        last_day = self.oracle.last_day(case["as_of"])

        def summed(rows: Rows) -> Rows:
            return [[0, self.oracle.total(rows, last_day)]] if len(rows) > 1 else rows

        yield {**case, "control": summed(case["control"])}
        yield {**case, "sub": {name: summed(rows) for name, rows in case["sub"].items()}}

    def breach(self, case: Case, working: dict[str, int]) -> str | None:
        limits, lists = self.limits, [case["control"], *case["sub"].values()]
        if len(case["sub"]) > limits.max_customers:
            return "max_customers"
        if not all(is_allowed(name, limits.names) for name in case["sub"]):
            return "names"
        if max(map(len, lists)) > limits.max_rows:
            return "max_rows"
        if sum(map(len, lists)) > limits.max_case_rows:
            return "max_case_rows"
        if max([case["as_of"], *[row[0] for rows in lists for row in rows]]) > limits.max_day:
            return "max_day"
        amounts = [abs(row[1]) for rows in lists for row in rows]
        if max(amounts, default=0) > limits.max_amount:
            return "max_amount"
        if limits.max_total is not None and sum(amounts) > limits.max_total:
            return "max_total"
        return "zero_amounts" if not limits.zero_amounts and 0 in amounts else None

    def situations(self) -> list[str]:
        return [
            *(TIES_OUT, CENT_OVER, CENT_UNDER, ON_CUTOFF, DAY_BEFORE, DAY_AFTER, OUT_OF_ORDER),
            *(REPEATED, ZERO_ROW, NO_CONTROL, NO_CUSTOMERS, NO_ROWS, SETTLED, CENT_CREDIT),
            *(UNSORTED, CASE_ORDER, UTF16_ORDER, ALIKE, WIDE, LONGEST, MOST_CUSTOMERS),
        ]

    def met(self, case: Case, working: dict[str, int]) -> set[str]:
        as_of, sub = case["as_of"], case["sub"]
        last_day = self.oracle.last_day(as_of)
        control, subledger = self.oracle.total(case["control"], last_day), sum(working.values())
        credit = [name for name, balance in working.items() if balance < 0]
        ordered = sorted(credit)
        lists = [rows for rows in (case["control"], *sub.values()) if rows]
        days = {day for rows in lists for day, one in rows if one}
        longest = min(self.limits.max_rows, self.limits.max_case_rows)
        facts = {
            TIES_OUT: control == subledger != 0,
            CENT_OVER: control - subledger == 1,
            CENT_UNDER: control - subledger == -1,
            ON_CUTOFF: as_of in days,
            DAY_BEFORE: as_of - 1 in days,
            DAY_AFTER: as_of + 1 in days,
            OUT_OF_ORDER: any(rows[0][0] > last_day >= rows[-1][0] for rows in lists),
            REPEATED: any(rows.count(rows[0]) > 1 for rows in lists),
            ZERO_ROW: any(rows[0][1] == 0 for rows in lists),
            NO_CONTROL: not case["control"],
            NO_CUSTOMERS: not sub,
            NO_ROWS: [] in sub.values(),
            SETTLED: any(
                rows and rows[0][1] and rows[0][0] <= last_day and not working[name]
                for name, rows in sub.items()
            ),
            CENT_CREDIT: -1 in working.values(),
            UNSORTED: credit != ordered,
            WIDE: max(abs(control), abs(subledger)) > 2**32,
            LONGEST: any(len(rows) == longest and rows[-1][0] <= last_day for rows in lists),
            MOST_CUSTOMERS: len(sub) == self.limits.max_customers,
        }
        if self.limits.names == "unicode" and len(sub) > 1:
            folded = {unicodedata.normalize("NFKC", name).casefold().strip() for name in sub}
            facts[ALIKE] = len(folded) < len(sub)
            facts[CASE_ORDER] = ordered != sorted(ordered, key=str.casefold)
            facts[UTF16_ORDER] = ordered != sorted(credit, key=lambda n: n.encode("utf-16-be"))
        return {situation for situation, holds in facts.items() if holds}
