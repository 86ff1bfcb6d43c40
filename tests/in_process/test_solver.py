"""The solver, and the numbers that carry their slope."""

import operator
from fractions import Fraction
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lastcent.oracles._contracts.prices import decimal_odds
from lastcent.oracles._internal import SeededDraw
from lastcent.oracles._spelling import ratio
from lastcent.strategies._solver import least_residue, nearest
from lastcent.strategies._tracing import Traced, start_trace

small = st.integers(-300, 300)


@given(small, small, st.integers(1, 300), st.integers(0, 400))
def test_the_descent_finds_the_least_residue(step, start, modulus, most):
    t = least_residue(step, start, modulus, most)
    residues = [(step * each + start) % modulus for each in range(most + 1)]
    assert 0 <= t <= most and residues[t] == min(residues)


@given(small, small, st.integers(1, 300), st.integers(-200, 0), st.integers(0, 200), small)
def test_nearest_does_so_on_any_range(step, start, modulus, low, high, seed):
    t = nearest(SeededDraw(seed), step, start, modulus, low, high)
    least = min((step * each + start) % modulus for each in range(low, high + 1))
    assert low <= t <= high and (step * t + start) % modulus == least


def test_the_descent_is_quick_on_a_range_that_could_never_be_walked():
    step, modulus = 3**70, 2**127 - 1
    t = least_residue(step, modulus // 2, modulus, 10**20)
    assert (step * t + modulus // 2) % modulus < modulus // 10**18


OPERATORS = [operator.add, operator.sub, operator.mul, operator.floordiv, operator.mod]
constants = (small | st.fractions(-9, 9, max_denominator=12)).filter(bool)


@given(small, st.lists(st.tuples(st.sampled_from(OPERATORS[:4]), constants), max_size=5))
def test_a_slope_is_exact_through_roundings(start, steps):
    def worked(number):
        for operation, constant in steps:
            number = operation(number, constant)
        return number

    start_trace()
    traced = worked(Traced(start))
    assert traced.value == worked(start)
    assert worked(start + traced.run) == traced.value + traced.rise


@given(small.filter(bool), constants, st.sampled_from([*OPERATORS, operator.lt, operator.eq]))
def test_a_traced_number_has_the_plain_value_on_either_side(number, other, operation):
    def plain(result):
        return result.value if type(result) is Traced else result

    start_trace()
    assert plain(operation(Traced(number), other)) == operation(number, other)
    assert plain(operation(other, Traced(number))) == operation(other, number)
    assert plain(other / Traced(number)) == Fraction(other) / number


@pytest.mark.parametrize("read", [ratio, partial(decimal_odds, notation="american")])
def test_a_reader_does_not_hand_back_the_number_of_an_earlier_trace(read):
    read((Traced(195, rise=1), 100))
    trace = start_trace()
    units, _ = read((Traced(195, rise=7), 100))
    assert units.rise == 7 and trace.comparisons == []
