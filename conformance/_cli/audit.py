"""The command that needs no target: audit."""

from typing import Any

import click

from .._clock import Clock
from . import options
from .output import show_report


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@options.flag("contract", "NAME", "The contract of the records. CSV needs it.", repeats=True)
@options.together(options.reading, options.rules_and_limits, options.named)
@options.declared("report")
@options.declared("mismatches")
def audit(files: tuple[str, ...], **flags: Any) -> int:
    """Hold recorded answers against the oracle, with no target.

    FILE is CSV, a workbook, a case file, or a folder. A column is named for a field of the input
    (total), of a list's records (lines.price) or of the answer (expected.tax).

    Exit status: 0 if every record agrees, 1 if any differs, 2 if nothing could be compared, 3 if
    fewer than half of the records have an answer.
    """
    from .._audit.audit import audit as run_audit

    report = run_audit(files, options.rules_settings(flags), Clock())
    show_report(report)
    return report.exit_status
