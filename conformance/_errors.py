"""The ways in which a run ends early."""

import threading


class CannotRun(Exception):
    """The check could not be made. The message gives the cause and the next step."""


class Interrupted(BaseException):
    """The user asked to stop. Not an Exception, so that Hypothesis lets it through."""


STOP = threading.Event()


def checkpoint() -> None:
    """Stop here if asked to. Stopping only at chosen places keeps the tallies whole."""
    if STOP.is_set():
        raise Interrupted
