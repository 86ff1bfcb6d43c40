"""`make bench`: the share of the cases a second that watching costs."""

import resource

import pytest
from support import CONTRACTS, TARGETS, check
from support.watched import copy_of

pytestmark = pytest.mark.bench


def cpu_seconds(*flags):
    """The CPU time of a default check's processes, which a busy machine changes little."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    assert check(*flags, cases=None).status == 0
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


@pytest.mark.parametrize("name", ["freight", "payout", "deposit", *CONTRACTS])
def test_cost_of_watching(benchmark, name):
    built_in = TARGETS / "with_integers.py", "--contract", name
    flags = built_in if name in CONTRACTS else copy_of(name, ".")[0]
    watched, plain = benchmark.pedantic(
        lambda: (cpu_seconds(*flags), cpu_seconds(*flags, "--no-watch")), rounds=1
    )
    print(
        f"\n{name}: {watched:.1f} s against {plain:.1f} s, {1 - plain / watched:.0%} fewer a second"
    )
