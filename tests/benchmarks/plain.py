"""Plain Hypothesis tests, as a vendor would write them, over each contract's default limits."""

import second_oracles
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


def run(contract):
    name = contract.replace("-", "_")
    function, oracle = getattr(with_integers, name), getattr(second_oracles, name)

    @seed(1)
    @settings(
        max_examples=EXAMPLES, database=None, deadline=None, suppress_health_check=list(HealthCheck)
    )
    @given(ARGUMENTS[contract])
    def agrees(arguments):
        assert function(*arguments) == oracle(*arguments)

    agrees()
