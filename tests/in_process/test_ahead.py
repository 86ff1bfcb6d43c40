"""The helper that makes cases on a spare core changes no case, and is never needed."""

import math

import psutil
import pytest
from support import ALLOCATION, write

from lastcent.conformance._clock import Clock
from lastcent.conformance._contracts.registry import find_contract, load_oracles
from lastcent.conformance._processes import sweeps
from lastcent.conformance._search.caller import Caller
from lastcent.conformance._search.search import Search
from lastcent.conformance._settings.binding import bind_contracts
from lastcent.conformance._settings.settings import resolve_settings
from lastcent.strategies._sweep import BLOCK, Sweep

# This reaches a little past the first block that the search makes itself.
CASES = 43 * BLOCK + 7
RULE = """
from lastcent.oracles import Money, oracle, rounded
@oracle(amount=Money(0, 10**9))
def fee(amount): return min(rounded(amount / 7, "half-up"), 900)
"""


@pytest.fixture
def swept(monkeypatch):
    """Gives the cases with a helper and without, and the blocks that were made in this process."""
    block, made_here = Sweep.block, []

    def noted(sweep, number):
        made_here.append(number)
        return block(sweep, number)

    def both(name, before=lambda: None, **options):
        settings = resolve_settings(
            {"seed": 3, "oracles": [str(write("rule.py", RULE))], **options}
        )
        load_oracles(settings.oracles)
        bound = bind_contracts(settings, [find_contract(name)])[name].hinted([4321], ["ab"])
        alone = list(Sweep(bound.generator, 3).cases(CASES))
        before()
        monkeypatch.setattr(Sweep, "block", noted)
        with sweeps.made_ahead(Search(Caller([], bound, settings, Clock()), math.inf, 0)) as sweep:
            return list(sweep.cases(CASES)), alone, made_here, bound.generator

    yield both
    load_oracles(())


@pytest.mark.parametrize(
    ("name", "options"), [("fee", {}), (ALLOCATION, {"limits": {"max_parts": 9}})]
)
def test_the_cases_are_the_same_and_the_helper_is_gone_afterwards(swept, name, options):
    others = set(psutil.Process().children())
    helped, alone, made_here, cases = swept(name, **options)
    assert list(map(cases.with_working, helped)) == alone and made_here == [42]
    met = [cases.met(one.case, one.working) for one in alone[:BLOCK]]
    assert [set(one.working) for one in helped[:BLOCK]] == met
    assert set(psutil.Process().children()) <= others


def test_if_the_helper_fails_the_search_makes_its_own(swept):
    helped, alone, made_here, _ = swept("fee", before=lambda: write("rule.py", "broken ("))
    assert helped == alone and made_here == list(range(44))


def test_past_the_cases_that_the_helper_makes_the_search_makes_its_own(swept):
    helped, alone, made_here, _ = swept("fee", cases=40 * BLOCK)
    assert [one[:2] for one in helped] == [one[:2] for one in alone]
    assert made_here == [40, 41, 42, 43]


def test_if_an_answer_is_of_a_class_unknown_here_the_search_makes_its_own(swept, monkeypatch):
    monkeypatch.setattr(sweeps.pickle, "loads", lambda block: __import__("no_such_rules"))
    helped, alone, made_here, _ = swept("fee")
    assert helped == alone and made_here == list(range(44))
