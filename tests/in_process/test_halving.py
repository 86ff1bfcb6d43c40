"""An own rule is tried on both sides of an edge that no slope leads to."""

from datetime import date
from fractions import Fraction
from math import isqrt

import pytest
from support import seeds
from support.fakes import simulate

from lastcent.conformance._contracts.bound import bind
from lastcent.conformance._contracts.own_rules import contract_of
from lastcent.oracles import Day, Money, Number, oracle, require
from lastcent.strategies._internal import Sweep


@oracle(born=Day("1930-01-01", "2025-12-31"), on=Day("2020-01-01", "2030-12-31"))
def is_senior(born, on):
    require(born <= on)
    return on.year - born.year - ((on.month, on.day) < (born.month, born.day)) >= 65


def a_day_late(born, on):
    return on.year - born.year - ((on.month, on.day) <= (born.month, born.day))


def in_years_of_365_days(born, on):
    return (on - born).days // 365


def by_the_day_of_the_year(born, on):
    return on.year - born.year - (on.timetuple().tm_yday < born.timetuple().tm_yday)


@pytest.mark.unmeasured
@pytest.mark.parametrize("seed", seeds(10))
@pytest.mark.parametrize("age", [a_day_late, in_years_of_365_days, by_the_day_of_the_year])
def test_an_age_that_is_wrong_only_near_one_birthday_fails(age, seed):
    def target(case):
        return age(*(date.fromisoformat(case[name]) for name in ("born", "on"))) >= 65

    result = simulate(contract_of(is_senior), target, cases=2000, seed=seed, shrink_time=0)
    assert result.verdict == "fail"


def tried(function, kind, count=1500):
    generator = bind(contract_of(oracle(value=kind)(function)), {}, {}).generator
    return {solved.case["value"] for solved in Sweep(generator, 1).cases(count)}


def by_a_root(value):
    return min(isqrt(value * 7), 41_234) == 41_234


def with_whole_interest(value):
    for _ in range(12):
        value += int(value * Fraction(7, 1000))
    return value > 54_321_000


def by_a_key(value):
    return [1, 2, 3, 4, 5][isqrt(value * 7) // 20_011]


@pytest.mark.parametrize("function", [by_a_root, with_whole_interest, by_a_key])
def test_both_neighbours_of_an_edge_are_tried(function):
    values = tried(function, Money(1, 10**9))
    assert any(function(value) != function(value + 1) for value in values if value + 1 in values)


def test_halving_keeps_to_the_bounds_and_conditions():
    def gapped(value):
        require(not 400 < value < 600)
        return value > 500

    values = tried(gapped, Number(100, 900))
    assert (min(values), max(values)) == (100, 900) and not values & set(range(401, 600))
