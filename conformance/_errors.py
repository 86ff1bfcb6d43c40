"""The ways in which a run ends early."""

import threading


class CannotRun(Exception):
    """The check could not be made. The message gives the cause and the next step."""

    def __str__(self) -> str:
        return mended_text(super().__str__())


def mended_text(text: str) -> str:
    """Paths and arguments that the locale cannot decode hold surrogates, which no file can."""
    try:
        return text.encode(errors="surrogateescape").decode(errors="backslashreplace")
    except UnicodeError:
        return text.encode(errors="backslashreplace").decode()


class Interrupted(BaseException):
    """The user asked to stop. Not an Exception, so that Hypothesis lets it through."""


STOP = threading.Event()


def checkpoint() -> None:
    """Stop here if asked to. Stopping only at chosen places keeps the tallies whole."""
    if STOP.is_set():
        raise Interrupted
