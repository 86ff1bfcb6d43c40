"""The command line."""

import signal
import sys
from typing import Any

import click

from lastcent.reports._internal import inert, visible_lines

from .._errors import CannotRun
from .audit import audit
from .learn import explain, list_
from .runs import SKIP_COMMIT, check, compare, replay
from .write import export, init, render


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="lastcent", message="lastcent %(version)s")
def lastcent() -> None:
    """Check code that handles money against exact oracles.

    Exit status: 0 pass, 1 fail, 2 could not run, 3 inconclusive, 130 interrupted.
    """


for _command in (check, replay, audit, compare, list_, explain, init, export, render):
    lastcent.add_command(_command)


def main() -> None:
    stream: Any
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")
    # A shell starts a background job with SIGINT ignored, and a hunt must still be stoppable.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    could_not_run = SKIP_COMMIT if "--bisect" in sys.argv else 2
    try:
        status = lastcent.main(standalone_mode=False, windows_expand_args=False)
    except click.ClickException as error:
        error.show()
        status = could_not_run
    except CannotRun as error:
        print(inert("\n".join(visible_lines(f"lastcent: {error}"))), file=sys.stderr)
        status = could_not_run
    except (click.Abort, KeyboardInterrupt):
        status = 130
    sys.exit(status)
