"""The oracles, against published figures and against a second oracle written another way."""

import ast
import copy
from itertools import islice

import pytest
import second_oracles
from support import ALLOCATION, CONTRACTS, JOURNAL, ODDS, PARLAY, REFUND, REPO, TIEOUT
from support.terms import EVERY_RULE, MIXED_RULES, call, rule_id, terms

from lastcent import oracles
from lastcent.conformance._contracts.answers import gives, named
from lastcent.oracles import InvalidInput
from lastcent.strategies._sweep import Sweep

ORDER = {"earned": 10, "order_total": 300, "refunds": [100], "balance": 0}


@pytest.mark.parametrize(("contract", "count"), [(REFUND, 35), (PARLAY, 23), (TIEOUT, 35)])
def test_the_vectors_are_reproduced(contract, count):
    vectors = terms(contract).contract.vectors
    assert len(vectors) == count
    for vector in vectors:
        assert call(oracles, contract, vector["input"]) == vector["expected"]


@pytest.mark.unmeasured
@pytest.mark.parametrize(
    ("contract", "rules"),
    [*((name, {}) for name in CONTRACTS), *EVERY_RULE, *MIXED_RULES],
    ids=rule_id,
)
def test_a_second_oracle_agrees_and_no_law_is_broken(contract, rules):
    bound = terms(contract, rules)
    oracle = bound.oracle
    for case, answer, _ in islice(Sweep(bound.generator, 1).cases(), 300):
        second = call(second_oracles, contract, copy.deepcopy(case), **rules)
        second = named(oracle, list(second) if isinstance(second, tuple) else second)
        assert gives(oracle, bound.fields, case, second), case
        for given in (named(oracle, answer), second):
            assert [law.text for law in oracle.laws(case, given) if not law.holds] == [], case
        assert all(step.text for step in oracle.explain(case))


@pytest.mark.parametrize(("refund", "claw"), [(100, 0), (500, 0), (1000, 1), (2000, 2)])
def test_squares_forum_example(refund, claw):
    order = {"earned": 2, "order_total": 2190, "refunds": [refund], "balance": 2}
    rules = {"earn_rate": "1/1000", "rounding": "floor", "method": "per-refund"}
    assert oracles.refund_clawback(order, **rules)["claws"] == [claw]


def test_yotpos_negative_balance():
    order = {"earned": 50, "order_total": 5000, "refunds": [5000], "balance": 0}
    answer = oracles.refund_clawback(order, shortfall="negative")
    assert answer == {"claws": [50], "balance": -50, "debt": 0}


def test_pinnacles_half_lost_legs():
    legs = [["2.06", "win"], ["4.55", "win"], ["1.9", "half-lose"], ["1.9", "half-lose"]]
    assert oracles.parlay_settlement(legs, 10_000, payout_rounding="half-up")[1] == 23_433
    assert oracles.parlay_settlement(legs, 10_000)[1] == 23_432


@pytest.mark.parametrize(
    ("total", "weights", "rules", "parts"),
    [
        (5, [0, 7, 3], {}, [0, 4, 1]),
        (1650, [6000, 5000], {}, [900, 750]),
        (1000, [1, 1, 1], {}, [334, 333, 333]),
        (1000, [2, 1], {}, [667, 333]),
        (-1000, [2, 1], {}, [-667, -333]),
        (1, [0, 1, 1], {"leftover": "first"}, [0, 1, 0]),
    ],
)
def test_public_allocations(total, weights, rules, parts):
    assert oracles.allocation(total, weights, **rules) == parts


@pytest.mark.parametrize(
    ("price", "target", "answer"),
    [
        ("-110", "fractional", "10/11"),
        ("-110", "decimal", "1.91"),
        ("-110", "american", "-110"),
        ("+150", "decimal", "2.50"),
        ("-120", "decimal", "1.83"),
        ("-100", "american", "+100"),
    ],
)
def test_public_odds(price, target, answer):
    assert oracles.odds_conversion(price, "american", target) == answer


def post(id, day, cents=100, credit=None):
    return {"op": "post", "id": id, "day": day, "lines": [["a", cents], ["b", credit or -cents]]}


def reverse(id, of, day):
    return {"op": "reverse", "id": id, "of": of, "day": day}


def read(as_of=None):
    return {"op": "balance", "account": "a", "as_of": as_of}


CLOSE = {"op": "close", "day": 5}
STORIES = {
    "a reversal cancels its entry": ([post("p", 1), reverse("r", "p", 2)], ["ok", "ok", 0]),
    "no post on a closed day": ([CLOSE, post("p", 5)], ["ok", "rejected", 0]),
    "no reversal on a closed day": (
        [post("p", 1), CLOSE, reverse("r", "p", 5)],
        ["ok", "ok", "rejected", 100],
    ),
    "a close moves no balance": ([post("p", 1), CLOSE], ["ok", "ok", 100]),
    "a retry posts once": ([post("p", 1), post("p", 1)], ["ok", "duplicate", 100]),
    "an id serves one command": ([post("p", 1), post("p", 1, 7)], ["ok", "rejected", 100]),
    "a rejected entry leaves nothing": ([post("p", 1, 100, -99)], ["rejected", 0]),
    "a past balance after a current one": (
        [post("p", 1), post("q", 10, 50), read(), read(5)],
        ["ok", "ok", 150, 100, 150],
    ),
}


@pytest.mark.parametrize(("commands", "results"), STORIES.values(), ids=STORIES)
def test_journal_stories_from_public_bug_reports(commands, results):
    assert oracles.journal({"accounts": ["a", "b"], "commands": [*commands, read()]}) == results


@pytest.mark.parametrize(
    ("contract", "case", "rules", "field"),
    [
        (REFUND, {**ORDER, "order_total": 0}, {}, "order_total"),
        (REFUND, {**ORDER, "refunds": [1, 2.5]}, {}, r"refunds\[1\]"),
        (REFUND, {**ORDER, "balance": True}, {}, "balance"),
        (REFUND, {"earned": 1}, {}, "order_total"),
        (REFUND, ORDER, {"earn_rate": "1/100"}, "earned"),
        (REFUND, ORDER, {"rounding": "up"}, "rounding"),
        (PARLAY, {"legs": [["1", "win"]], "stake_cents": 1}, {}, r"legs\[0\]\[0\]"),
        (PARLAY, {"legs": [["2", "won"]], "stake_cents": 1}, {}, r"legs\[0\]\[1\]"),
        (TIEOUT, {"control": [[1]], "sub": {}, "as_of": 0}, {}, r"control\[0\]"),
        (JOURNAL, {"accounts": ["a"], "commands": [post("p", 1)]}, {}, r"commands\[0\].lines"),
        (JOURNAL, {"accounts": ["b"], "commands": [read()]}, {}, r"commands\[0\].account"),
        (JOURNAL, {"accounts": ["a", "a"], "commands": []}, {}, "accounts"),
        (ALLOCATION, {"total": 1, "weights": [0]}, {}, "weights"),
        (ODDS, {"price": "150", "source": "american", "target": "decimal"}, {}, "price"),
    ],
)
def test_an_invalid_input_names_its_field(contract, case, rules, field):
    with pytest.raises(InvalidInput, match=field):
        call(oracles, contract, case, **rules)


def test_the_working_shows_which_side_of_a_tie_a_value_is_on():
    order = {"earned": 1, "order_total": 10**9 + 1, "refunds": [5 * 10**8], "balance": 0}
    first = next(terms(REFUND).oracle.explain(order))
    assert "= 0.4999999995... rounds half-up to 0" in first.text


# Known faults imitate floats. The rest handle the floats and Decimals that a user wrote.
INEXACT = (
    "faults.py",
    "_machine.py",
    "_kinds/numbers.py",
    "_own_rules/",
    "_exact.py",
    "_powers.py",
)
EXACT = sorted(
    path
    for path in (REPO / "oracles").rglob("*.py")
    if not any(part in path.as_posix() for part in INEXACT)
)


@pytest.mark.parametrize("path", EXACT, ids=lambda p: p.name)
def test_no_oracle_can_make_a_float(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        assert not isinstance(node, ast.Div), f"true division in {path.name}"
        assert not (isinstance(node, ast.Constant) and isinstance(node.value, float))
        assert not (isinstance(node, ast.Name) and node.id in ("float", "Decimal", "round"))
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = {getattr(node, "module", None), *(alias.name for alias in node.names)}
            assert "math" not in names or names <= {"math", "gcd", "isqrt"}


def test_a_fair_net_and_tax_are_accepted_where_the_gross_is_not_compared():
    oracle = terms("partial-refund", {"method": "any"}).oracle
    line = {"quantity": 3, "price": 100, "discount": 200, "tax": 10, "rate": "10"}
    case = {"lines": [line], "returns": [[0, 1], [0, 2]]}
    right = oracle.answer(case)
    assert right["net"] == [33, 67]
    assert oracle.closest(case, right, right | {"net": [34, 66]})["net"] == [34, 66]
    assert oracle.closest(case, right, right | {"net": [50, 50]})["net"] == [33, 67]
