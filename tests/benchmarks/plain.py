"""Plain Hypothesis tests, as a vendor would write them, over each contract's default limits."""

import runpy
from datetime import date, timedelta
from fractions import Fraction
from pathlib import Path

import commerce_with_decimal
import commerce_with_fractions
import second_oracles
import support
import with_integers
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

EXAMPLES = 1000

amounts = st.integers(0, 10**12)
signed = st.integers(-(10**12), 10**12)
days = st.integers(0, 36500)
rows = st.lists(st.tuples(days, signed), max_size=500)
decimals = st.integers(10_100, 10_010_000).map(lambda n: f"{n // 10_000}.{n % 10_000:04}")
results = st.sampled_from(["win", "push", "void", "half-win", "half-lose", "lose"])
accounts = ["cash", "sales", "tax"]
account = st.sampled_from(accounts)
ids = st.text("abc", min_size=1, max_size=2)
lines = st.lists(st.tuples(account, signed.filter(bool)), min_size=1, max_size=19).map(
    lambda some: [*some, ("cash", -sum(amount for _, amount in some) or 1)]
)
commands = st.one_of(
    st.fixed_dictionaries({"op": st.just("post"), "id": ids, "day": days, "lines": lines}),
    st.fixed_dictionaries({"op": st.just("reverse"), "id": ids, "of": ids, "day": days}),
    st.fixed_dictionaries({"op": st.just("close"), "day": days}),
    st.fixed_dictionaries(
        {"op": st.just("balance"), "account": account, "as_of": st.none() | days}
    ),
)
formats = st.sampled_from(["decimal", "american", "fractional"])
american = (st.integers(100, 100_000) | st.integers(-10_000, -100)).map("{:+}".format)
fractions = st.builds("{}/{}".format, st.integers(1, 1000), st.integers(1, 1000))

ARGUMENTS = {
    "refund-clawback": st.tuples(
        st.fixed_dictionaries(
            {
                "earned": amounts,
                "order_total": st.integers(1, 10**12),
                "refunds": st.lists(amounts, max_size=200),
                "balance": amounts,
            }
        )
    ),
    "parlay-settlement": st.tuples(
        st.lists(st.tuples(decimals, results), min_size=1, max_size=25), st.integers(1, 10**9)
    ),
    "subledger-tieout": st.tuples(
        st.fixed_dictionaries(
            {
                "control": rows,
                "sub": st.dictionaries(st.text(min_size=1, max_size=40), rows, max_size=200),
                "as_of": days,
            }
        )
    ),
    "journal": st.tuples(
        st.fixed_dictionaries(
            {"accounts": st.just(accounts), "commands": st.lists(commands, max_size=200)}
        )
    ),
    "allocation": st.tuples(
        signed, st.lists(st.integers(0, 10**9), min_size=1, max_size=100).filter(any)
    ),
    "odds-conversion": st.one_of(
        st.tuples(decimals, st.just("decimal"), formats),
        st.tuples(american, st.just("american"), formats),
        st.tuples(fractions, st.just("fractional"), formats),
    ),
}


def decimal_text(low, high, places):
    units = st.integers(int(low * 10**places), high * 10**places)
    return units.map(
        lambda n: f"{'-' * (n < 0)}{abs(n) // 10**places}.{abs(n) % 10**places:0{places}}"
    )


def record(**fields):
    return st.fixed_dictionaries(fields)


@st.composite
def invoices(draw):
    line = record(
        quantity=decimal_text(0, 1000, 4),
        price=decimal_text(0, 10**7, 4),
        percent_off=decimal_text(0, 100, 2),
        amount_off=st.just(0),
        rate=decimal_text(0, 100, 4),
    )
    drawn = draw(st.lists(line, min_size=1, max_size=100))
    quantity, price, off = (Fraction(drawn[0][key]) for key in ("quantity", "price", "percent_off"))
    discount = draw(st.integers(0, quantity * price * (100 - off) // 100))
    return {"lines": drawn, "discount": discount, "inclusive": draw(st.booleans())}


@st.composite
def partial_refunds(draw):
    sold = st.tuples(st.integers(1, 10**4), st.integers(0, 10**6), *[st.integers(0, 100)] * 2)
    drawn = []
    for quantity, price, off, rate in draw(st.lists(sold, min_size=1, max_size=20)):
        discount = quantity * price * off // 100
        tax = (quantity * price - discount) * rate // 100
        drawn.append(
            {
                "quantity": quantity,
                "price": price,
                "discount": discount,
                "tax": tax,
                "rate": str(rate),
            }
        )
    one_return = st.tuples(st.integers(0, len(drawn) - 1), st.integers(0, 10**4))
    return {"lines": drawn, "returns": draw(st.lists(one_return, min_size=1, max_size=200))}


@st.composite
def points_scripts(draw):
    ops = st.sampled_from(["earn", "redeem", "refund", "balance"])
    steps = st.tuples(ops, st.integers(0, 100), st.integers(1, 10**12), st.integers(0, 365))
    script, day, redeems = [], 0, 0
    for op, wait, amount, number in draw(st.lists(steps, max_size=199)):
        day += wait
        command = {"op": op, "day": day, "amount": amount}
        if op == "earn":
            script.append(command | {"expires": day + number if number else None})
        elif op == "redeem":
            script.append(command | {"id": str(redeems)})
            redeems += 1
        elif op == "refund" and redeems:
            script.append(command | {"of": str(number % redeems)})
        else:
            script.append({"op": "balance", "day": day})
    return {"commands": [*script, {"op": "balance", "day": day}]}


@st.composite
def receivables(draw):
    day, amount = st.dates(date(1990, 1, 1), date(2098, 12, 31)), st.integers(1, 10**12)
    billed = draw(st.lists(st.tuples(day, st.integers(0, 365), amount), max_size=200))
    paid = draw(st.lists(st.tuples(day, amount, st.booleans()), max_size=400))
    return {
        "as_of": str(draw(day)),
        "edges": sorted(draw(st.sets(st.integers(-365, 3650), min_size=1, max_size=8))),
        "invoices": [
            {"id": str(n), "date": str(on), "due": str(on + timedelta(terms)), "amount": cents}
            for n, (on, terms, cents) in enumerate(billed)
        ],
        "credits": [
            {"date": str(on), "amount": min(cents, billed[n][2]), "invoice": str(n)}
            if is_applied and n < len(billed)
            else {"date": str(on), "amount": cents, "invoice": None}
            for n, (on, cents, is_applied) in enumerate(paid)
        ],
    }


@st.composite
def bets(draw):
    leg = record(
        price=decimals,
        result=st.sampled_from(["win", "void", "lose"]),
        deduction=st.integers(0, 90).map("0.{:02}".format),
        terms=st.sampled_from(["1/4", "1/5"]),
        tied=st.integers(1, 20),
        places_left=st.integers(1, 20),
    )
    legs = draw(st.lists(leg, min_size=1, max_size=8))
    return {
        "stake": draw(st.integers(1, 10**9)),
        "sizes": sorted(draw(st.sets(st.integers(1, len(legs)), min_size=1))),
        "each_way": draw(st.booleans()),
        "legs": [leg if leg["result"] == "win" else leg | {"tied": 1} for leg in legs],
    }


currencies = [{"code": code, "places": n} for code, n in (("USD", 2), ("JPY", 0), ("KWD", 3))]
rates = st.just("1") | decimal_text(Fraction(1, 10**6), 10**6, 10)
COMMERCE = {
    "invoice-totals": invoices(),
    "partial-refund": partial_refunds(),
    "currency-conversion": st.builds(
        lambda amount, pair, source, target: {
            "amount": amount,
            "source": pair[0] | {"rate": source},
            "target": pair[1] | {"rate": target},
        },
        *(signed, st.permutations(currencies), rates, rates),
    ),
    "minor-units": record(
        amount=decimal_text(-(10**9), 10**9, 4), currency=st.sampled_from(currencies)
    ),
    "points-ledger": points_scripts(),
    "receivables-ageing": receivables(),
    "bet-settlement": bets(),
}
ARGUMENTS |= {contract: st.tuples(cases) for contract, cases in COMMERCE.items()}


def modules(contract):
    """The implementation under check, and the one that stands in for an oracle."""
    if contract in COMMERCE:
        return commerce_with_decimal, commerce_with_fractions
    return with_integers, second_oracles


def run(contract):
    function, oracle = (getattr(module, contract.replace("-", "_")) for module in modules(contract))
    compare(function, oracle, ARGUMENTS[contract])


def run_own_rule(name):
    if name == "allocation":
        return run(name)
    files = (support.EXAMPLES / "proration" / file for file in ("billing.py", "rule.py"))
    function, oracle = (runpy.run_path(str(file))["unused_credit"] for file in files)
    days = st.tuples(st.dates(date(2020, 1, 1), date(2040, 11, 30)), st.integers(0, 27))
    spans = days.map(lambda drawn: (str(drawn[0]), str(drawn[0] + timedelta(drawn[1]))))
    cases = st.builds(lambda price, span: (price, *span), st.integers(0, 10**7), spans)
    return compare(function, oracle, cases)


LOOPS = Path(__file__).parent / "loops"
LOOPING = {
    "loan-schedule": st.tuples(
        st.integers(100, 10**9), st.integers(1, 3000).map("0.{:04}".format), st.integers(1, 360)
    ),
    "daily-accrual": st.tuples(
        st.integers(1, 10**9),
        st.integers(0, 2000).map("0.{:04}".format),
        st.dates(date(2000, 1, 1), date(2030, 12, 31)).map(str),
        st.integers(0, 10_957),
    ),
}


def run_looping(name):
    files = (LOOPS / file for file in ("in_integers.py", "in_fractions.py"))
    compare(*(runpy.run_path(str(file))[name.replace("-", "_")] for file in files), LOOPING[name])


def compare(function, oracle, cases):
    @seed(1)
    @settings(
        max_examples=EXAMPLES, database=None, deadline=None, suppress_health_check=list(HealthCheck)
    )
    @given(cases)
    def agrees(arguments):
        assert function(*arguments) == oracle(*arguments)

    agrees()
