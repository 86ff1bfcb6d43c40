"""Tries cases from Hypothesis, through its public interface alone."""

import math
import os
import tempfile
from contextlib import suppress

from lastcent.strategies._internal import Solved, solved_cases

from .judge import Symptom
from .search import Search

_SOURCE = "Hypothesis"
_EXAMPLES = _SHRINK_CALLS = 100
_TIME_SHARE = 0.05
# Importing Hypothesis takes about this long.
_LOAD_SECONDS = 0.25
_NO_PLUGINS = "HYPOTHESIS_NO_PLUGINS"


class _Stop(BaseException):
    """Ends the test from inside, since Hypothesis has no setting for a budget."""


def explore(search: Search, left: int | None) -> None:
    """Try a few cases, and let Hypothesis shrink the first new failure. Small budgets skip it."""
    settings = search.caller.settings
    examples = min(_EXAMPLES, settings.cases // 10, left or 0) if settings.cases else _EXAMPLES
    seconds = (settings.time or math.inf) * _TIME_SHARE
    if examples < 10 or seconds < _LOAD_SECONDS or search.is_over():
        return
    # The user's plugins are kept out of this process. A target's own still gets them.
    is_ours = not os.environ.get(_NO_PLUGINS)
    os.environ[_NO_PLUGINS] = os.environ.get(_NO_PLUGINS) or "1"
    import hypothesis.configuration

    if is_ours:
        del os.environ[_NO_PLUGINS]
    deadline = search.clock.now() + seconds
    known = set(search.findings.by_symptom)
    hunted: Symptom | None = None
    calls_left = examples
    cases = solved_cases(search.bound.generator)

    def fails(solved: Solved) -> bool:
        nonlocal hunted, calls_left
        calls_left -= 1
        if hunted:
            # It may be a smaller example of the symptom, and is not counted.
            if (seen := search.caller.probe([solved])) and seen.symptom == hunted:
                search.findings.note(seen, _SOURCE, count=0)
            return bool(seen and seen.symptom == hunted)
        seen = search.send(_SOURCE, [(solved, _SOURCE)], search.is_over)
        if seen and seen.fatal:
            # Each call would cost a restart, and the reducer needs fewer of them.
            raise _Stop
        if seen and not seen.tolerated and seen.symptom not in known:
            hunted, calls_left = seen.symptom, _SHRINK_CALLS
        return hunted is not None

    # Every setting is given, since the user's profile and the one for CI would leak in.
    @hypothesis.seed(settings.seed)
    @hypothesis.settings(
        max_examples=examples,
        phases=(hypothesis.Phase.generate, hypothesis.Phase.shrink),
        database=None,
        deadline=None,
        derandomize=False,
        print_blob=False,
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
        backend="hypothesis",
    )
    @hypothesis.given(hypothesis.strategies.data())
    def conforms(data: hypothesis.strategies.DataObject) -> None:
        # The budget is checked before the draw, since Hypothesis may reject one after another.
        search.clock.checkpoint()
        if calls_left == 0 or search.clock.now() > deadline or search.is_over():
            raise _Stop
        solved = data.draw(cases)
        try:
            failed = fails(solved)
        except Exception as error:
            # Hypothesis would take it for a failure, and shrink it.
            raise _Stop from error
        if failed:
            raise AssertionError

    ends = AssertionError, hypothesis.errors.Flaky, hypothesis.errors.Unsatisfiable
    with tempfile.TemporaryDirectory() as home, suppress(*ends):
        # Its caches must not litter the user's folder, unless they gave it a place.
        place = os.environ.get("HYPOTHESIS_STORAGE_DIRECTORY") or home
        hypothesis.configuration.set_hypothesis_home_dir(place)
        try:
            conforms()
        except _Stop as stop:
            if stop.__cause__:
                raise stop.__cause__ from None
