"""Standard output."""

import os
import shutil
import sys
from collections.abc import Iterable

from lastcent.reports import Report
from lastcent.reports._internal import Section, laid_out, terminal


def say(text: str) -> None:
    """A reader that has gone, such as `head`, must not change the exit status."""
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def width() -> int:
    return min(110, shutil.get_terminal_size().columns) if sys.stdout.isatty() else 80


def show_report(report: Report) -> None:
    colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    say(terminal(report, width=width(), colour=colour and os.environ.get("TERM") != "dumb"))


def show_sections(heading: str, sections: Iterable[Section]) -> None:
    say("\n".join([heading, *laid_out(sections, width()), ""]))
