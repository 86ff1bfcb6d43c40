"""All six contracts under every house rule, written from their statement alone.

These cross-check the oracles, so they take another route on purpose: fractions, prefix
sums and recomputing from history, with no regard for speed.
"""

import math
from fractions import Fraction
from itertools import accumulate

HALF = Fraction(1, 2)


def _pick(value, options):
    # A misspelt rule must fail, or a test would quietly check the default instead.
    if value not in options:
        raise ValueError(f"{value!r} is not one of {', '.join(options)}")
    return options[value]


def _round(value, mode):
    """Round a fraction that is at least zero; no contract rounds a negative one."""
    modes = {
        "half-up": lambda v: math.floor(v + HALF),
        "half-even": round,
        "half-down": lambda v: math.ceil(v - HALF),
        "floor": math.floor,
        "ceil": math.ceil,
    }
    return _pick(mode, modes)(value)


def _round_to(value, step, mode):
    return _round(Fraction(value) / step, mode) * step


def _fixed(value, places, mode):
    digits = str(_round(value * 10**places, mode)).zfill(places + 1)
    return f"{digits[:-places]}.{digits[-places:]}"


def _price(text, price_format):
    number = Fraction(text)
    readers = {
        "decimal": lambda: number,
        "fractional": lambda: 1 + number,
        "american": lambda: 1 + (number / 100 if number > 0 else -100 / number),
    }
    return _pick(price_format, readers)()


def _steps(totals):
    return [totals[i] - totals[i - 1] for i in range(1, len(totals))]


def refund_clawback(
    x, *, rounding="half-up", method="cumulative", earn_rate=None, shortfall="debt"
):
    earned, total = x["earned"], x["order_total"]
    rate = Fraction(earned, total) if earn_rate is None else Fraction(earn_rate)

    def points(cents):
        return _round(rate * cents, rounding)

    if points(total) != earned:
        raise ValueError(f"{total} cents at a rate of {rate} do not earn {earned} points")

    refunded = [min(cents, total) for cents in accumulate(x["refunds"], initial=0)]
    methods = {
        "cumulative": lambda: [points(cents) for cents in refunded],
        "per-refund": lambda: [
            min(owed, earned) for owed in accumulate(map(points, _steps(refunded)), initial=0)
        ],
        "remaining": lambda: [earned - points(total - cents) for cents in refunded],
        "full-only": lambda: [earned if cents == total else 0 for cents in refunded],
        "any-refund": lambda: [earned if cents > 0 else 0 for cents in refunded],
    }
    owed = _pick(method, methods)()

    # No claw is negative, so collecting once at the end equals collecting each in turn.
    net = x["balance"] - owed[-1]
    endings = {
        "debt": (max(net, 0), max(-net, 0)),
        "negative": (net, 0),
        "forgive": (max(net, 0), 0),
    }
    balance, debt = _pick(shortfall, endings)
    return {"claws": _steps(owed), "balance": balance, "debt": debt}


def parlay_settlement(
    legs,
    stake_cents,
    *,
    payout_rounding="floor",
    payout_unit=1,
    payout_from="exact",
    payout_cap=None,
    price_format="decimal",
    leg_places=None,
    push="drop",
    void="drop",
):
    ruled = {"push": push, "void": void}
    outcomes = [ruled.get(result, result) for _, result in legs]

    def leg_factor(d, outcome):
        factors = {
            "win": d,
            "half-win": (1 + d) / 2,
            "drop": 1,
            "void-bet": 1,
            "half-lose": HALF,
            "lose": 0,
        }
        value = _pick(outcome, factors)
        if leg_places is None:
            return value
        return _round_to(value, Fraction(1, 10**leg_places), "half-up")

    exact = math.prod(
        (leg_factor(_price(leg[0], price_format), outcomes[i]) for i, leg in enumerate(legs)),
        start=Fraction(1),
    )
    if "void-bet" in outcomes and "lose" not in outcomes:
        exact = Fraction(1)

    factor = _fixed(exact, 4, "half-up")
    basis = _pick(payout_from, {"exact": exact, "rounded": Fraction(factor)})
    payout = _round_to(stake_cents * basis, payout_unit, payout_rounding)
    return [factor, payout if payout_cap is None else min(payout, payout_cap)]


def subledger_tieout(
    x, *, cutoff="inclusive", difference="control-minus-subledger", name_order="code-point"
):
    last_day = x["as_of"] - _pick(cutoff, {"inclusive": 0, "exclusive": 1})
    sign = _pick(difference, {"control-minus-subledger": 1, "subledger-minus-control": -1})
    backwards = _pick(name_order, {"code-point": False, "any": True})

    def balance(rows):
        ordered = sorted(rows, key=lambda row: row[0])
        prefix_sums = list(accumulate((amount for _, amount in ordered), initial=0))
        return prefix_sums[sum(day <= last_day for day, _ in rows)]

    control = balance(x["control"])
    subledger = balance([row for rows in x["sub"].values() for row in rows])
    in_credit = [name for name, rows in x["sub"].items() if balance(rows) < 0]
    in_debit = [name for name, rows in x["sub"].items() if balance(rows) > 0]
    return {
        "control": control,
        "subledger": subledger,
        "difference": sign * (control - subledger),
        "credit_balances": sorted(in_credit, key=lambda n: list(map(ord, n)), reverse=backwards),
        "open_customers": len(in_credit) + len(in_debit),
    }


def journal(x, *, reversal_day="given"):
    on_original_day = _pick(reversal_day, {"given": False, "original": True})
    accepted = []  # The only state: everything else is derived from it when asked for.

    def history(op):
        return [command for command in accepted if command["op"] == op]

    def entry(entry_id):
        return next((post for post in history("post") if post["id"] == entry_id), None)

    def booked_day(command):
        if command["op"] == "reverse" and on_original_day:
            return entry(command["of"])["day"]
        return command["day"]

    def balance(account, as_of):
        def net(post):
            return sum(amount for name, amount in post["lines"] if name == account)

        def counted(op):
            return [c for c in history(op) if as_of is None or booked_day(c) <= as_of]

        return sum(map(net, counted("post"))) - sum(net(entry(c["of"])) for c in counted("reverse"))

    def result(command):
        if command["op"] == "balance":
            return balance(command["account"], command["as_of"])
        if command["op"] == "close":
            return "ok"
        if any(earlier.get("id") == command["id"] for earlier in accepted):
            return "duplicate" if command in accepted else "rejected"
        if command["op"] == "post":
            amounts = [amount for _, amount in command["lines"]]
            valid = len(amounts) >= 2 and sum(amounts) == 0
        else:
            undone = [reversal["of"] for reversal in history("reverse")]
            valid = entry(command["of"]) is not None and command["of"] not in undone
        if valid and all(booked_day(command) > close["day"] for close in history("close")):
            return "ok"
        return "rejected"

    results = []
    for command in x["commands"]:
        results.append(result(command))
        if results[-1] == "ok":
            accepted.append(command)
    return results


def allocation(total, weights, *, leftover="largest-remainder"):
    if total < 0:
        return [-part for part in allocation(-total, weights, leftover=leftover)]

    shares = [total * Fraction(weight, sum(weights)) for weight in weights]
    floors = [math.floor(share) for share in shares]
    ranks = {
        "largest-remainder": lambda i: (-(shares[i] % 1), i),
        "first": lambda i: i,
        "last": lambda i: -i,
        "largest-weight": lambda i: (-weights[i], i),
        # The default order backwards, whole shares last: it differs whenever a cent is left.
        "any": lambda i: (shares[i] % 1 == 0, shares[i] % 1, -i),
    }
    queue = sorted((i for i, weight in enumerate(weights) if weight), key=_pick(leftover, ranks))
    lucky = queue[: total - sum(floors)]
    return [part + lucky.count(i) for i, part in enumerate(floors)]


def odds_conversion(price, source, target, *, decimal_places=2, rounding="half-up"):
    d = _price(price, source)
    profit = d - 1
    writers = {
        "decimal": lambda: _fixed(d, decimal_places, rounding),
        "american": lambda: (
            f"+{_round(100 * profit, rounding)}" if d >= 2 else f"-{_round(100 / profit, rounding)}"
        ),
        "fractional": lambda: f"{profit.numerator}/{profit.denominator}",
    }
    return _pick(target, writers)()
