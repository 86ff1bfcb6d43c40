"""The order in which a search sends its cases, and each source's share of the budget."""

import math
import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module
from itertools import islice, repeat

from lastcent.strategies._internal import Solved, Sweep, varied

from .._settings.settings import Settings
from .._stored.saved import SavedCases
from .opening import DEEP_LOOK, LEAST_TO_EXCUSE, QUICK_LOOK, Opening, is_narrowed
from .replay import SAVED, replay, send_vectors
from .search import Search

_FEW_CASES = 2000
_MOST_CHOSEN = 400
_HYPOTHESIS_EXAMPLES = 100
_HYPOTHESIS_SHARE = 0.05
# Importing Hypothesis takes about this long, so a shorter share of the budget skips it.
_HYPOTHESIS_LOAD_SECONDS = 0.25


def send_cases(
    search: Search,
    saved: SavedCases,
    opening: Opening,
    settings: Settings,
    share_sweep: Callable[[Sweep, int | None], None],
    made_ahead: Callable[[], AbstractContextManager[Sweep]] | None,
    steer: Callable[[int | None], None],
) -> None:
    """Send saved cases, the opening, vectors, Hypothesis's cases, steered ones, and the sweep.

    `share_sweep` sends that many cases of a sweep, over all jobs. `made_ahead` gives a sweep whose
    cases a spare core makes. `steer` takes its share of the cases that are left.
    """
    replay(search, SAVED, saved.cases)
    sweep = Sweep(search.bound.generator, settings.seed, search.tick)
    before = search.cases
    is_slow = _open(search, opening, settings.cases)
    left = settings.cases and settings.cases - (search.cases - before)
    send_vectors(search)
    before = search.cases
    are_few = is_slow or (settings.cases or math.inf) <= _FEW_CASES
    if settings.jobs > 1 or are_few or search.is_over():
        made_ahead = None
    # The helper loads the kit while Hypothesis runs.
    with made_ahead() if made_ahead else nullcontext(sweep) as sweep:
        _explore(search, settings, left)
        steer(left and left - (search.cases - before))
        if are_few:
            # Choosing a case costs as much as ten calls to a quick target, so only few are chosen.
            chosen = varied(Sweep(search.bound.generator, settings.seed - 2, search.tick))
            most = _MOST_CHOSEN if left is None else left - (search.cases - before)
            chosen = islice(chosen, max(0, min(_MOST_CHOSEN, most)))
            search.run("sweep", zip(chosen, repeat("the sweep")))
        if not search.is_over():
            share_sweep(sweep, left and left - (search.cases - before))


def _explore(search: Search, settings: Settings, left: int | None) -> None:
    examples = _HYPOTHESIS_EXAMPLES
    if settings.cases:
        examples = min(examples, settings.cases // 10, left or 0)
    seconds = (settings.time or math.inf) * _HYPOTHESIS_SHARE
    if examples >= 10 and seconds >= _HYPOTHESIS_LOAD_SECONDS and not search.is_over():
        _import_hypothesis()
        from .explore import explore

        explore(search, settings.seed, examples, seconds)


def _open(search: Search, opening: Opening, most_cases: int | None) -> bool:
    """Send the opening, and say whether the target is too slow for a full sweep."""
    clock, first = search.clock, search.cases

    def third_of_the_time() -> float:
        return clock.now() + (search.deadline - clock.now()) / 3

    def send(cases: list[Solved]) -> None:
        left = most_cases and most_cases - (search.cases - first)
        search.run("opening", zip(cases[:left], repeat("the opening")))

    if search.is_over():
        return False
    chosen = opening.choose(opening.goals, QUICK_LOOK, third_of_the_time())
    began = clock.now()
    send(chosen)
    sent = search.cases - first
    if search.has_failed() or search.is_over() or sent == most_cases:
        return False
    # Where the sweep itself will send as many cases as a deep look would see, that look is waste.
    seconds_a_case = (clock.now() - began) / max(sent, 1)
    in_time = clock.now() + seconds_a_case * DEEP_LOOK < search.deadline
    enough = LEAST_TO_EXCUSE - QUICK_LOOK if search.bound.contract.guessed_faults else DEEP_LOOK
    if in_time and (most_cases or enough) >= enough:
        return False
    found = opening.reach.goals
    rare = [goal for goal in opening.goals if goal not in found]
    has_faults = any(not isinstance(goal, str) and goal.deviation.fault for goal in rare)
    if has_faults and not search.bound.contract.guessed_faults:
        send(opening.choose(rare, DEEP_LOOK, third_of_the_time()))
    elif has_faults or is_narrowed(search.bound) or any(isinstance(goal, str) for goal in rare):
        send(opening.choose(rare, LEAST_TO_EXCUSE, third_of_the_time()))
    return not in_time


def _import_hypothesis() -> None:
    """Import Hypothesis without the user's plugins. A target's own process still gets them."""
    switch = "HYPOTHESIS_NO_PLUGINS"
    ours = not os.environ.get(switch)
    os.environ[switch] = os.environ.get(switch) or "1"
    try:
        import_module("hypothesis")
    finally:
        if ours:
            del os.environ[switch]
