"""Four contracts under the default rules, in decimal.Decimal and exactly right."""

from decimal import Context, Decimal, DivisionByZero, Inexact, InvalidOperation, localcontext

# 25 legs of up to 9 digits and a 10-digit stake need 235 digits, far above the usual 28.
# Trapping Inexact turns any digit lost beyond that into an error instead of a wrong cent.
EXACT = Context(prec=300, traps=[Inexact, InvalidOperation, DivisionByZero])
ONE = Decimal(1)
HALF = Decimal("0.5")
HUNDRED = Decimal(100)


def _half_up(dividend, divisor, places=0):
    # Dividing and then quantizing would round twice; the remainder decides exactly.
    quotient, remainder = divmod(dividend.scaleb(places), divisor)
    if 2 * remainder >= divisor:
        quotient += 1
    return quotient.scaleb(-places)


def refund_clawback(x):
    with localcontext(EXACT):
        earned, total, balance = (Decimal(x[key]) for key in ("earned", "order_total", "balance"))
        refunded = clawed = debt = Decimal(0)
        claws = []
        for refund in x["refunds"]:
            refunded = min(refunded + refund, total)
            claw = _half_up(earned * refunded, total) - clawed
            collected = min(claw, balance)
            clawed += claw
            balance -= collected
            debt += claw - collected
            claws.append(int(claw))
        return {"claws": claws, "balance": int(balance), "debt": int(debt)}


def parlay_settlement(legs, stake_cents):
    with localcontext(EXACT):
        product = ONE
        for price, result in legs:
            d = Decimal(price)
            product *= {
                "win": d,
                "half-win": (1 + d) * HALF,
                "push": ONE,
                "void": ONE,
                "half-lose": HALF,
                "lose": Decimal(0),
            }[result]
        return [f"{_half_up(product, ONE, 4):.4f}", int(product * stake_cents)]


def allocation(total, weights):
    with localcontext(EXACT):
        size, whole = Decimal(abs(total)), Decimal(sum(weights))
        # Remainders are compared, not quotients: a rounded quotient can break a true tie.
        shares = [divmod(size * weight, whole) for weight in weights]
        parts = [part for part, _ in shares]
        order = sorted(range(len(shares)), key=lambda i: (-shares[i][1], i))
        for i in order[: int(size - sum(parts))]:
            parts[i] += 1
        return [int(part.copy_sign(total)) for part in parts]


def odds_conversion(price, source, target):
    with localcontext(EXACT):
        # Profit and stake stay apart, since a price such as 10/11 has no finite decimal.
        if source == "decimal":
            profit, stake = Decimal(price) - 1, ONE
        elif source == "american":
            line = Decimal(price)
            profit, stake = (line, HUNDRED) if line > 0 else (HUNDRED, -line)
        else:
            profit, stake = map(Decimal, price.split("/"))

        if target == "decimal":
            return f"{_half_up(profit + stake, stake, 2):.2f}"
        if target == "american":
            if profit >= stake:
                return f"+{_half_up(100 * profit, stake):.0f}"
            return f"-{_half_up(100 * stake, profit):.0f}"
        # Euclid's algorithm works on finite decimals as it does on integers.
        common, rest = profit, stake
        while rest:
            common, rest = rest, common % rest
        return f"{profit // common:.0f}/{stake // common:.0f}"
