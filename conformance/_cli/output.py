"""Writes to standard output and standard error."""

import errno
import os
import shutil
import sys
from collections.abc import Iterable
from contextlib import suppress

from lastcent.reports import Report
from lastcent.reports._internal import Section, inert, laid_out, terminal, visible_lines

from .._errors import CannotRun


class OutputLost(CannotRun):
    """Standard output could not be written. The reports on disk are whole, and must be kept."""


def say(text: str) -> None:
    say_lines([text.replace("\n", os.linesep).encode(sys.stdout.encoding, "backslashreplace")])


def say_lines(lines: Iterable[bytes]) -> None:
    try:
        sys.stdout.buffer.writelines(lines)
        sys.stdout.flush()
    except OSError as error:
        # A reader that has gone, such as `head`, must not change the exit status.
        if error.errno != errno.EPIPE and (os.name, error.errno) != ("nt", errno.EINVAL):
            raise OutputLost(f"Cannot write to standard output: {error.strerror}.") from None


def complain(message: str) -> None:
    with suppress(OSError):
        print(inert("\n".join(visible_lines(f"lastcent: {message}"))), file=sys.stderr)


def width() -> int:
    return min(110, shutil.get_terminal_size().columns) if sys.stdout.isatty() else 80


def show_report(report: Report) -> int:
    """Print a report, and return its exit status."""
    colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    say(terminal(report, width=width(), colour=colour and os.environ.get("TERM") != "dumb"))
    return report.exit_status


def show_sections(heading: str, sections: Iterable[Section]) -> None:
    say(inert("\n".join([heading, *laid_out(sections, width()), ""])))
