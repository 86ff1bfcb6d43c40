"""Cases for subledger-tieout."""

import unicodedata
from collections.abc import Iterator
from itertools import chain
from typing import Annotated

from lastcent.oracles._contracts.subledger_tieout import Rows, SubledgerTieout
from lastcent.oracles._internal import NUDGES, Alphabet, Case, Draw, Natural, Positive, about, kinds

from .._built_in_cases import Bounds, BuiltInCases, Facts, Limited
from .._generator import Count, Limits


class TieoutLimits(Limits, frozen=True):
    max_amount: Annotated[Positive, about("the largest row, of either sign")] = 10**12
    max_total: Annotated[Positive | None, about("the largest sum of absolute amounts")] = None
    max_rows: Annotated[Count, about("the most rows in one list")] = 500
    max_case_rows: Annotated[Count, about("the most rows in a case")] = 2000
    max_customers: Annotated[Count, about("the most customers")] = 200
    max_day: Annotated[Natural, about("the last day, counted from 0")] = 36500
    names: Annotated[Alphabet, about("any printable text, or the letters a to z")] = "unicode"
    zero_amounts: Annotated[bool, about("a row may be zero")] = True


class TieoutCases(BuiltInCases[SubledgerTieout, TieoutLimits]):
    turns = {"drawn": 20, "tied": 10, "joined": 1, "long": 2}

    def bounds(self) -> Bounds:
        rows = Limited("max_rows")
        return {"control": rows, "sub": Limited("max_customers"), "sub[]": rows}

    def broken_limits(self, case: Case, working: dict[str, int]) -> Facts:
        limits, lists = self.limits, [case["control"], *case["sub"].values()]
        amounts = (abs(cents) for rows in lists for _, cents in rows)
        yield "max_case_rows", sum(map(len, lists)) > limits.max_case_rows
        yield "max_total", limits.max_total and sum(amounts) > limits.max_total
        yield "zero_amounts", not limits.zero_amounts and not all(row[1] for row in chain(*lists))

    def tied(self, draw: Draw) -> Case:
        """Build books whose control has the customers' own rows, and perhaps a stray cent."""
        case = self.long(draw) if draw.chance(6) else self.drawn(draw)
        control = list(chain(*case["sub"].values()))[-self.limits.max_rows :]
        if stray := draw.choice(NUDGES):
            control = [*control[len(control) == self.limits.max_rows :], [0, stray]]
        return self.repair({**case, "control": control})

    def joined(self, draw: Draw) -> Case:
        """Build books whose names and days are so alike that keys made of both collide."""
        name = kinds.Name().replace(alphabet=self.limits.names)
        names = name.alike(draw, min(7, self.limits.max_customers))
        days = [day for day in (1, 11, 111) if day <= self.limits.max_day] or [0]
        sub = {name: [[draw.choice(days), -1]] for name in names}
        return self.repair({"control": [], "sub": sub, "as_of": self.limits.max_day})

    def repair(self, case: Case) -> Case:
        """Cut and scale the books to the limits on the whole case."""
        limits = self.limits
        if not self.joint_breach(case, {}):
            return case
        lists, room = [], limits.max_case_rows
        for rows in (*case["sub"].values(), case["control"]):
            lists.append(rows[:room])
            room -= len(lists[-1])
        total = sum(abs(cents) for rows in lists for _, cents in rows)
        scale = max(1, -(-total // limits.max_total)) if limits.max_total else 1
        lists = [
            [[day, abs(cents) // scale * (1 if cents > 0 else -1)] for day, cents in rows]
            for rows in lists
        ]
        if not limits.zero_amounts:
            lists = [[row for row in rows if row[1]] for rows in lists]
        return {**case, "control": lists[-1], "sub": dict(zip(case["sub"], lists, strict=False))}

    def simpler(self, case: Case) -> Iterator[Case]:
        last_day = self.oracle.last_day(case["as_of"])

        def summed(rows: Rows) -> Rows:
            return [[0, self.oracle.total(rows, last_day)]] if len(rows) > 1 else rows

        yield {**case, "control": summed(case["control"])}
        yield {**case, "sub": {name: summed(rows) for name, rows in case["sub"].items()}}

    def facts(self, case: Case, working: dict[str, int]) -> Facts:
        as_of, sub = case["as_of"], case["sub"]
        last_day = self.oracle.last_day(as_of)
        control, subledger = self.oracle.total(case["control"], last_day), sum(working.values())
        lists = [rows for rows in (case["control"], *sub.values()) if rows]
        days = {day for rows in lists for day, cents in rows if cents}
        yield "books that tie out", control == subledger != 0
        yield "a control a cent above the subledger", control - subledger == 1
        yield "a control a cent below the subledger", control - subledger == -1
        yield "a row dated as_of", as_of in days
        yield "a row the day before as_of", as_of - 1 in days
        yield "a row the day after as_of", as_of + 1 in days
        is_unsorted = any(rows[0][0] > last_day >= rows[-1][0] for rows in lists)
        yield "a row that counts after one that does not", is_unsorted
        yield "a repeated row", any(rows.count(rows[0]) > 1 for rows in lists)
        yield "a row of zero", any(rows[0][1] == 0 for rows in lists)
        yield "no control rows", not case["control"]
        yield "no customers", not sub
        yield "a customer with no rows", [] in sub.values()
        settled = (rows[0] for name, rows in sub.items() if rows and not working[name])
        yield "a customer whose rows cancel", any(n and day <= last_day for day, n in settled)
        yield "a customer one cent in credit", -1 in working.values()
        credit = [name for name, balance in working.items() if balance < 0]
        yield "customers in credit, given out of order", credit != (ordered := sorted(credit))
        may_clash = self.limits.names == "unicode" and len(sub) > 1
        caseless = sorted(ordered, key=str.casefold)
        yield "names in credit that sort otherwise without case", may_clash and ordered != caseless
        in_utf16 = sorted(credit, key=lambda name: name.encode("utf-16-be"))
        yield "names in credit that sort otherwise in UTF-16", may_clash and ordered != in_utf16
        folded = (unicodedata.normalize("NFKC", name).casefold().strip() for name in sub)
        merges = may_clash and len(set(folded)) < len(sub)
        yield "names that fall together when folded or trimmed", merges
        yield "a total past 2^32", max(abs(control), abs(subledger)) > 2**32
        longest = min(self.limits.max_rows, self.limits.max_case_rows)
        has_most = any(len(rows) == longest and rows[-1][0] <= last_day for rows in lists)
        yield "the most rows in a list, the last of which counts", has_most
        yield "the most customers", len(sub) == self.limits.max_customers
