"""All six contracts under the default rules, in plain integers."""

from math import gcd


def _half_up(numerator, denominator):
    return (2 * numerator + denominator) // (2 * denominator)


def _parse_decimal(text):
    whole, _, decimals = text.partition(".")
    return int(whole + decimals), 10 ** len(decimals)


def _format_decimal(numerator, denominator, places):
    scale = 10**places
    whole, decimals = divmod(_half_up(numerator * scale, denominator), scale)
    return f"{whole}.{decimals:0{places}d}"


def refund_clawback(x):
    earned, total, balance = x["earned"], x["order_total"], x["balance"]
    refunded = clawed = 0
    claws = []
    for refund in x["refunds"]:
        refunded = min(refunded + refund, total)
        # Rounding the running figure keeps errors from adding up over many refunds.
        owed = _half_up(earned * refunded, total)
        claws.append(owed - clawed)
        clawed = owed
    collected = min(clawed, balance)
    return {"claws": claws, "balance": balance - collected, "debt": clawed - collected}


def parlay_settlement(legs, stake_cents):
    numerator = denominator = 1
    for price, result in legs:
        if result == "win":
            units, scale = _parse_decimal(price)
            numerator *= units
            denominator *= scale
        elif result == "half-win":
            units, scale = _parse_decimal(price)
            numerator *= units + scale
            denominator *= 2 * scale
        elif result == "half-lose":
            denominator *= 2
        elif result == "lose":
            numerator = 0
        elif result not in ("push", "void"):
            raise ValueError(f"unknown result {result!r}")
    return [_format_decimal(numerator, denominator, 4), stake_cents * numerator // denominator]


def subledger_tieout(x):
    as_of = x["as_of"]
    control = sum(amount for day, amount in x["control"] if day <= as_of)
    subledger = open_customers = 0
    credit_balances = []
    for name, rows in x["sub"].items():
        balance = sum(amount for day, amount in rows if day <= as_of)
        subledger += balance
        if balance != 0:
            open_customers += 1
        if balance < 0:
            credit_balances.append(name)
    return {
        "control": control,
        "subledger": subledger,
        "difference": control - subledger,
        "credit_balances": sorted(credit_balances),
        "open_customers": open_customers,
    }


class _Book:
    def __init__(self, accounts):
        self.lines = {account: [] for account in accounts}
        self.accepted = {}
        self.reversible = {}
        self.closed_through = -1  # Day 0 is a real day, and starts open.

    def write(self, command):
        earlier = self.accepted.get(command["id"])
        if earlier is not None:
            return "duplicate" if earlier == command else "rejected"
        day = command["day"]
        if day <= self.closed_through:
            return "rejected"
        if command["op"] == "post":
            lines = command["lines"]
            if len(lines) < 2 or sum(amount for _, amount in lines) != 0:
                return "rejected"
            self.reversible[command["id"]] = lines
        elif command["of"] in self.reversible:
            lines = [(account, -amount) for account, amount in self.reversible.pop(command["of"])]
        else:
            return "rejected"
        self.accepted[command["id"]] = command
        for account, amount in lines:
            self.lines[account].append((day, amount))
        return "ok"

    def close(self, command):
        self.closed_through = max(self.closed_through, command["day"])
        return "ok"

    def balance(self, command):
        as_of = command["as_of"]
        lines = self.lines[command["account"]]
        return sum(amount for day, amount in lines if as_of is None or day <= as_of)


def journal(x):
    book = _Book(x["accounts"])
    ops = {"post": book.write, "reverse": book.write, "close": book.close, "balance": book.balance}
    return [ops[command["op"]](command) for command in x["commands"]]


def allocation(total, weights):
    size, whole = abs(total), sum(weights)
    parts = [size * weight // whole for weight in weights]
    # The sort is stable, so ties go to the earliest. There are more remainders above zero
    # than cents left, so a zero weight is never reached.
    order = sorted(range(len(weights)), key=lambda i: -(size * weights[i] % whole))
    for i in order[: size - sum(parts)]:
        parts[i] += 1
    return parts if total >= 0 else [-part for part in parts]


def odds_conversion(price, source, target):
    # The bettor wins `profit` for every `stake` risked.
    if source == "decimal":
        units, stake = _parse_decimal(price)
        profit = units - stake
    elif source == "american":
        line = int(price)
        profit, stake = (line, 100) if line > 0 else (100, -line)
    elif source == "fractional":
        profit, stake = map(int, price.split("/"))
    else:
        raise ValueError(f"unknown format {source!r}")

    if target == "decimal":
        return _format_decimal(profit + stake, stake, 2)
    if target == "american":
        if profit >= stake:
            return f"+{_half_up(100 * profit, stake)}"
        return f"-{_half_up(100 * stake, profit)}"
    if target == "fractional":
        common = gcd(profit, stake)
        return f"{profit // common}/{stake // common}"
    raise ValueError(f"unknown format {target!r}")
