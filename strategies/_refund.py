"""Cases for refund-clawback."""

from collections.abc import Iterator
from itertools import accumulate, product
from typing import Annotated

from lastcent.oracles._oracle import Case, Positive, about
from lastcent.oracles._refund import RefundClawback, RefundWorking

from ._draw import Draw
from ._generator import Count, Family, Generator, Limits, PositiveCount, require_order
from ._numbers import NUDGES, WIDTHS, Boundary, amount, clamp, gaps, long_length, magnitude, split

NO_REFUNDS = "no refunds"
NOTHING_EARNED = "no points earned"
RICH_ORDER = "more points than cents"
FULL_IN_PARTS = "a full refund in several parts"
CENT_SHORT = "refunds a cent short of the total"
CENT_OVER = "refunds a cent over the total"
AFTER_FULL = "a refund after the order is fully refunded"
ZERO_REFUND = "a refund of zero"
REPEATED = "a second refund equal to the first"
EXACT_BALANCE = "claws that take exactly the balance"
POINT_SHORT = "a balance one point short"
DEBT_TWICE = "a balance that runs out before the last claw"
WIDE_AMOUNT = "a running sum past 2^32"
WIDE_PRODUCT = "earned x refunded past 2^64"
LONGEST = "the most refunds, the last of which claws"


class RefundLimits(Limits, frozen=True):
    max_amount: Annotated[Positive, about("the largest of any number")] = 10**12
    min_refunds: Annotated[Count, about("the fewest refunds")] = 0
    max_refunds: Annotated[PositiveCount, about("the most refunds")] = 200
    over_refunds: Annotated[bool, about("refunds may sum to more than the total")] = True
    zero_refunds: Annotated[bool, about("a refund may be zero")] = True


class RefundCases(Generator[RefundClawback, RefundLimits]):
    limits_type = RefundLimits

    def __init__(self, oracle: RefundClawback, limits: RefundLimits) -> None:
        super().__init__(oracle, limits)
        require_order(limits, "min_refunds", "max_refunds")
        self.boundary = Boundary("points", oracle.rules.rounding)
        free = limits.over_refunds and limits.zero_refunds and not limits.min_refunds
        self.constrained = bool(oracle.earn_rate) or not free
        self.top = self.top_total = limits.max_amount
        if oracle.earn_rate and oracle.earn_rate[0]:
            self.top_total = clamp(
                self.top * oracle.earn_rate[1] // oracle.earn_rate[0], 1, self.top
            )

    def families(self) -> dict[Family, int]:
        return {
            self.everyday: 7,
            self.on_boundary: 24,
            self.equal_parts: 7,
            self.around_total: 10,
            self.mixed: 6,
            self.wide: 5,
            self.long: 1,
        }

    def everyday(self, draw: Draw) -> Case:
        total = draw.integer(1, min(self.top_total, 50_000))
        earned = min(self.top, total * draw.choice((1, 2, 5, 10, 100)) // 100)
        refunded = total if draw.chance(50) else draw.integer(0, total)
        return self.order(draw, earned, total, split(draw, refunded, draw.integer(1, 4)))

    def on_boundary(self, draw: Draw) -> Case:
        """Refunds solved so that the figure rounded is on a boundary or next to one."""
        if draw.chance(40):
            # A common factor brings the boundary round often, and makes exact ties possible.
            common = magnitude(draw, 1, self.top_total // 2 or 1)
            total = min(
                self.top_total, 2 * common * amount(draw, 1, self.top_total // common // 2 or 1)
            )
            earned = common * amount(draw, 1, self.top // common)
        else:
            earned, total = self.terms(draw)
        points, cents = self.oracle.rate(earned, total)
        rated = [self.boundary.solve(draw, points, cents, 1, total)]
        if draw.chance(30):
            rated.append(self.boundary.solve(draw, points, cents, 1, total))
        method = self.oracle.rules.method
        if method == "per-refund":
            return self.order(draw, earned, total, rated)
        sums = [total - kept for kept in rated] if method == "remaining" else rated
        if draw.chance(20):
            # A single cent that crosses the boundary must claw a whole point.
            sums.append(clamp(sums[0] + draw.choice((-1, 1)), 0, total))
        if draw.chance(40):
            sums.append(total if draw.chance(40) else draw.integer(0, sums[0]))
        return self.order(draw, earned, total, gaps(sorted(sums)))

    def equal_parts(self, draw: Draw) -> Case:
        """Thirds, sevenths and the like: ratios that do not terminate."""
        count = draw.choice((3, 2, 3, 4, 6, 7, 10, 12))
        part = amount(draw, 1, self.top_total // count or 1)
        total = min(self.top_total, part * count + draw.choice((0, 0, 1, count - 1)))
        refunds = [part] * (count + draw.choice(NUDGES))
        return self.order(draw, amount(draw, 0, self.top), total, refunds)

    def around_total(self, draw: Draw) -> Case:
        """Refunds that reach the total, miss it by a cent, or go on past it."""
        earned, total = self.terms(draw)
        refunds = split(draw, min(self.top, total + draw.choice(NUDGES)), draw.integer(1, 3))
        if draw.chance(40):
            refunds += [draw.choice((1, 0, total, self.top))] * draw.integer(1, 2)
        return self.order(draw, earned, total, refunds)

    def mixed(self, draw: Draw) -> Case:
        earned, total = self.terms(draw)
        count = magnitude(draw, 0, 24)
        share = total // (count or 1)
        kinds = draw.some((0, 1, share, total, min(earned, total), None, None))
        refunds = [draw.choice(kinds) for _ in range(count)]
        return self.order(
            draw,
            earned,
            total,
            [min(self.top, draw.integer(0, 2 * share)) if one is None else one for one in refunds],
        )

    def wide(self, draw: Draw) -> Case:
        """A running sum, or its product with the points, beside a machine width."""
        width = draw.choice(WIDTHS)
        if width < self.top_total and draw.chance(50):
            earned, refunded = amount(draw, 1, self.top), width
        else:
            earned = magnitude(draw, clamp(width // self.top_total, 1, self.top), self.top)
            refunded = width // earned // draw.integer(1, 2)
        refunded = clamp(refunded + draw.choice(NUDGES), 1, self.top_total)
        total = amount(draw, refunded, self.top_total)
        return self.order(draw, earned, total, split(draw, refunded, draw.integer(1, 3)))

    def long(self, draw: Draw) -> Case:
        """So many refunds that errors pile up, and small enough that the last still count."""
        count = long_length(draw, self.limits.min_refunds, self.limits.max_refunds)
        draw = draw.bulk()
        total = amount(draw, clamp(count, 1, self.top_total), self.top_total)
        earned = amount(draw, min(count, self.top), self.top)
        share = total // (count or 1) or 1
        if draw.chance(40):
            refunds = [share if draw.chance(85) else self.top] * count
        else:
            most = min(self.top, share * draw.choice((1, 1, 1, 2, 3)))
            refunds = [draw.integer(1, most) for _ in range(count)]
        if refunds and draw.chance(15):
            refunds[draw.choice((-1, -1, 0, count // 2))] = 0
        elif refunds and sum(refunds) < total and draw.chance(80):
            refunds[-1] += total - sum(refunds)
        return self.order(draw, earned, total, refunds)

    def terms(self, draw: Draw) -> tuple[int, int]:
        """Points earned and an order total. Doubles fail only when both are large."""
        if draw.chance(30):
            return draw.integer(0, self.top), draw.integer(1, self.top_total)
        total = amount(draw, 1, self.top_total)
        if draw.chance(15):
            # A rate at or next to a round one invites a shortcut.
            earned = total * draw.choice((1, 1, 2, 10)) // draw.choice((1, 1, 2, 100))
            return clamp(earned + draw.choice(NUDGES), 0, self.top), total
        return amount(draw, 0, self.top), total

    def order(self, draw: Draw, earned: int, total: int, refunds: list[int]) -> Case:
        """Complete a case with a balance, often one that some claw takes to within a point."""
        case: Case = {"earned": earned, "order_total": total, "refunds": refunds, "balance": 0}
        if self.constrained or len(refunds) > self.limits.max_refunds:
            case = self.repair(case)
        kind = draw.integer(0, 9)
        if kind >= 5:
            counted = refunds if kind >= 7 else refunds[: draw.integer(0, len(refunds))]
            owed = self.oracle.round(case["earned"] * min(total, sum(counted)), total)
            case["balance"] = clamp(owed + draw.choice(NUDGES), 0, self.top)
        elif kind >= 3:
            case["balance"] = amount(draw, 0, self.top)
        elif kind >= 1:
            case["balance"] = case["earned"] if kind == 1 else draw.integer(0, case["earned"])
        return case

    def tiny(self) -> Iterator[Case]:
        runs = [run for count in range(4) for run in product(range(count == 3, 4), repeat=count)]
        for run, total, earned, balance in product(runs, range(1, 7), range(5), (0, 1)):
            yield self.repair(
                {"earned": earned, "order_total": total, "refunds": [*run], "balance": balance}
            )

    def repair(self, case: Case) -> Case:
        limits, total = self.limits, case["order_total"]
        refunds = case["refunds"][: limits.max_refunds]
        if not limits.over_refunds:
            refunds = gaps([min(total, running) for running in accumulate(refunds)])
        if not limits.zero_refunds:
            refunds = [refund for refund in refunds if refund]
        missing = limits.min_refunds - len(refunds)
        if missing > 0:
            # Cents taken from the first refund leave the later running sums as they were.
            if refunds and refunds[0] > missing:
                refunds[0] -= missing
            refunds = [1] * missing + refunds
        case = {**case, "refunds": refunds}
        if self.oracle.earn_rate:
            case["earned"] = self.oracle.points(self.oracle.earn_rate, total)
        return case

    def simpler(self, case: Case) -> Iterator[Case]:
        refunds = case["refunds"]
        # Merging keeps the running sums that follow, which dropping would move.
        size = len(refunds)
        while size > 1:
            for start in range(0, len(refunds) - 1, size - 1):
                merged = sum(refunds[start : start + size])
                yield {**case, "refunds": [*refunds[:start], merged, *refunds[start + size :]]}
            size = (size + 1) // 2

    def breach(self, case: Case, working: RefundWorking) -> str | None:
        limits, refunds = self.limits, case["refunds"]
        if max(case["earned"], case["order_total"], case["balance"], *refunds) > self.top:
            return "max_amount"
        if len(refunds) < limits.min_refunds:
            return "min_refunds"
        if len(refunds) > limits.max_refunds:
            return "max_refunds"
        if not limits.over_refunds and sum(refunds) > case["order_total"]:
            return "over_refunds"
        return "zero_refunds" if not limits.zero_refunds and 0 in refunds else None

    def situations(self) -> list[str]:
        return [
            *self.boundary.situations,
            *(NO_REFUNDS, NOTHING_EARNED, RICH_ORDER, FULL_IN_PARTS, CENT_SHORT, CENT_OVER),
            *(AFTER_FULL, ZERO_REFUND, REPEATED, EXACT_BALANCE, POINT_SHORT, DEBT_TWICE),
            *(WIDE_AMOUNT, WIDE_PRODUCT, LONGEST),
        ]

    def met(self, case: Case, working: RefundWorking) -> set[str]:
        if not working:
            return {NO_REFUNDS}
        earned, total, refunds = case["earned"], case["order_total"], case["refunds"]
        points, cents = self.oracle.rate(earned, total)
        found = set()
        # The first few refunds speak for a long run, which would cost more to count than to check.
        for part, _, rated, _ in working[:8]:
            if part and rated and (edge := self.boundary.met(points * rated, cents)):
                found.add(edge)
        if len(working) > 1 and working[0][0] == working[1][0] > 0:
            found.add(REPEATED)
        last, refunded, _, owed = working[-1]
        owed_before = working[-2][3] if len(working) > 1 else 0
        excess = sum(refunds) - total
        if not earned:
            found.add(NOTHING_EARNED)
        elif earned > total:
            found.add(RICH_ORDER)
        if excess == 0 and refunds[0] < total:
            found.add(FULL_IN_PARTS)
        elif excess in (-1, 1):
            found.add(CENT_SHORT if excess < 0 else CENT_OVER)
        if refunds[-1] and not last:
            found.add(AFTER_FULL)
        if 0 in refunds:
            found.add(ZERO_REFUND)
        if owed and owed - case["balance"] in (0, 1):
            found.add(EXACT_BALANCE if owed == case["balance"] else POINT_SHORT)
        if owed > owed_before > case["balance"]:
            found.add(DEBT_TWICE)
        if refunded > 2**32:
            found.add(WIDE_AMOUNT)
        if earned * refunded > 2**64:
            found.add(WIDE_PRODUCT)
        if len(refunds) == self.limits.max_refunds and owed > owed_before:
            found.add(LONGEST)
        return found
