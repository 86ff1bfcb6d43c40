"""Ten faulty implementations of invoice-totals, under its default rules.

The set is model-written from the contracts alone, with no sight of the generators or oracles.
Each public function is the right implementation with one step changed.
"""

import math
from decimal import Context
from fractions import Fraction

_HALF = Fraction(1, 2)


def _round(value):
    return math.floor(value + _HALF) if value >= 0 else -math.floor(_HALF - value)


def _unit_price(line):
    return Fraction(line["price"]) * (1 - Fraction(line["percent_off"]) / 100)


def _exact(line):
    return Fraction(line["quantity"]) * _unit_price(line) - line["amount_off"]


def _tax(amounts, share):
    return _round(sum(amounts) * share)


def _totals(
    x,
    exact=_exact,
    divide=Fraction,
    tie_break=lambda amount: 0,
    group=lambda rate: rate,
    tax=_tax,
    listed=lambda amounts: True,
):
    amounts = [_round(exact(line)) for line in x["lines"]]
    if x["discount"]:
        cents, sign, whole = abs(x["discount"]), 1 if x["discount"] > 0 else -1, sum(amounts)
        shares = [divide(cents * amount, whole) for amount in amounts]
        parts = [math.floor(share) for share in shares]
        queue = sorted(range(len(parts)), key=lambda i: (-(shares[i] % 1), tie_break(amounts[i])))
        for i in queue[: cents - sum(parts)]:
            parts[i] += 1
        amounts = [amount - sign * parts[i] for i, amount in enumerate(amounts)]

    groups = {}
    for i, line in enumerate(x["lines"]):
        rate = Fraction(line["rate"])
        groups.setdefault(group(rate), (rate, []))[1].append(amounts[i])
    by_rate = []
    for rate, members in sorted(groups.values()):
        owed = tax(members, rate / (100 + rate * x["inclusive"]))
        if listed(members):
            by_rate.append([sum(members) - owed * x["inclusive"], owed])
    net, owed = (sum(row[column] for row in by_rate) for column in (0, 1))
    return {"net": net, "tax": owed, "gross": net + owed, "by_rate": by_rate}


def line_in_decimal64(x):
    """A line's amount is held to 16 significant digits before it is rounded to cents."""

    def exact(line):
        value = _exact(line)
        return Fraction(Context(prec=16).divide(value.numerator, value.denominator))

    return _totals(x, exact=exact)


def rates_keyed_in_basis_points(x):
    """Rates that agree to two decimals share one row, and are taxed at the first of them."""
    return _totals(x, group=lambda rate: int(rate * 100))


def discounted_price_to_six_places(x):
    """The unit price after its percentage is stored to six decimals of a cent."""

    def exact(line):
        price = Fraction(_round(_unit_price(line) * 10**6), 10**6)
        return Fraction(line["quantity"]) * price - line["amount_off"]

    return _totals(x, exact=exact)


def odd_cent_to_larger_line(x):
    """On equal remainders, a cent of the discount goes to the larger line, not the earlier."""
    return _totals(x, tie_break=lambda amount: -abs(amount))


def discount_shares_in_doubles(x):
    """Shares of the discount are doubles, so equal or close remainders can change places."""
    return _totals(x, divide=lambda top, bottom: top / bottom)


def cancelled_rate_left_out(x):
    """A rate whose sales and credits cancel exactly gets no row."""
    return _totals(x, listed=lambda amounts: sum(amounts) != 0 or not any(amounts))


def repeated_lines_merged(x):
    """A line that is the same as the one before is merged with it before rounding."""
    runs = []
    for line in x["lines"]:
        if runs and runs[-1][0] == line:
            runs[-1][1] += 1
        else:
            runs.append([line, 1])
    lines = [
        {**line, "quantity": Fraction(line["quantity"]) * n, "amount_off": line["amount_off"] * n}
        for line, n in runs
    ]
    return _totals({**x, "lines": lines})


def tax_in_batches_of_fifty(x):
    """A rate's lines are taxed fifty at a time, and each batch is rounded."""

    def tax(amounts, share):
        return sum(_tax(amounts[start : start + 50], share) for start in range(0, len(amounts), 50))

    return _totals(x, tax=tax)


def tax_half_follows_invoice_sign(x):
    """A half cent of tax goes the way of the whole invoice, also at a rate of the other sign."""
    sign = -1 if sum(map(_exact, x["lines"])) < 0 else 1

    def tax(amounts, share):
        return sign * math.floor(sign * sum(amounts) * share + _HALF)

    return _totals(x, tax=tax)


def tax_fraction_to_twelve_places(x):
    """The fraction of an inclusive price that is tax is stored to twelve decimals."""

    def tax(amounts, share):
        return _tax(amounts, Fraction(_round(share * 10**12), 10**12))

    return _totals(x, tax=tax)
