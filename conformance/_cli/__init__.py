"""The command line. Status 1 means a wrong target, so no trouble of our own may end with it."""

import gc
import os
import signal
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any

_SKIP_COMMIT = 125
"""What `git bisect run` takes to mean that a commit cannot be judged."""
_STOP_BISECTION = 128


def main() -> None:
    try:
        # A shell starts a background job with SIGINT ignored, and a hunt must still be stoppable.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.default_int_handler)
        _prepare_streams()
        status = _run_command()
    except KeyboardInterrupt:
        status = 130
    except SystemExit as end:
        # click exits by itself after completing a word for a shell, and on a broken pipe.
        status = 2 if end.code else 0
    except Exception as error:
        with suppress(OSError):
            print(f"lastcent: {_own_trouble(error)}", file=sys.stderr)
        status = 2
    # The work is done, and a late signal could only add a traceback.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            # Python flushes again as it exits, and would then replace our status with its own.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    # Python would otherwise scan all that is left for cycles, several times, as it exits.
    gc.freeze()
    sys.exit(_SKIP_COMMIT if status in (2, 3) and "--bisect" in sys.argv else status)


def _prepare_streams() -> None:
    """Point each closed stream at the null device, or the next file would take its number."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            null = open(os.devnull, mode)  # noqa: SIM115
            os.set_inheritable(null.fileno(), True)
            setattr(sys, name, null)
    stream: Any
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")


def _run_command() -> int:
    # Imported here, so that Ctrl-C or a broken install during start-up is handled like any other.
    from .._processes.child import start_early

    if sys.argv[1:2] in (["check"], ["replay"], ["compare"]):
        start_early("lastcent.conformance._run.run")
        # The verdicts end in a table, and the time to load its library is free now.
        import_module("tabulate")
    import click

    from .._api import void_reports_of_command
    from .._errors import CannotRun
    from .commands import lastcent
    from .output import OutputLost, complain

    try:
        return lastcent.main(standalone_mode=False, windows_expand_args=False) or 0
    except click.Abort:
        return 130
    except click.ClickException as error:
        error.show()
        is_mistyped = True
    except OutputLost as error:
        complain(str(error))
        return 2
    except CannotRun as error:
        complain(str(error))
        # An error starts with the place of its cause, and a flag is the same at every commit.
        is_mistyped = str(error).startswith("--")
    void_reports_of_command(*sys.argv[1:])
    return _STOP_BISECTION if is_mistyped and "--bisect" in sys.argv else 2


def _own_trouble(error: Exception) -> str:
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]
    what = ascii(f"{type(error).__name__}: {error}")[1:-1]
    advice = "This is a bug in lastcent or in a contract. Please report it."
    if isinstance(error, OSError):
        advice = "Check the disk, the current folder and where the output goes."
    elif isinstance(error, ImportError):
        advice = "Install lastcent again, with its dependencies."
    return (
        f"the command itself broke, which says nothing of the target: {what} "
        f"({frame.filename}, line {frame.lineno}). {advice}"
    )
