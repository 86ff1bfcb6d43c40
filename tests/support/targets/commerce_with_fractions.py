"""Seven commerce contracts under every house rule, model-written from their statement alone.

These cross-check the oracles, so they follow the statement word for word, in plain fractions
and with no regard for speed.
"""

import math
from datetime import date
from fractions import Fraction
from itertools import combinations

HALF = Fraction(1, 2)
MODES = {
    "half-up": lambda value: math.floor(value + HALF),
    "half-even": round,
    "half-down": lambda value: math.ceil(value - HALF),
    "floor": math.floor,
    "ceil": math.ceil,
}


def _check(value, *options):
    # A misspelt rule must fail, or a test would quietly check the default instead.
    if value not in options:
        raise ValueError(f"{value!r} is not one of {', '.join(options)}")


def _pick(value, options):
    _check(value, *options)
    return options[value]


def _round(value, mode, negatives="mirror"):
    _check(negatives, "mirror", "signed")
    if value < 0 and negatives == "mirror":
        return -_round(-value, mode)
    return _pick(mode, MODES)(value)


def _round_to_places(value, places, mode):
    return Fraction(_round(value * 10**places, mode), 10**places)


def _split(total, weights):
    """Split by largest remainder, the earliest on a tie."""
    if total == 0:
        return [0] * len(weights)
    if total < 0:
        return [-part for part in _split(-total, weights)]
    whole = sum(weights)
    shares = [Fraction(total * weight, whole) for weight in weights]
    parts = [math.floor(share) for share in shares]
    queue = sorted(range(len(parts)), key=lambda i: (parts[i] - shares[i], i))
    for i in queue[: total - sum(parts)]:
        parts[i] += 1
    return parts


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
    _check(inclusive_rounds, "tax", "net", "line-net")

    def rounded(value):
        return _round(value, rounding, negatives)

    def amounts(line):
        """Give the amount that S sums, and the amount that is taxed."""
        full = Fraction(line["quantity"]) * Fraction(line["price"])
        off = Fraction(line["percent_off"]) / 100
        exact = full * (1 - off) - line["amount_off"]
        stepwise = rounded(full) - rounded(rounded(full) * off) - line["amount_off"]
        choices = {
            "first": (rounded(exact), rounded(exact)),
            "stepwise": (stepwise, stepwise),
            "after-tax": (rounded(exact), exact),
            "never": (exact, exact),
        }
        return _pick(round_lines, choices)

    quantities = [Fraction(line["quantity"]) for line in x["lines"]]
    rates = [Fraction(line["rate"]) for line in x["lines"]]
    pairs = [amounts(line) for line in x["lines"]]
    parts = _split(x["discount"], [abs(amount) for amount, _ in pairs])
    summed = [pairs[i][0] - part for i, part in enumerate(parts)]
    taxed = [pairs[i][1] - part for i, part in enumerate(parts)]

    inclusive = x["inclusive"]
    if inclusive and inclusive_rounds == "line-net":
        summed = taxed = [rounded(taxed[i] * 100 / (100 + rate)) for i, rate in enumerate(rates)]
        inclusive = False

    def tax_on(items):
        """Give the tax on some pairs of an amount and a rate, rounded once."""
        if not inclusive:
            return rounded(sum(amount * rate / 100 for amount, rate in items))
        if inclusive_rounds == "tax":
            return rounded(sum(amount * rate / (100 + rate) for amount, rate in items))
        net = sum(amount * 100 / (100 + rate) for amount, rate in items)
        return rounded(sum(amount for amount, _ in items)) - rounded(net)

    def line_tax(i):
        if tax_per == "line":
            return tax_on([(taxed[i], rates[i])])
        if quantities[i] == 0:
            return 0
        return rounded(tax_on([(taxed[i] / quantities[i], rates[i])]) * quantities[i])

    by_rate = []
    for rate in sorted(set(rates)):
        members = [i for i, named in enumerate(rates) if named == rate]
        total = rounded(sum(summed[i] for i in members))
        if tax_per in ("line", "unit"):
            tax = sum(map(line_tax, members))
        else:
            tax = tax_on([(taxed[i], rate) for i in members])
        by_rate.append([total - tax if inclusive else total, tax])

    if tax_per == "invoice":
        tax = tax_on([(taxed[i], rate) for i, rate in enumerate(rates)])
    else:
        tax = sum(rate_tax for _, rate_tax in by_rate)
    net = rounded(sum(summed)) - (tax if inclusive else 0)
    return {"net": net, "tax": tax, "gross": net + tax, "by_rate": by_rate}


def partial_refund(x, *, method="cumulative", prorate="net", rounding="half-up"):
    _check(prorate, "net", "gross", "discount")
    if prorate == "discount" and method in ("per-return", "per-unit"):
        raise ValueError(f"prorate=discount does not go with method={method}")

    def given(figure, n, returned):
        """Give how much of a figure has gone back, after returns of these many units."""
        back = total = 0
        for units in returned:
            total = given_after(figure, n, back, total, units)
            back += units
        return total

    def given_after(figure, n, back, total, units):
        k = back + units
        if k == n:
            return figure
        each = Fraction(figure, n)
        methods = {
            "cumulative": lambda: _round(each * k, rounding),
            "remaining": lambda: figure - _round(each * (n - k), rounding),
            "running": lambda: total + _round(Fraction(figure - total, n - back) * units, rounding),
            "per-return": lambda: min(figure, total + _round(each * units, rounding)),
            "per-unit": lambda: min(figure, total + _round(each, rounding) * units),
            "first": lambda: figure // n * k + min(k, figure % n),
            "last": lambda: figure // n * k + max(0, figure % n - (n - k)),
            "any": lambda: math.floor(each * k),
        }
        return _pick(method, methods)()

    def rise(figure, n, returned):
        return given(figure, n, returned) - given(figure, n, returned[:-1])

    history = [[] for _ in x["lines"]]
    answer = {"net": [], "tax": [], "gross": []}
    for index, asked in x["returns"]:
        line, returned = x["lines"][index], history[index]
        n = line["quantity"]
        returned.append(min(asked, n - sum(returned)))
        paid = n * line["price"] - line["discount"]
        tax = rise(line["tax"], n, returned)
        if prorate == "net":
            net = rise(paid, n, returned)
        elif prorate == "gross":
            net = rise(paid + line["tax"], n, returned) - tax
        else:
            net = returned[-1] * line["price"] - rise(line["discount"], n, returned)
        answer["net"].append(net)
        answer["tax"].append(tax)
        answer["gross"].append(net + tax)
    return answer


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
    _check(step_rounding, *MODES)
    if base_places is not None and rate_places is not None:
        raise ValueError("base_places does not go with rate_places")
    source, target = Fraction(x["source"]["rate"]), Fraction(x["target"]["rate"])
    quote = "direct" if source == 1 else "inverse" if target == 1 else "cross"
    major = Fraction(x["amount"], 10 ** x["source"]["places"])
    if base_places is not None and quote == "cross":
        converted = _round_to_places(major / source, base_places, step_rounding) * target
    elif rate_places is not None and quote != "direct":
        converted = major * _round_to_places(target / source, rate_places, step_rounding)
    else:
        converted = major * target / source
    return _round(converted * 10 ** x["target"]["places"] / unit, rounding, negatives) * unit


def minor_units(x, *, rounding="half-up", negatives="mirror"):
    places = x["currency"]["places"]
    minor = _round(Fraction(x["amount"]) * 10**places, rounding, negatives)
    whole, rest = divmod(abs(minor), 10**places)
    text = f"{whole}.{rest:0{places}d}" if places else str(whole)
    return {"minor": minor, "text": "-" + text if minor < 0 else text}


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
    _check(dead_heat, "stake", "at-least-stake", "winnings")
    _check(deduction, "winnings", "exchange")

    def factor(leg, side):
        number = Fraction(leg["price"])
        readers = {
            "decimal": lambda: number,
            "fractional": lambda: 1 + number,
            "american": lambda: 1 + (number / 100 if number > 0 else -100 / number),
        }
        d, r = _pick(price_format, readers)(), Fraction(leg["deduction"])
        p = 1 + (d - 1) * (1 - r)
        if deduction == "exchange" and r > 0:
            p = max(_round_to_places(d * (1 - r), 2, "half-up"), Fraction("1.01"))
        if side == "place":
            p = 1 + (p - 1) * Fraction(leg["terms"])
        s = min(1, Fraction(leg["places_left"], leg["tied"]))
        if x["each_way"] and side == "win":
            s = Fraction(1, leg["tied"])
        paid = {"stake": s * p, "at-least-stake": max(1, s * p), "winnings": 1 + s * (p - 1)}
        factors = {
            "win": paid[dead_heat],
            "place": paid[dead_heat] if side == "place" else 0,
            "half-win": (1 + d) / 2,
            "void": 1,
            "half-lose": HALF,
            "lose": 0,
        }
        return _pick(leg["result"], factors)

    lines = [
        choice
        for side in (["win", "place"] if x["each_way"] else ["win"])
        for size in x["sizes"]
        for choice in combinations([factor(leg, side) for leg in x["legs"]], size)
    ]
    cost = _pick(stake_per, {"line": x["stake"], "ticket": Fraction(x["stake"], len(lines))})
    returns = [cost * math.prod(line) for line in lines]
    rounded_apart = _pick(round_per, {"ticket": [sum(returns)], "line": returns})
    payout = sum(_round(value, rounding) for value in rounded_apart)
    return {"staked": int(cost * len(lines)), "payout": payout}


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
    lots = []
    taken = {}  # For each redemption: the lots it took from, and what each has not had back.

    def is_live(lot, day):
        if lot["expires"] is None or day < lot["expires"]:
            return True
        return day == lot["expires"] and expiry_day == "usable"

    def earn(command):
        lots.append({"holds": command["amount"], "expires": command["expires"]})
        return command["amount"]

    def balance(command):
        return sum(lot["holds"] for lot in lots if is_live(lot, command["day"]))

    def redeem(command):
        taken[command["id"]] = []
        if balance(command) < command["amount"] and shortfall == "reject":
            return 0
        live = [lot for lot in lots if is_live(lot, command["day"])]
        if order == "soonest-expiry":
            live.sort(key=lambda lot: (lot["expires"] is None, lot["expires"] or 0))
        wanted = command["amount"]
        for lot in live:
            points = min(wanted, lot["holds"])
            lot["holds"] -= points
            wanted -= points
            taken[command["id"]].append({"lot": lot, "owed": points})
        return command["amount"] - wanted

    def refund(command):
        draws, day = taken[command["of"]], command["day"]
        if sum(draw["owed"] for draw in draws) < command["amount"]:
            return 0
        wanted, fresh = command["amount"], 0
        for draw in reversed(draws) if refund_order == "last-taken" else draws:
            points = min(wanted, draw["owed"])
            draw["owed"] -= points
            wanted -= points
            if reissue == "all" or (reissue == "expired" and not is_live(draw["lot"], day)):
                fresh += points
            else:
                draw["lot"]["holds"] += points
        if fresh:
            earn({"amount": fresh, "expires": None if reissue_life is None else day + reissue_life})
        return command["amount"]

    operations = {"earn": earn, "redeem": redeem, "refund": refund, "balance": balance}
    return [_pick(command["op"], operations)(command) for command in x["commands"]]


def receivables_ageing(x, *, age_from="due", unapplied="aged"):
    _check(age_from, "due", "date")
    _check(unapplied, "aged", "current", "separate", "excluded")

    def age(day):
        return (date.fromisoformat(x["as_of"]) - date.fromisoformat(day)).days

    invoices = [row for row in x["invoices"] if age(row["date"]) >= 0]
    credits = [row for row in x["credits"] if age(row["date"]) >= 0]
    items = []
    for invoice in invoices:
        paid = sum(credit["amount"] for credit in credits if credit["invoice"] == invoice["id"])
        items.append((age(invoice[age_from]), invoice["amount"] - paid))

    ids = [invoice["id"] for invoice in invoices]
    loose = [credit for credit in credits if credit["invoice"] not in ids]
    if unapplied == "aged":
        items += [(age(credit["date"]), -credit["amount"]) for credit in loose]
    if unapplied == "current":
        items += [(0, -credit["amount"]) for credit in loose]

    buckets = [0] * (len(x["edges"]) + 1)
    for days, amount in items:
        buckets[next((i for i, edge in enumerate(x["edges"]) if edge >= days), -1)] += amount
    if unapplied == "separate":
        buckets.append(-sum(credit["amount"] for credit in loose))
    return {"buckets": buckets, "balance": sum(buckets)}
