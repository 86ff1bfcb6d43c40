"""A target whose answers may follow the order of a set is tried in several processes."""

from pathlib import Path

import pytest
from support import write
from support.fakes import FakeTarget, simulate

from lastcent import oracles
from lastcent.conformance import CannotRun
from lastcent.conformance._targets.target import Loaded

WALKS = "for name in {'percent', 'voucher'}: pass"


@pytest.fixture(autouse=True)
def unseeded(monkeypatch):
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)


def target_of(source, wrong_in=(), **options):
    def answer(case):
        parts = oracles.allocation(**case)
        return parts[::-1] if target.starts in wrong_in else parts

    write("split.py", source)
    target = FakeTarget(answer, **options)
    target.loaded = Loaded((str(Path("split.py").absolute()),))
    return target


@pytest.mark.parametrize(
    ("source", "processes"),
    [
        (WALKS, 8),
        ("STEPS = frozenset('ab')\nfirst = next(iter(STEPS))", 8),
        ("self.open: set = set()\n[a for a in self.open - done]", 8),
        ("max(a.keys() | b.keys(), key=len)", 8),
        ("for name in sorted({'a', 'b'}): found = name in {'a'}", 1),
        ("not Python (", 1),
    ],
)
def test_only_a_target_that_goes_through_a_set_is_started_again(source, processes):
    target = target_of(source)
    result = simulate("allocation", target)
    assert (result.verdict, result.caveats, target.starts) == ("pass", [], processes)
    assert result.cases == simulate("allocation", target_of("")).cases


def test_an_order_that_only_some_processes_have_fails():
    assert simulate("allocation", target_of(WALKS, wrong_in=range(4, 99, 2))).verdict == "fail"


def test_a_chosen_hash_seed_is_respected(monkeypatch):
    monkeypatch.setenv("PYTHONHASHSEED", "0")
    assert simulate("allocation", target_of(WALKS, wrong_in=[2])).verdict == "pass"


def test_a_target_that_is_slow_or_unwilling_to_start_again_passes_with_a_note():
    def refuse():
        if unwilling.starts:
            raise CannotRun("The port is in use.")

    slow, unwilling = target_of(WALKS, start_seconds=2), target_of(WALKS, on_start=refuse)
    for target in (slow, unwilling):
        result = simulate("allocation", target)
        assert (result.verdict, result.caveats) == ("pass", ["few orders of a set tried"])
    assert slow.starts == 3
