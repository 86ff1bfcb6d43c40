"""Everything that a pass leaves out, in a few words each, for the last line of the output."""

from collections.abc import Iterator

from ._results import OUTSIDE, Report, Result
from ._text import clipped, counted

_MOST_NAMED = 3


def qualifications(report: Report) -> list[str]:
    """They are read off the report's own fields, so no stage can forget to declare one."""
    results = report.results
    caveats = [*report.caveats, *(caveat for result in results for caveat in result.caveats)]
    warnings = len(report.warnings) + sum(len(result.warnings) for result in results)
    others = warnings - len(caveats)
    phrases = [
        *_left_out(results),
        *(clipped(caveat, 80) for caveat in caveats),
        *([counted(others, "other warning" if caveats else "warning")] if others > 0 else []),
    ]
    return list(dict.fromkeys(phrases))


def _left_out(results: list[Result]) -> Iterator[str]:
    if any(result.laws_only for result in results):
        yield "laws only"
    if fields := [field for result in results for field in result.unchecked_fields]:
        yield f"{_listed(fields)} not checked"
    if allowed := [name for result in results for name, count in result.allowed.items() if count]:
        yield f"{_listed(allowed)} allowed"
    # Where this is a surprise, the two sides were given in the wrong order.
    if any(failure.change == "fix" for result in results for failure in result.failures):
        yield "OLD is wrong where NEW is right"
    # The defaults are not the user's choice. An own rule's bounds are, but its faults are guesses.
    narrowed = [result for result in results if result.declared or _shows_no_fault(result)]
    bounded = [result for result in results if result.declared or result.own_rule]
    counts = {
        ("case", "skipped"): sum(map(_skipped, results)),
        ("case", "wrong in both"): sum(result.wrong_in_both for result in results),
        ("situation", "out of reach"): sum(len(result.out_of_reach) for result in bounded),
        ("known fault", "out of reach"): sum(
            len(result.known_faults.out_of_reach) for result in narrowed if result.known_faults
        ),
        ("check", "hidden by allowed errors"): sum(len(result.hidden) for result in results),
    }
    yield from (f"{counted(count, noun)} {what}" for (noun, what), count in counts.items() if count)


def _shows_no_fault(result: Result) -> bool:
    """A contract whose every known fault passes may well accept any answer."""
    return not result.own_rule and bool(result.known_faults and not result.known_faults.exposed)


def _skipped(result: Result) -> int:
    outside = (count for what, count in result.left_out.items() if what.endswith(OUTSIDE))
    return sum(outside) + sum(result.skipped.values())


def _listed(names: list[str]) -> str:
    names = [clipped(name, 60) for name in dict.fromkeys(names)]
    more = f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else ""
    return ", ".join(names[:_MOST_NAMED]) + more
