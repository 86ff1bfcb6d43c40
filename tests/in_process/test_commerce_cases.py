"""The commerce generators: they keep every limit, meet every situation and waste few cases."""

import json
from fractions import Fraction
from math import comb, floor

import pytest
from hypothesis import given, settings
from support.commerce import (
    AGEING,
    BET,
    COMMERCE,
    CONVERSION,
    INVOICE,
    MINOR,
    POINTS,
    RETURNS,
    everyday,
    generator,
    right,
    swept,
)

from lastcent import strategies
from lastcent.oracles._internal import SeededDraw
from lastcent.strategies._generator import NothingToGenerate
from lastcent.strategies._sweep import Sweep

STRATEGIES = {
    INVOICE: strategies.invoices,
    RETURNS: strategies.partial_refunds,
    CONVERSION: strategies.currency_conversions,
    MINOR: strategies.decimal_amounts,
    POINTS: strategies.points_scripts,
    AGEING: strategies.receivables,
    BET: strategies.bets,
}


def column(rows, field):
    return [Fraction(row[field]) for row in rows]


def places(rows, field):
    return max(len(row[field].partition(".")[2]) for row in rows)


def listed(x):
    return sum(abs(Fraction(line["quantity"]) * Fraction(line["price"])) for line in x["lines"])


def exact_tax(line):
    return (line["quantity"] * line["price"] - line["discount"]) * Fraction(line["rate"]) / 100


def asked(x, index):
    return sum(units for line, units in x["returns"] if line == index)


def sides(x):
    return [x["source"], x["target"]]


def converted(x):
    source, target = column(sides(x), "rate")
    return (
        x["amount"]
        * target
        / source
        * Fraction(10) ** (x["target"]["places"] - x["source"]["places"])
    )


def minor(x):
    return Fraction(x["amount"]) * 10 ** x["currency"]["places"]


def ops(x, op):
    return [command for command in x["commands"] if command["op"] == op]


def redeems_in_full(x):
    results = zip(x["commands"], right(POINTS, x), strict=True)
    return all(result == command["amount"] for command, result in results if "id" in command)


def refunds_in_full(x):
    redeemed = {(redeem["id"], redeem["amount"]) for redeem in ops(x, "redeem")}
    return all((refund["of"], refund["amount"]) in redeemed for refund in ops(x, "refund"))


def rows(x):
    return x["invoices"] + x["credits"]


def dates(x):
    return [x["as_of"], *(row[key] for row in rows(x) for key in ("date", "due") if key in row)]


def is_prepaid(x):
    dated = {invoice["id"]: invoice["date"] for invoice in x["invoices"]}
    return any(credit["date"] < dated.get(credit["invoice"], "") for credit in x["credits"])


def has_no_tie(contract):
    return lambda x: (
        right(contract, x, rounding="half-up") == right(contract, x, rounding="half-down")
    )


# Each limit, with a test of it that owes nothing to the generator's own gate.
LIMITS = {
    INVOICE: [
        ({"max_amount": 5000}, lambda x: max(listed(x), *column(x["lines"], "price")) <= 5000),
        ({"max_lines": 2}, lambda x: len(x["lines"]) <= 2),
        ({"max_rates": 1}, lambda x: len(set(column(x["lines"], "rate"))) == 1),
        ({"max_quantity": 3}, lambda x: max(map(abs, column(x["lines"], "quantity"))) <= 3),
        ({"zero_quantities": False}, lambda x: 0 not in column(x["lines"], "quantity")),
        ({"quantity_places": 0}, lambda x: places(x["lines"], "quantity") == 0),
        ({"price_places": 0}, lambda x: places(x["lines"], "price") == 0),
        ({"rate_places": 1}, lambda x: places(x["lines"], "rate") <= 1),
        ({"prices": ["inclusive"]}, lambda x: x["inclusive"]),
        ({"discounts": ["percent", "amount"]}, lambda x: x["discount"] == 0),
        ({"discounts": ["percent", "order"]}, lambda x: not any(column(x["lines"], "amount_off"))),
        ({"discounts": []}, lambda x: not any(column(x["lines"], "percent_off"))),
        (
            {"signs": "same"},
            lambda x: len({q > 0 for q in column(x["lines"], "quantity") if q}) < 2,
        ),
        ({"signs": "positive"}, lambda x: min(column(x["lines"], "quantity")) >= 0),
        ({"ties": False}, has_no_tie(INVOICE)),
    ],
    RETURNS: [
        ({"max_amount": 500}, lambda x: listed(x) <= 500),
        (
            {"max_quantity": 2},
            lambda x: max(*column(x["lines"], "quantity"), *column(x["returns"], 1)) <= 2,
        ),
        ({"max_lines": 1}, lambda x: len(x["lines"]) == 1),
        ({"max_returns": 2}, lambda x: 1 <= len(x["returns"]) <= 2),
        ({"rate_places": 0}, lambda x: places(x["lines"], "rate") == 0),
        (
            {"exact_tax": True},
            lambda x: all(
                row["tax"] == floor(exact_tax(row) + Fraction(1, 2)) for row in x["lines"]
            ),
        ),
        ({"discounts": False}, lambda x: not any(column(x["lines"], "discount"))),
        (
            {"taxes": False},
            lambda x: not any(column(x["lines"], "tax") + column(x["lines"], "rate")),
        ),
        (
            {"over_returns": False},
            lambda x: all(asked(x, n) <= line["quantity"] for n, line in enumerate(x["lines"])),
        ),
        ({"zero_returns": False}, lambda x: 0 not in column(x["returns"], 1)),
        ({"ties": False}, has_no_tie(RETURNS)),
    ],
    CONVERSION: [
        ({"max_amount": 10**6}, lambda x: max(abs(x["amount"]), abs(converted(x))) <= 10**6),
        ({"negative_amounts": False}, lambda x: x["amount"] >= 0),
        ({"min_rate": "0.5"}, lambda x: min(column(sides(x), "rate")) >= 0.5),
        ({"max_rate": "2"}, lambda x: max(column(sides(x), "rate")) <= 2),
        ({"quote_places": 4}, lambda x: places(sides(x), "rate") <= 4),
        ({"quotes": ["direct"]}, lambda x: Fraction(x["source"]["rate"]) == 1),
        (
            {"quotes": ["inverse"]},
            lambda x: column(sides(x), "rate").count(1) == 1 == Fraction(x["target"]["rate"]),
        ),
        ({"quotes": ["cross"]}, lambda x: 1 not in column(sides(x), "rate")),
        (
            {"currencies": ["USD", "JPY"]},
            lambda x: (
                {(row["code"], row["places"]) for row in sides(x)} == {("USD", 2), ("JPY", 0)}
            ),
        ),
        ({"ties": False}, lambda x: converted(x).denominator != 2),
    ],
    MINOR: [
        ({"max_amount": 999}, lambda x: abs(minor(x)) <= 999),
        ({"extra_places": 0}, lambda x: places([x], "amount") <= x["currency"]["places"]),
        ({"negative_amounts": False}, lambda x: "-" not in x["amount"]),
        ({"currencies": ["KWD"]}, lambda x: x["currency"] == {"code": "KWD", "places": 3}),
        ({"ties": False}, lambda x: minor(x).denominator != 2),
    ],
    BET: [
        ({"max_legs": 2}, lambda x: len(x["legs"]) <= 2),
        (
            {"max_lines": 7},
            lambda x: sum(comb(len(x["legs"]), k) for k in x["sizes"]) * (1 + x["each_way"]) <= 7,
        ),
        ({"max_stake": 50}, lambda x: 1 <= x["stake"] <= 50),
        ({"max_price": "3"}, lambda x: max(column(x["legs"], "price")) <= 3),
        (
            {"price_places": 1},
            lambda x: max(places(x["legs"], "price"), places(x["legs"], "deduction")) <= 1,
        ),
        ({"max_deduction": "0"}, lambda x: not any(column(x["legs"], "deduction"))),
        ({"max_tied": 1}, lambda x: max(column(x["legs"], "tied")) == 1),
        ({"max_amount": 10**6}, lambda x: right(BET, x, rounding="ceil")["payout"] <= 10**6),
        (
            {"results": ["place", "half-win"]},
            lambda x: {leg["result"] for leg in x["legs"]} <= {"place", "half-win"},
        ),
        ({"each_way": False}, lambda x: not x["each_way"]),
        (
            {"top_markets": False},
            lambda x: x["each_way"] or max(column(x["legs"], "places_left")) == 1,
        ),
        ({"sizes": "all-legs"}, lambda x: x["sizes"] == [len(x["legs"])]),
        (
            {"sizes": "cover"},
            lambda x: (
                x["sizes"] in [list(range(k, len(x["legs"]) + 1)) for k in (1, 2, len(x["legs"]))]
            ),
        ),
        ({"ties": False}, has_no_tie(BET)),
    ],
    POINTS: [
        (
            {"max_amount": 3},
            lambda x: all(command.get("amount", 1) <= 3 for command in x["commands"]),
        ),
        ({"max_commands": 6}, lambda x: len(x["commands"]) <= 6),
        (
            {"max_day": 5},
            lambda x: all(max(row["day"], row.get("expires") or 0) <= 5 for row in x["commands"]),
        ),
        ({"expiry": False}, lambda x: not any(earn["expires"] for earn in ops(x, "earn"))),
        ({"no_expiry": False}, lambda x: all(earn["expires"] for earn in ops(x, "earn"))),
        ({"refunds": False}, lambda x: not ops(x, "refund")),
        ({"part_refunds": False}, refunds_in_full),
        ({"over_redeem": False}, redeems_in_full),
    ],
    AGEING: [
        ({"max_amount": 9}, lambda x: all(row["amount"] <= 9 for row in rows(x))),
        ({"max_invoices": 1}, lambda x: len(x["invoices"]) <= 1),
        ({"max_credits": 0}, lambda x: not x["credits"]),
        ({"min_date": "2099-06-01"}, lambda x: min(dates(x)) >= "2099-06-01"),
        ({"max_date": "1990-12-31"}, lambda x: max(dates(x)) <= "1990-12-31"),
        ({"edges": [30, 90]}, lambda x: x["edges"] == [30, 90]),
        ({"later_rows": False}, lambda x: all(row["date"] <= x["as_of"] for row in rows(x))),
        ({"unapplied_credits": False}, lambda x: all(row["invoice"] for row in x["credits"])),
        ({"prepayments": False}, lambda x: not is_prepaid(x)),
    ],
}


@pytest.mark.parametrize(
    ("contract", "limits", "holds"),
    [
        pytest.param(contract, limits, holds, id=f"{contract}-{limits}")
        for contract in LIMITS
        for limits, holds in LIMITS[contract]
    ],
)
def test_a_limit_is_kept_cheaply_and_named_when_it_is_broken(contract, limits, holds):
    narrow, draw = generator(contract, limits=limits), SeededDraw(1)
    turns = Sweep(narrow, 1).turns
    drawn = [narrow.admit(draw.choice(turns)(draw)) for _ in range(60)]
    inside = list(filter(None, drawn))
    assert len(inside) >= 0.7 * len(drawn)
    inside += [harder for solved in inside for harder in narrow.harder(draw, solved)]
    inside += filter(None, [narrow.near(draw, solved.case, solved.case) for solved in inside])
    assert [solved.case for solved in inside if not holds(solved.case)] == []
    outside = next(solved.case for solved in everyday(contract) if not holds(solved.case))
    (key,) = limits
    assert not narrow.admit(outside) and any(key in reason for reason in narrow.breaches(outside))


@pytest.mark.parametrize("contract", COMMERCE)
def test_every_limit_has_such_a_test(contract):
    tested = {key for limits, _ in LIMITS[contract] for key in limits}
    assert tested == set(generator(contract).limits.__struct_fields__) - {"fields"}


@pytest.mark.parametrize("contract", COMMERCE)
def test_the_cases_meet_every_situation_and_need_no_repair(contract):
    cases = generator(contract)
    met = {name for one in everyday(contract) for name in cases.met(one.case, one.working)}
    assert met == set(cases.situations())
    assert [one.case for one in everyday(contract) if cases.repair(one.case) != one.case] == []


def test_the_tax_paid_is_at_the_rate_rounded_either_way():
    errors = [row["tax"] - exact_tax(row) for one in everyday(RETURNS) for row in one.case["lines"]]
    assert -1 < min(errors) < -0.5 and 0.5 < max(errors) < 1


def test_half_results_are_never_each_way_or_deducted():
    halves = [
        (case["each_way"], Fraction(leg["deduction"]))
        for case, _, _ in everyday(BET)
        for leg in case["legs"]
        if leg["result"].startswith("half")
    ]
    assert set(halves) == {(False, 0)}


def test_no_invoice_is_overpaid():
    for case, _, _ in everyday(AGEING):
        owed = {invoice["id"]: invoice["amount"] for invoice in case["invoices"]}
        for credit in filter(lambda credit: credit["invoice"], case["credits"]):
            owed[credit["invoice"]] -= credit["amount"]
        assert min(owed.values(), default=0) >= 0


def test_a_script_ends_by_reading_every_expiry_day_and_the_day_after():
    for case, _, _ in everyday(POINTS):
        commands, read = list(case["commands"]), set()
        while commands and commands[-1]["op"] == "balance":
            read.add(commands.pop()["day"])
        today = commands[-1]["day"] if commands else 0
        coming = [day for earn in ops(case, "earn") if (day := earn["expires"]) and day >= today]
        assert read >= {today, *coming, *(day + 1 for day in coming)}


@pytest.mark.parametrize(
    ("contract", "rules", "limits", "words"),
    [
        (RETURNS, {"method": "any"}, {"fields": ["net"]}, "gross and tax"),
        (CONVERSION, {}, {"currencies": ["USD"]}, "two currencies"),
        (CONVERSION, {}, {"min_rate": "2"}, "a rate of 1"),
        (CONVERSION, {}, {"max_rate": "0.001", "quote_places": 2}, "quote_places"),
        (BET, {}, {"results": ["place"], "each_way": False}, "each-way"),
        (POINTS, {}, {"expiry": False, "no_expiry": False}, "nothing can be earned"),
        (POINTS, {}, {"max_day": 1, "no_expiry": False}, "max_day"),
        (AGEING, {}, {"edges": [30, 0]}, "edges"),
        (AGEING, {}, {"min_date": "2100-01-01"}, "max_date"),
        (AGEING, {}, {"max_date": "2023-02-29"}, "not a date"),
    ],
)
def test_limits_that_leave_nothing_say_why(contract, rules, limits, words):
    with pytest.raises(NothingToGenerate, match=words):
        swept(contract, 1, rules, limits)


@pytest.mark.parametrize("contract", COMMERCE)
def test_the_public_strategy_works_in_a_users_own_test(contract):
    seen = set()

    @settings(max_examples=25)
    @given(STRATEGIES[contract]())
    def users_test(case):
        right(contract, case)
        seen.add(json.dumps(case))

    users_test()
    assert len(seen) > 12
