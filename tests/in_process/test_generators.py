"""How far the generators reach, and that they never leave the limits."""

import json
from collections import Counter
from fractions import Fraction
from itertools import accumulate, islice, pairwise

import pytest
from support import ALLOCATION, CONTRACTS, JOURNAL, ODDS, PARLAY, REFUND, TIEOUT
from support.brief import briefly
from support.commerce import everyday
from support.terms import EVERY_RULE, MIXED_RULES, rule_id, terms

from lastcent import oracles
from lastcent.conformance._contracts.built_in import BUILT_IN
from lastcent.oracles._internal import SeededDraw
from lastcent.strategies._sweep import Sweep


def sweep(contract, count, rules=None, limits=None, seed=1):
    return list(islice(Sweep(terms(contract, rules, limits).generator, seed).cases(), count))


def rows(x):
    return [x["control"], *x["sub"].values()]


def amounts(x):
    return [abs(amount) for some in rows(x) for _, amount in some]


def writes(x, op=None):
    return [c for c in x["commands"] if c["op"] == op or (op is None and "day" in c)]


def entries(x):
    return [[amount for _, amount in post["lines"]] for post in writes(x, "post")]


def prices(x):
    return [Fraction(price) for price, _ in x["legs"]]


def is_sorted(items):
    return items == sorted(items)


def is_distinct(items):
    return len(items) == len(set(items))


# Each limit, with a test of it that owes nothing to the generator's own `breach`.
LIMITS = [
    (
        REFUND,
        {"max_amount": 50},
        lambda x: max(x["earned"], x["order_total"], x["balance"], *x["refunds"]) <= 50,
    ),
    (REFUND, {"min_refunds": 3, "max_refunds": 4}, lambda x: 3 <= len(x["refunds"]) <= 4),
    (REFUND, {"over_refunds": False}, lambda x: sum(x["refunds"]) <= x["order_total"]),
    (REFUND, {"zero_refunds": False}, lambda x: 0 not in x["refunds"]),
    (PARLAY, {"min_legs": 2, "max_legs": 3}, lambda x: 2 <= len(x["legs"]) <= 3),
    (
        PARLAY,
        {"min_price": "1.5", "max_price": "2"},
        lambda x: all(1.5 <= p <= 2 for p in prices(x)),
    ),
    (PARLAY, {"price_places": 2}, lambda x: all(100 * p % 1 == 0 for p in prices(x))),
    (PARLAY, {"price_places": 0}, lambda x: all(p % 1 == 0 for p in prices(x))),
    (PARLAY, {"min_stake": 100, "max_stake": 500}, lambda x: 100 <= x["stake_cents"] <= 500),
    (PARLAY, {"max_factor": 10}, lambda x: Fraction(oracles.parlay_settlement(**x)[0]) <= 10),
    (PARLAY, {"max_amount": 5000}, lambda x: oracles.parlay_settlement(**x)[1] <= 5000),
    (
        PARLAY,
        {"results": ["push", "lose"]},
        lambda x: {r for _, r in x["legs"]} <= {"push", "lose"},
    ),
    (TIEOUT, {"max_amount": 1}, lambda x: max(amounts(x), default=0) <= 1),
    (TIEOUT, {"max_total": 2**31 - 1}, lambda x: sum(amounts(x)) < 2**31),
    (TIEOUT, {"max_rows": 2}, lambda x: max(map(len, rows(x))) <= 2),
    (TIEOUT, {"max_case_rows": 5}, lambda x: len(amounts(x)) <= 5),
    (TIEOUT, {"max_customers": 0}, lambda x: not x["sub"]),
    (
        TIEOUT,
        {"max_day": 0},
        lambda x: not x["as_of"] and not any(r[0] for some in rows(x) for r in some),
    ),
    (
        TIEOUT,
        {"names": "simple"},
        lambda x: all(n.isascii() and n.isalpha() and n.islower() for n in x["sub"]),
    ),
    (TIEOUT, {"zero_amounts": False}, lambda x: 0 not in amounts(x)),
    (JOURNAL, {"max_amount": 1}, lambda x: all(abs(a) == 1 for some in entries(x) for a in some)),
    (JOURNAL, {"max_lines": 3}, lambda x: all(len(some) <= 3 for some in entries(x))),
    (JOURNAL, {"max_commands": 5}, lambda x: len(x["commands"]) <= 5),
    (JOURNAL, {"max_accounts": 1}, lambda x: len(x["accounts"]) == 1),
    (JOURNAL, {"max_day": 1}, lambda x: all(c["day"] <= 1 for c in writes(x))),
    (JOURNAL, {"multi_line": False}, lambda x: all(len(some) <= 2 for some in entries(x))),
    (
        JOURNAL,
        {"unbalanced": False},
        lambda x: all(some[1:] and not sum(some) for some in entries(x)),
    ),
    (JOURNAL, {"backdating": False}, lambda x: is_sorted([c["day"] for c in writes(x)])),
    (JOURNAL, {"as_of": False}, lambda x: all(c.get("as_of") is None for c in x["commands"])),
    (JOURNAL, {"reversal": False}, lambda x: not writes(x, "reverse")),
    (
        JOURNAL,
        {"idempotency": False},
        lambda x: is_distinct([c["id"] for c in writes(x) if "id" in c]),
    ),
    (JOURNAL, {"empty_entries": False}, lambda x: all(entries(x))),
    (
        JOURNAL,
        {"repeated_closes": False},
        lambda x: all(a["day"] < b["day"] for a, b in pairwise(writes(x, "close"))),
    ),
    (JOURNAL, {"closing": False}, lambda x: not writes(x, "close")),
    (
        ALLOCATION,
        {"max_amount": 3, "max_weight": 1},
        lambda x: abs(x["total"]) <= 3 and max(x["weights"]) == 1,
    ),
    (ALLOCATION, {"max_parts": 1}, lambda x: len(x["weights"]) == 1),
    (ALLOCATION, {"negative_totals": False}, lambda x: x["total"] >= 0),
    (ALLOCATION, {"zero_weights": False}, lambda x: 0 not in x["weights"]),
    (
        ODDS,
        {"formats": ["decimal"], "max_price": "1.9"},
        lambda x: 1.009 < Fraction(x["price"]) < 1.901,
    ),
    (
        ODDS,
        {"formats": ["decimal"], "price_places": 1},
        lambda x: len(x["price"].partition(".")[2]) <= 1,
    ),
    (ODDS, {"formats": ["fractional"], "max_term": 9}, lambda x: len(x["price"]) == 3),
    (ODDS, {"formats": ["american"]}, lambda x: x["source"] == x["target"] == "american"),
]


@pytest.mark.unmeasured
@pytest.mark.parametrize("count", briefly([300, 600], every=2))
@pytest.mark.parametrize(
    ("contract", "limits", "holds"), LIMITS, ids=[f"{c}-{rule_id(one)}" for c, one, _ in LIMITS]
)
def test_no_case_leaves_a_limit_and_the_default_would(contract, limits, holds, count):
    assert [one.case for one in sweep(contract, count, limits=limits) if not holds(one.case)] == []
    if contract != ODDS:
        assert not all(holds(one.case) for one in everyday(contract)[:300])


def test_scripts_avoid_what_engines_rightly_differ_on_and_end_by_reading_every_account():
    for case, results, _ in sweep(JOURNAL, 1000):
        accepted = {}
        for command, result in zip(case["commands"], results, strict=True):
            lines = command.get("lines", [])
            assert all(amount for _, amount in lines)
            first = accepted.get(command.get("id"), {}).get("lines", lines)
            assert first == lines or sorted(first) != sorted(lines)
            assert accepted.get(command.get("of"), command).get("day", 0) <= command.get("day", 0)
            if result == "ok" and "id" in command:
                accepted[command["id"]] = command
        unread = set(case["accounts"])
        for command in reversed(case["commands"]):
            if unread:
                assert command["op"] == "balance" and command["as_of"] is None
                unread.discard(command["account"])
        assert not unread


@pytest.mark.parametrize("contract", CONTRACTS)
def test_the_generator_meets_every_situation_again_and_again(contract):
    # The second job's share has no first block, and so nothing that was brought forward.
    generator = terms(contract).generator
    cases = Sweep(generator, 1).cases(8000, job=1, jobs=2)
    met = Counter(name for solved in cases for name in generator.met(solved.case, solved.working))
    assert [name for name in generator.situations() if met[name] < 2] == []
    # The list is made from the example, which must reach every test that another case can.
    assert met.keys() <= set(generator.situations())


@pytest.mark.parametrize(("contract", "rules"), EVERY_RULE + MIXED_RULES, ids=rule_id)
def test_valid_cases_are_built_not_filtered(contract, rules):
    generator, draw = terms(contract, rules).generator, SeededDraw(1)
    cases = [family(draw) for family in generator.families() for _ in range(10)]
    assert sum(generator.admit(case) is None for case in cases) <= len(cases) // 5


@pytest.mark.parametrize(("mode", "boundary"), [("half-up", Fraction(1, 2)), ("floor", 0)])
def test_the_hard_cases_follow_the_rounding_mode(mode, boundary):
    def hard(x):
        points = (
            Fraction(x["earned"] * cents, x["order_total"])
            for cents in accumulate(x["refunds"][:5])
        )
        return any(
            0 < abs((one - boundary + Fraction(1, 2)) % 1 - Fraction(1, 2)) < 1e-9 for one in points
        )

    other = "floor" if mode == "half-up" else "half-up"
    counts = [
        sum(hard(one.case) for one in sweep(REFUND, 3000, {"rounding": m})) for m in (mode, other)
    ]
    assert counts[0] > 50 and counts[0] > 1.5 * counts[1]


@pytest.mark.parametrize("contract", CONTRACTS)
def test_the_cases_do_not_depend_on_the_number_of_jobs(contract):
    def cases(jobs):
        source = Sweep(terms(contract).generator, 7)
        return sorted(
            json.dumps(one.case) for job in range(jobs) for one in source.cases(620, job, jobs)
        )

    assert len(cases(1)) == 620 and cases(1) == cases(3)


@pytest.mark.parametrize("contract", [one.name for one in BUILT_IN if not one.oracle.raced])
def test_steering_can_list_the_knobs_of_any_case(contract):
    """A value that is on no list of usual ones, such as a bet's terms of 17/300, has knobs too."""
    generator, draw = terms(contract).generator, SeededDraw(1)
    assert sum(len(generator.knobs(draw, one.case)) for one in Sweep(generator, 1).cases(100))


@pytest.mark.parametrize("contract", [one.name for one in BUILT_IN if not one.oracle.raced])
def test_a_kind_judges_one_value_as_it_judges_a_column(contract):
    """The two are written apart, for speed. The cases come from the default, wider limits."""
    wide = terms(contract).generator
    halved = {
        key: max(value // 2, min(value, 5))
        for key, value in terms(contract).values("limits").items()
        if key.startswith("max_") and type(value) is int
    }
    kind = terms(contract, None, halved).generator.kind
    verdicts = set()
    for solved in Sweep(wide, 1).cases(300):
        verdicts.add(is_outside := bool(kind.breach_by(solved.case)))
        assert bool(kind.breach([solved.case] * 8)) == is_outside, solved.case
    assert verdicts == {True, False}
