"""Progress on standard error: a live line on a terminal, and a rare plain one in a log."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from lastcent.reports._internal import inert, visible

from .._clock import Clock

_LOG_SECONDS = 30


@contextmanager
def showing_progress(wanted: bool, clock: Clock) -> Iterator[Callable[[str], None]]:
    # A dumb terminal cannot redraw a line, so it is written to as a log is.
    if wanted and sys.stderr.isatty() and os.environ.get("TERM") not in ("dumb", "unknown"):
        from rich import progress
        from rich.console import Console

        columns = (
            progress.SpinnerColumn("line"),
            progress.TimeElapsedColumn(),
            progress.TextColumn("{task.description}", markup=False),
        )
        with progress.Progress(*columns, console=Console(stderr=True), transient=True) as display:
            task = display.add_task("starting", total=None)
            yield lambda news: display.update(task, description=visible(news))
        return
    due = clock.now() + _LOG_SECONDS

    def log(news: str) -> None:
        nonlocal due
        if wanted and clock.now() > due:
            due = clock.now() + _LOG_SECONDS
            print(inert(visible(news)), file=sys.stderr, flush=True)

    yield log
