"""Ways in which the answered cases tried less than the user is likely to think."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from zoneinfo import available_timezones

from lastcent.oracles._internal import FunctionOracle
from lastcent.reports._internal import as_json, clipped, encode
from lastcent.strategies._internal import FunctionCases, Solved

from .._clock import zone_changes_clocks
from .._contracts.bound import BoundContract
from .._io.files import shown
from .._search.tally import Findings
from .._targets.target import Caveat, Target
from .ruled_out import ruled_out

_ENOUGH_TO_VARY = 50
_DATE = re.compile(rb'"\d{4}-\d\d-\d\d"')
# The ways in which JavaScript and Python read a date in the machine's own zone.
_LOCAL_TIME = re.compile(
    rb"(?:new Date|Date\.parse)\((?!(?!\.)[\w.$]*\))(?![^\n;]{0,99}(?:UTC|Z[\"'`]|getTime|\*))"
    rb"|\.[gs]et(?:FullYear|Month|Date|Day|Hours)\("
    rb"|strftime\([\"']%s[\"']"
    rb"|[\"'](?:date-fns|dayjs|moment|luxon)[\"'/]"
    rb"|(?<!UTC\))(?<!utc\))\.(?:timestamp|astimezone)\(\)|\b(?:mktime|localtime)\(|\.fromtimestamp\([^,()]*\)"
)


def untried(findings: Findings, bound: BoundContract, target: Target) -> Iterator[Caveat]:
    cases = [solved for solved, _ in findings.evidence]
    if len(cases) >= _ENOUGH_TO_VARY:
        yield from _one_answer(cases)
        yield from _idle_rules(cases, bound)
        if isinstance(bound.generator, FunctionCases):
            yield from ruled_out([solved.case for solved in cases], bound.generator)
    yield from _no_clock_change(cases, target)


def _one_answer(cases: Sequence[Solved]) -> Iterator[Caveat]:
    """Where the bounds leave only one right answer, code that always gives it passes."""
    if all(solved.answer == cases[0].answer for solved in cases):
        yield Caveat(
            f"the first {len(cases)} cases all have one answer",
            f"The right answer to each of the first {len(cases)} cases is "
            f"{clipped(as_json(cases[0].answer), 80)}. Check the bounds and limits: money is in "
            "minor units.",
        )


def _idle_rules(cases: Sequence[Solved], bound: BoundContract) -> Iterator[Caveat]:
    """An own oracle may ignore a rule, or take a misspelt value for its default."""
    declared = bound.declared("rules") if isinstance(bound.oracle, FunctionOracle) else {}
    for name, value in declared.items():
        # An oracle that refuses a case without the rule is changed by it.
        with suppress(ValueError):
            without = bound.oracle.under({key: declared[key] for key in declared if key != name})
            if all(without.answer(solved.case) == solved.answer for solved in cases):
                yield Caveat(
                    f"{name}={value} changed no answer",
                    f"The first {len(cases)} cases have the same right answers without "
                    f"{name}={value}. Check that the oracle uses {name}, and spells the value so.",
                )


def _no_clock_change(cases: Sequence[Solved], target: Target) -> Iterator[Caveat]:
    """The kit sets no zone itself: code that only ever runs in UTC is right to rely on that."""
    has_dates = any(_DATE.search(encode(solved.case)) for solved in cases[:_ENOUGH_TO_VARY])
    if has_dates and not (zone_changes_clocks() or _is_zone_chosen()):
        for path in list(filter(_reads_local_time, map(Path, target.loaded.files)))[:1]:
            yield Caveat(
                "no clock change tried",
                f"{shown(path)} seems to use local time, and the zone in force has no clock "
                "change. Set TZ to the exact name of its zone, such as America/New_York or UTC.",
            )


def _is_zone_chosen() -> bool:
    """A name that the machine does not know means UTC, and EST has no summer time."""
    name = os.environ.get("TZ", "").removeprefix(":")
    return name in ("UTC", "UTC0", "GMT") or ("/" in name and name in available_timezones())


def _reads_local_time(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return bool(_LOCAL_TIME.search(file.read(2**20)))
    return False
