"""The tables and texts in an own rule's source give it situations and hard cases."""

from bisect import bisect_right

import pytest
from support.fakes import simulate

from lastcent.conformance._contracts.own_rules import contract_of
from lastcent.oracles import Money, Name, oracle

TIERS, RATES = [1000, 50_000], [30, 25, 20]


@pytest.mark.parametrize(("most", "unreached"), [(999, [1, 2]), (10**8, [])])
def test_each_place_of_a_list_that_is_a_table_is_a_situation(most, unreached):
    @oracle(amount=Money(1, most))
    def tiered(amount):
        tier = bisect_right(TIERS, amount)
        return amount * RATES[tier] + RATES[-1] + sum(RATES[:tier])

    result = simulate(contract_of(tiered), lambda case: tiered(**case), cases=200)
    assert result.verdict == "pass"
    places = [name for name in result.out_of_reach if name.startswith("tier")]
    assert places == [f"tier equal to {tier}" for tier in unreached]


def test_a_table_that_is_split_out_of_one_text_is_tried():
    @oracle(country=Name())
    def in_union(country):
        return country in "DE FR IT ES NL BE HR".split()  # noqa: SIM905

    result = simulate(contract_of(in_union), lambda case: case["country"] in ("DE", "FR"))
    assert result.verdict == "fail"


def test_a_suffix_is_tried_without_its_first_mark():
    @oracle(email=Name())
    def is_staff(email):
        return email.endswith("@acme.com")

    result = simulate(contract_of(is_staff), lambda case: case["email"].endswith("acme.com"))
    assert result.verdict == "fail"
