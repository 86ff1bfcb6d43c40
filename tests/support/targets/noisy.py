"""Right answers from a badly behaved target, which must still pass.

It writes to both output streams, wrecks its arguments, and answers in every variant form
that the comparison accepts.
"""

import os
import sys
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

HALF = Fraction(1, 2)


@dataclass
class Clawback:
    claws: tuple
    balance: Decimal
    debt: str


@dataclass
class Tieout:
    control: str
    subledger: Decimal
    difference: str
    credit_balances: tuple
    open_customers: float


def _chatter():
    print('{"id": 1, "output": 0}')
    print("warning", file=sys.stderr)
    # Straight to the descriptors, as a C library would: replacing sys.stdout misses these.
    os.write(1, b'{"id": 2, "output": 0}\n')
    os.write(2, b"raw")
    # Last and with no newline, so it would run into a reply sent on the same stream.
    print("working...", end="", flush=True)


def _wreck(value):
    """Empty every list and mapping, inner ones too, so that a shallow copy is no protection."""
    if isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            _wreck(item)
        value.clear()


def refund_clawback(x):
    _chatter()
    total = x["order_total"]
    refunded = clawed = 0
    claws = []
    for refund in x["refunds"]:
        refunded = min(refunded + refund, total)
        owed = int(Fraction(x["earned"] * refunded, total) + HALF)
        claws.append((str, Decimal, int)[len(claws) % 3](owed - clawed))
        clawed = owed
    net = x["balance"] - clawed
    _wreck(x)
    return Clawback(tuple(claws), Decimal(f"{max(net, 0)}.00"), str(max(-net, 0)))


def parlay_settlement(legs, stake_cents):
    _chatter()
    product = Fraction(1)
    for price, result in legs:
        d = Fraction(price)
        product *= {
            "win": d,
            "half-win": (1 + d) / 2,
            "push": 1,
            "void": 1,
            "half-lose": HALF,
            "lose": 0,
        }[result]
    whole, decimals = divmod(int(product * 10_000 + HALF), 10_000)
    form = str if stake_cents % 2 else Decimal
    _wreck(legs)
    return f"{whole}.{decimals:04d}", form(int(product * stake_cents))


def subledger_tieout(x):
    _chatter()

    def balance(rows):
        return sum(amount for day, amount in rows if day <= x["as_of"])

    control = balance(x["control"])
    balances = {name: balance(rows) for name, rows in x["sub"].items()}
    subledger = sum(balances.values())
    _wreck(x)
    return Tieout(
        control=str(control),
        subledger=Decimal(subledger),
        difference=str(control - subledger),
        credit_balances=tuple(sorted(name for name in balances if balances[name] < 0)),
        open_customers=float(sum(amount != 0 for amount in balances.values())),
    )


print("loading the billing engine")
_chatter()
