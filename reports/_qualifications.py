"""What the user chose to leave out, or the run counted as left out, for the last line."""

from ._results import NOT_REPLAYED, OUTSIDE, Report, Result
from ._scope import listed
from ._text import counted


def qualifications(report: Report) -> list[str]:
    """Return a few words for each. They are read off the report, so no stage can forget one."""
    results = report.results
    fields = [field for result in results for field in result.unchecked_fields]
    allowed = [name for result in results for name, count in result.allowed.items() if count]
    fixes = sum(failure.change == "fix" for result in results for failure in result.failures)
    warnings = len(report.warnings) + sum(len(result.warnings) for result in results)
    counts = {
        ("case", "skipped"): sum(map(_skipped, results)),
        ("case", "wrong in both"): sum(result.wrong_in_both for result in results),
        ("failure", "of OLD fixed in NEW"): fixes,
        ("check", "hidden by allowed errors"): sum(len(result.hidden) for result in results),
        ("warning", ""): warnings,
    }
    phrases = [
        "laws only" * any(result.laws_only for result in results),
        f"{listed(fields)} not checked" * bool(fields),
        f"{listed(allowed)} allowed" * bool(allowed),
        *(f"{counted(count, noun)} {what}" for (noun, what), count in counts.items() if count),
    ]
    return [phrase.strip() for phrase in phrases if phrase]


def _skipped(result: Result) -> int:
    unsent = OUTSIDE, NOT_REPLAYED
    outside = (count for what, count in result.left_out.items() if what.endswith(unsent))
    return sum(outside) + sum(result.skipped.values())
