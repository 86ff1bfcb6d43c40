"""Each row of a table in a vendor's oracle is tried at its edge, or is named as out of reach."""

import json
import re
from bisect import bisect
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from enum import Enum
from functools import cached_property
from math import inf

import pytest
from support.fakes import simulate

from lastcent.conformance._contracts.own_rules import contract_of
from lastcent.oracles import Choice, Day, Money, Name, Number, oracle, rounded


@dataclass
class Band:
    name: str
    since: int
    rate: int

    @cached_property
    def share(self):
        return self.rate / 1000


FROM = [(0, 30), (7001, 25), (90_001, 20)]
UP_TO = [(7001, 30), (Decimal(90_001), 25), (inf, 20)]
BREAKS = [7001, 90_001]
BY_START = dict(FROM)
BANDS = [Band("basic", 0, 30), Band("pro", 7001, 25), Band("firm", 90_001, 20)]
BY_PLAN = {"basic": FROM[:2], "pro": FROM}
CAPS = {"basic": 7001, "pro": 90_001}
VAT = {"DE": {"basic": 19, "pro": 7, "firm": 6}, "FR": {"basic": 20, "pro": 5, "firm": 4}}


def outcome(rule, target=None, **options):
    return simulate(contract_of(rule), lambda case: (target or rule)(**case), cases=200, **options)


def in_a_loop(amount, plan):
    for since, rate in reversed(FROM):
        if amount >= since:
            return rate
    return None


def turned_round(amount, plan):
    return [rate for since, rate in sorted(BY_START.items(), key=min) if since <= amount][-1]


def up_to(amount, plan):
    return next(row[1] for row in UP_TO if amount <= row[0])


def of_records(amount, plan):
    return next(band.rate for band in BANDS[::-1] if amount > band.since)


def by_index(amount, plan):
    return sum(amount < FROM[place][0] for place in range(len(FROM)))


def by_plan(amount, plan):
    tiers = BY_PLAN[plan]
    return sum(amount >= since for since, _ in tiers)


def written_in_place(amount, plan):
    tiers = [(70 * 100 + 1, 2), (90_001, 3)]
    return sum(min(amount, most) * rate for most, rate in tiers)


def steps_in(table, value):
    return sum(value >= since for since, _ in table)


def by_a_helper(amount, plan):
    return steps_in(FROM, amount)


def bisected(amount, plan):
    return bisect([since for since, _ in FROM], 5) + bisect(BREAKS, amount)


def zipped(amount, plan):
    return sum(mine <= most for mine, most in zip((amount, amount), BREAKS, strict=True))


def capped(amount, plan):
    return min(amount, CAPS.get(plan))


@pytest.mark.unmeasured
@pytest.mark.parametrize(
    "function",
    [in_a_loop, turned_round, up_to, of_records, by_index, by_plan]
    + [written_in_place, by_a_helper, bisected, zipped, capped],
)
def test_a_row_that_the_bounds_leave_out_is_named(function):
    def under(most):
        result = outcome(oracle(amount=Money(1, most), plan=Choice("basic", "pro"))(function))
        assert result.verdict == "pass"
        return [name.split(" ", 1)[1] for name in result.out_of_reach]

    assert under(10**7) == []
    assert "at or above 90001" in under(50_000)


def nested(plan, country):
    return VAT[country][plan]


def by_an_alias(plan, country):
    rates = VAT[country.upper()]
    return rates[plan]


def searched(plan, country):
    return next(band.rate for band in BANDS if band.name == plan)


def matched(plan, country):
    match plan:
        case "pro" | "firm":
            return 1
    return 2


Plan = Enum("Plan", {name: name for name in VAT["DE"]})


def by_name(plan, country):
    return Plan[plan].value


def by_value(plan, country):
    return Plan(plan).name


@pytest.mark.parametrize("function", [nested, by_an_alias, searched, matched, by_name, by_value])
def test_an_entry_that_a_choice_leaves_out_is_named(function):
    def under(*plans):
        return outcome(oracle(plan=Choice(*plans), country=Choice(*VAT))(function)).out_of_reach

    assert under("basic", "pro", "firm") == []
    assert (named := under("basic", "pro"))
    assert all("'firm'" in name for name in named)
    assert len(named) == 1 + (function is nested)


DATED = [(date(2019, 2, 16) + timedelta(93 * row), 100 + 7 * row) for row in range(28)]


@oracle(amount=Money(1, 10**7), day=Day("2019-03-01", "2026-12-31"))
def interest(amount, day):
    rate = next(rate for since, rate in reversed(DATED) if day >= since)
    return rounded(amount * rate / 10_000, "half-up")


def test_both_sides_of_every_date_in_a_long_table_are_tried():
    days = set()

    def recording(amount, day):
        days.add(date.fromisoformat(day))
        return interest(amount, day)

    assert outcome(interest, recording).verdict == "pass"
    assert days >= {since - timedelta(back) for since, _ in DATED[1:] for back in (0, 1)}


def test_an_edge_that_no_input_can_take_is_not_named():
    @oracle(hours=Number(1, 5000))
    def in_minutes(hours):
        return sum(hours * 60 >= since for since, _ in FROM[1:]) + (hours > 1)

    assert not [name for name in outcome(in_minutes).out_of_reach if "001" in name]


def test_reading_a_table_leaves_no_inexact_figure_in_it():
    @oracle(amount=Money(1, 10**6))
    def shares(amount):
        return sum(rounded(amount * band.share, "floor") for band in BANDS if band.share < amount)

    assert shares(1000) == 75


def test_a_lookup_or_a_pattern_that_no_case_hits_is_named():
    def rates():
        return json.loads('{"QZXJ-71": 19, "QZXJ-72": 20}')

    @oracle(code=Name())
    def rate(code):
        return rates().get(code, 21) + bool(re.match("QZXJ-7[12]-[0-9]{9}", code))

    assert outcome(rate).out_of_reach == [
        "code in rates()",
        "re.match('QZXJ-7[12]-[0-9]{9}', code) is true",
    ]


def test_a_figure_that_moves_in_halves_leaves_nothing_out():
    @oracle(amount=Money(1, 10**6))
    def half(amount):
        return rounded(amount / 2, "half-up")

    assert outcome(half).out_of_reach == []


def test_a_field_that_the_kinds_never_supply_is_named():
    @oracle(line={"price": Money(1, 1000)})
    def net(line):
        return line.get("price", 0) - line.get("discount", 0)

    assert outcome(net).out_of_reach == ["'discount' in line"]
