"""An own rule's conditions on neighbouring rows must not keep its lists short."""

from itertools import pairwise

import pytest
from support.fakes import simulate

from lastcent.conformance._contracts.bound import bind
from lastcent.conformance._contracts.own_rules import contract_of
from lastcent.oracles import Day, ListOf, Money, Number, oracle, require
from lastcent.strategies._internal import Sweep

ROW = {
    "day": Day("2024-01-01", "2026-12-31"),
    "start": Money(0, 10**7),
    "end": Money(0, 10**7),
    "rate": Number(0, 100, places=2),
}


def contract(follows, fewest=1, most=100):
    @oracle(rows=ListOf(ROW, fewest, most))
    def total(rows):
        require(all(follows(row, after) for row, after in pairwise(rows)))
        return sum(row["end"] for row in rows)

    return contract_of(total)


def lengths(contract, count=200):
    cases = Sweep(bind(contract, {}, {}).generator, 1).cases(count)
    return {len(solved.case["rows"]) for solved in cases}


def reading(count):
    return lambda case: sum(row["end"] for row in case["rows"][:count])


def next_day(row, after):
    return (after["day"] - row["day"]).days == 1


def joins(row, after):
    return row["start"] < row["end"] == after["start"]


def joins_after_a_cent(row, after):
    return row["end"] + 1 == after["start"]


def rises_and_falls(row, after):
    return row["end"] < after["end"] and row["rate"] > after["rate"]


def doubles(row, after):
    return after["end"] == 2 * row["end"] + 1


@pytest.mark.unmeasured
@pytest.mark.parametrize("follows", [next_day, joins, joins_after_a_cent, rises_and_falls])
def test_long_lists_come_early(follows):
    assert max(lengths(contract(follows))) > 25


def test_a_month_of_days_is_found_though_no_shorter_list_is_valid():
    assert lengths(contract(next_day, 28, 31), 1000) == {28, 29, 30, 31}


@pytest.mark.unmeasured
def test_a_target_that_reads_only_a_page_of_rows_fails():
    assert simulate(contract(joins), reading(25), cases=200, shrink_time=0).verdict == "fail"


@pytest.mark.unmeasured
@pytest.mark.seeds
def test_a_list_that_the_kit_cannot_make_long_is_named():
    result = simulate(contract(doubles, most=12), reading(11), cases=200)
    assert result.verdict == "pass" and result.scope.ranges["rows"].most < 10
