"""Seven commerce contracts under every house rule, model-written from their statement alone.

These are written as a vendor might: with Decimal, scaled integers, a heap and SQL. Sums and
products are exact, and each division is put off until its result is rounded.
"""

import decimal
import functools
import heapq
import math
import sqlite3
from collections import defaultdict, deque
from contextlib import contextmanager
from decimal import Decimal

EXACT = decimal.Context(prec=5000, traps=[decimal.Inexact, decimal.InvalidOperation])
# ROUND_05UP never lands an inexact quotient on a whole or a half, so it is safe to round again.
QUOTIENT = decimal.Context(prec=80, rounding=decimal.ROUND_05UP)
# Each mode on a magnitude, and then what it does to a negative number under `signed`.
MODES = {
    "half-up": (decimal.ROUND_HALF_UP, decimal.ROUND_HALF_DOWN),
    "half-even": (decimal.ROUND_HALF_EVEN, decimal.ROUND_HALF_EVEN),
    "half-down": (decimal.ROUND_HALF_DOWN, decimal.ROUND_HALF_UP),
    "floor": (decimal.ROUND_DOWN, decimal.ROUND_UP),
    "ceil": (decimal.ROUND_UP, decimal.ROUND_DOWN),
}


def _check(value, *options):
    # A misspelt rule must fail, or a test would quietly check the default instead.
    if value not in options:
        raise ValueError(f"{value!r} is not one of {', '.join(options)}")


def _exactly(function):
    @functools.wraps(function)
    def wrapper(x, **rules):
        with decimal.localcontext(EXACT):
            return function(x, **rules)

    return wrapper


def _divider(mode, negatives="mirror"):
    """Make a function that divides and rounds to a whole number."""
    _check(mode, *MODES)
    _check(negatives, "mirror", "signed")

    def divide(top, bottom=1):
        quotient = QUOTIENT.divide(top, bottom)
        return int(quotient.to_integral_value(MODES[mode][negatives == "signed" and quotient < 0]))

    return divide


def _discount_parts(discount, amounts):
    if not discount:
        return [0] * len(amounts)
    whole = abs(sum(amounts))
    shares = [divmod(abs(discount * amount), whole) for amount in amounts]
    spare = abs(discount) - int(sum(cents for cents, _ in shares))
    lucky = set(heapq.nlargest(spare, range(len(shares)), key=lambda i: shares[i][1]))
    sign = 1 if discount > 0 else -1
    return [sign * (int(cents) + (i in lucky)) for i, (cents, _) in enumerate(shares)]


@_exactly
def invoice_totals(
    x,
    *,
    tax_per="rate",
    round_lines="first",
    inclusive_rounds="tax",
    rounding="half-up",
    negatives="mirror",
):
    _check(tax_per, "rate", "line", "unit", "invoice")
    _check(round_lines, "first", "stepwise", "after-tax", "never")
    _check(inclusive_rounds, "tax", "net", "line-net")
    divide = _divider(rounding, negatives)
    strip_lines = x["inclusive"] and inclusive_rounds == "line-net"
    inclusive = x["inclusive"] and not strip_lines

    def settle(amount, top, bottom, units=1):
        """Round the tax top / bottom that belongs to an amount, for one of its units."""
        if inclusive and inclusive_rounds == "net":
            return divide(amount, units) - divide(amount * bottom - top, bottom * units)
        return divide(top, bottom * units)

    amounts, bases = [], []
    for line in x["lines"]:
        value = Decimal(line["quantity"]) * Decimal(line["price"])
        if round_lines == "stepwise":
            value = divide(value)
            value -= divide(value * Decimal(line["percent_off"]), 100)
        else:
            value -= (value * Decimal(line["percent_off"])).scaleb(-2)
        value -= line["amount_off"]
        amounts.append(value if round_lines == "never" else divide(value))
        bases.append(amounts[-1] if round_lines == "first" else value)

    groups = defaultdict(lambda: {"amount": 0, "base": 0, "tax": 0})
    for i, part in enumerate(_discount_parts(x["discount"], amounts)):
        rate, quantity = Decimal(x["lines"][i]["rate"]), Decimal(x["lines"][i]["quantity"])
        amount, base = amounts[i] - part, bases[i] - part
        if strip_lines:
            amount = base = divide(base * 100, 100 + rate)
        group, divisor = groups[rate], 100 + rate * inclusive
        group["amount"] += amount
        group["base"] += base
        if tax_per == "line":
            group["tax"] += settle(base, base * rate, divisor)
        elif tax_per == "unit" and quantity:
            group["tax"] += divide(quantity * settle(base, base * rate, divisor, quantity))

    by_rate, top, bottom = [], 0, 1
    for rate, group in sorted(groups.items()):
        base, divisor = group["base"], 100 + rate * inclusive
        tax = group["tax"] if tax_per in ("line", "unit") else settle(base, base * rate, divisor)
        by_rate.append([divide(group["amount"]) - tax * inclusive, tax])
        top, bottom = top * divisor + base * rate * bottom, bottom * divisor

    tax = sum(row[1] for row in by_rate)
    if tax_per == "invoice":
        tax = settle(sum(group["base"] for group in groups.values()), top, bottom)
    total = divide(sum(group["amount"] for group in groups.values()))
    gross = total if inclusive else total + tax
    return {"net": gross - tax, "tax": tax, "gross": gross, "by_rate": by_rate}


class _Pot:
    """One figure of a line, paid out as the line's units come back."""

    def __init__(self, cents, units, method, divide):
        self.cents = self.cents_left = cents
        self.units = self.units_left = units
        self.method, self.divide = method, divide

    def take(self, units):
        cents = self.cents_left if units == self.units_left else self.offer(units)
        cents = min(cents, self.cents_left)
        self.cents_left -= cents
        self.units_left -= units
        return cents

    def offer(self, units):
        kept = self.units_left - units
        if self.method == "cumulative":
            due = self.divide(self.cents * (self.units - kept), self.units)
            return due - (self.cents - self.cents_left)
        if self.method == "remaining":
            return self.cents_left - self.divide(self.cents * kept, self.units)
        if self.method == "running":
            return self.divide(self.cents_left * units, self.units_left)
        if self.method == "per-return":
            return self.divide(self.cents * units, self.units)
        if self.method == "per-unit":
            return self.divide(self.cents, self.units) * units
        each = self.cents // self.units
        odd = self.cents_left - each * self.units_left
        if self.method == "first":
            return each * units + min(odd, units)
        # This is `last`, which is also a right answer under `any`.
        return each * units + max(odd - kept, 0)


def partial_refund(x, *, method="cumulative", prorate="net", rounding="half-up"):
    rounded_apart = ("per-return", "per-unit")
    _check(method, "cumulative", "remaining", "running", *rounded_apart, "first", "last", "any")
    _check(prorate, "net", "gross", "discount")
    if prorate == "discount" and method in rounded_apart:
        raise ValueError(f"prorate=discount does not go with method={method}")
    divide = _divider(rounding)
    pots = []
    for line in x["lines"]:
        net = line["quantity"] * line["price"] - line["discount"]
        main = {"net": net, "gross": net + line["tax"], "discount": line["discount"]}[prorate]
        figures = (main, line["tax"])
        pots.append([_Pot(cents, line["quantity"], method, divide) for cents in figures])

    answer = {"net": [], "tax": [], "gross": []}
    for index, units in x["returns"]:
        units = min(units, pots[index][0].units_left)
        net, tax = (pot.take(units) for pot in pots[index])
        if prorate == "gross":
            net -= tax
        elif prorate == "discount":
            net = units * x["lines"][index]["price"] - net
        answer["net"].append(net)
        answer["tax"].append(tax)
        answer["gross"].append(net + tax)
    return answer


@_exactly
def currency_conversion(
    x,
    *,
    rounding="half-up",
    negatives="mirror",
    unit=1,
    base_places=None,
    rate_places=None,
    step_rounding="half-up",
):
    if base_places is not None and rate_places is not None:
        raise ValueError("base_places does not go with rate_places")
    step = _divider(step_rounding)
    amount = Decimal(x["amount"]).scaleb(-x["source"]["places"])
    over, times = Decimal(x["source"]["rate"]), Decimal(x["target"]["rate"])
    if rate_places is not None and over != 1:
        times, over = step(times.scaleb(rate_places), over), 10**rate_places
    elif base_places is not None and 1 not in (over, times):
        amount, over = step(amount.scaleb(base_places), over), 10**base_places
    minor = amount * times * 10 ** x["target"]["places"]
    return unit * _divider(rounding, negatives)(minor, over * unit)


@_exactly
def minor_units(x, *, rounding="half-up", negatives="mirror"):
    places = x["currency"]["places"]
    minor = _divider(rounding, negatives)(Decimal(x["amount"]).scaleb(places))
    return {"minor": minor, "text": format(Decimal(minor).scaleb(-places), "f")}


def _ratio(text):
    top, slash, bottom = text.partition("/")
    return (int(top), int(bottom)) if slash else Decimal(text).as_integer_ratio()


def _leg_factor(leg, side, price_format, dead_heat, deduction):
    """Give a factor as two whole numbers: what comes back, and the stake it comes back on."""
    result = leg["result"]
    if result == "lose" or (result == "place" and side != "place"):
        return 0, 1
    if result in ("void", "half-lose"):
        return 1, 1 if result == "void" else 2

    won, risked = _ratio(leg["price"])
    if price_format == "decimal":
        won -= risked
    elif price_format == "american":
        won, risked = (won, 100) if won > 0 else (100, -won)
    if result == "half-win":
        return 2 * risked + won, 2 * risked

    cut, whole = _ratio(leg["deduction"])
    if cut and deduction == "exchange":
        hundredths = _divider("half-up")(100 * (won + risked) * (whole - cut), risked * whole)
        won, risked = max(hundredths - 100, 1), 100
    else:
        won, risked = won * (whole - cut), risked * whole
    if side == "place":
        top, bottom = _ratio(leg["terms"])
        won, risked = won * top, risked * bottom

    tied = leg["tied"]
    places = 1 if side == "win" else min(leg["places_left"], tied)
    back = won * places + risked * (tied if dead_heat == "winnings" else places)
    if dead_heat == "at-least-stake":
        back = max(back, risked * tied)
    return back, risked * tied


def _paying_lines(factors, size, start=0, top=1, bottom=1):
    if size == 0:
        yield top, bottom
        return
    for i in range(start, len(factors) - size + 1):
        back, risked = factors[i]
        if back:
            yield from _paying_lines(factors, size - 1, i + 1, top * back, bottom * risked)


def bet_settlement(
    x,
    *,
    price_format="decimal",
    rounding="floor",
    round_per="ticket",
    stake_per="line",
    dead_heat="stake",
    deduction="winnings",
):
    _check(price_format, "decimal", "american", "fractional")
    _check(round_per, "ticket", "line")
    _check(stake_per, "line", "ticket")
    _check(dead_heat, "stake", "at-least-stake", "winnings")
    _check(deduction, "winnings", "exchange")
    divide, stake = _divider(rounding), x["stake"]
    sides = ("win", "place") if x["each_way"] else ("straight",)
    count = len(sides) * sum(math.comb(len(x["legs"]), size) for size in x["sizes"])
    shared_by = count if stake_per == "ticket" else 1

    payout, top, bottom = 0, 0, 1
    for side in sides:
        factors = [_leg_factor(leg, side, price_format, dead_heat, deduction) for leg in x["legs"]]
        if round_per == "line":
            for size in x["sizes"]:
                for back, risked in _paying_lines(factors, size):
                    payout += divide(stake * back, shared_by * risked)
            continue
        # In the product of every (risked + back t), the term in t^k sums the lines of k legs.
        terms = [1] + [0] * len(factors)
        for back, risked in factors:
            terms = [
                risked * term + (back * terms[k - 1] if k else 0) for k, term in enumerate(terms)
            ]
        top = top * terms[0] + bottom * sum(terms[size] for size in x["sizes"])
        bottom *= terms[0]
    payout += divide(stake * top, shared_by * bottom)
    return {"staked": stake * count // shared_by, "payout": payout}


class _Account:
    """A running balance, with one heap of lots to spend and another of lots to expire."""

    def __init__(self, by_expiry, grace):
        self.by_expiry, self.grace = by_expiry, grace
        self.balance = 0
        self.holds = {}  # Only live lots are here.
        self.ranks, self.to_spend, self.to_expire = [], [], []

    def open_lot(self, points, expires):
        lot = len(self.ranks)
        self.ranks.append((expires is None, expires or 0) if self.by_expiry else ())
        self.holds[lot] = 0
        self.put(lot, points)
        if expires is not None:
            heapq.heappush(self.to_expire, (expires + self.grace, lot))

    def put(self, lot, points):
        if not self.holds[lot]:
            heapq.heappush(self.to_spend, (self.ranks[lot], lot))
        self.holds[lot] += points
        self.balance += points

    def expire(self, day):
        while self.to_expire and self.to_expire[0][0] <= day:
            self.balance -= self.holds.pop(heapq.heappop(self.to_expire)[1])

    def spend(self, points):
        draws = deque()
        self.balance -= points
        while points:
            lot = self.to_spend[0][1]
            if lot in self.holds:
                drawn = min(points, self.holds[lot])
                self.holds[lot] -= drawn
                points -= drawn
                draws.append((lot, drawn))
            if not self.holds.get(lot):
                heapq.heappop(self.to_spend)
        return draws


def points_ledger(
    x,
    *,
    order="soonest-expiry",
    expiry_day="gone",
    shortfall="reject",
    refund_order="last-taken",
    reissue="none",
    reissue_life=None,
):
    _check(order, "soonest-expiry", "oldest")
    _check(expiry_day, "gone", "usable")
    _check(shortfall, "reject", "partial")
    _check(refund_order, "last-taken", "first-taken")
    _check(reissue, "none", "expired", "all")
    account = _Account(by_expiry=order == "soonest-expiry", grace=int(expiry_day == "usable"))
    stacks, results = {}, []

    def undo(stack, points, day):
        fresh = 0
        while points:
            lot, drawn = stack.pop()
            if drawn > points:
                stack.append((lot, drawn - points))
                drawn = points
            points -= drawn
            if lot in account.holds and reissue != "all":
                account.put(lot, drawn)
            elif reissue != "none":
                fresh += drawn
        if fresh:
            account.open_lot(fresh, reissue_life and day + reissue_life)

    for command in x["commands"]:
        account.expire(command["day"])
        op, points = command["op"], command.get("amount")
        if op == "earn":
            account.open_lot(points, command["expires"])
        elif op == "redeem":
            if points > account.balance:
                points = account.balance if shortfall == "partial" else 0
            stacks[command["id"]] = account.spend(points)
            if refund_order == "first-taken":
                stacks[command["id"]].reverse()
        elif op == "refund":
            if points > sum(drawn for _, drawn in stacks[command["of"]]):
                points = 0
            undo(stacks[command["of"]], points, command["day"])
        else:
            points = account.balance
        results.append(points)
    return results


AGEING_TABLES = """
    CREATE TABLE invoices (id BLOB PRIMARY KEY, date TEXT, aged_from TEXT, amount INTEGER);
    CREATE TABLE credits (invoice BLOB, date TEXT, amount INTEGER);
    CREATE TABLE edges (days INTEGER);
"""
# Each credit is a negative entry that ages with its invoice. A null day marks a separate one.
AGEING_QUERY = """
    WITH entries (day, amount) AS (
        SELECT aged_from, amount FROM invoices WHERE date <= :as_of
        UNION ALL
        SELECT COALESCE(i.aged_from, CASE :unapplied WHEN 'aged' THEN c.date
                                                     WHEN 'current' THEN :as_of END), -c.amount
        FROM credits c LEFT JOIN invoices i ON i.id = c.invoice AND i.date <= :as_of
        WHERE c.date <= :as_of AND (i.id IS NOT NULL OR :unapplied <> 'excluded')
    ), cutoffs (day) AS (SELECT date(:as_of, -days || ' days') FROM edges)
    SELECT CASE WHEN e.day IS NULL THEN -1
                ELSE (SELECT COUNT(*) FROM cutoffs WHERE e.day < cutoffs.day) END AS bucket,
           SUM(amount)
    FROM entries e GROUP BY bucket
"""


_DATABASE = sqlite3.connect(":memory:")
_DATABASE.executescript(AGEING_TABLES)


@contextmanager
def _empty_books():
    try:
        yield _DATABASE
    finally:
        _DATABASE.rollback()


def _blob(text):
    # As bytes, an id compares exactly, whatever characters it holds.
    return None if text is None else text.encode("utf-8", "surrogatepass")


def receivables_ageing(x, *, age_from="due", unapplied="aged"):
    _check(age_from, "due", "date")
    _check(unapplied, "aged", "current", "separate", "excluded")
    invoices = [(_blob(i["id"]), i["date"], i[age_from], i["amount"]) for i in x["invoices"]]
    credits = [(_blob(c["invoice"]), c["date"], c["amount"]) for c in x["credits"]]
    buckets = [0] * (len(x["edges"]) + 1 + (unapplied == "separate"))
    with _empty_books() as db:
        db.executemany("INSERT INTO invoices VALUES (?, ?, ?, ?)", invoices)
        db.executemany("INSERT INTO credits VALUES (?, ?, ?)", credits)
        db.executemany("INSERT INTO edges VALUES (?)", [(edge,) for edge in x["edges"]])
        for bucket, total in db.execute(
            AGEING_QUERY, {"as_of": x["as_of"], "unapplied": unapplied}
        ):
            buckets[bucket] = total
    return {"buckets": buckets, "balance": sum(buckets)}
