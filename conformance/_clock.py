"""Time, and the request to stop. Nothing else in the kit reads the time, so tests can fake it."""

import os
import threading
import time

from ._errors import Interrupted


class Clock:
    def __init__(self) -> None:
        self._stop = threading.Event()

    def now(self) -> float:
        """Return seconds from an arbitrary start, which all the processes of a machine share."""
        return time.monotonic()

    def timestamp(self) -> str:
        """Return the date and time in UTC, as ISO 8601 text."""
        return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())

    def sleep(self, seconds: float) -> None:
        """Wait that long, or until a stop is requested."""
        self._stop.wait(seconds)

    def request_stop(self) -> None:
        self._stop.set()

    @property
    def stop_requested(self) -> bool:
        return self._stop.is_set()

    def checkpoint(self) -> None:
        """Stop here if asked to. Stopping only at chosen places keeps the counts whole."""
        if self._stop.is_set():
            raise Interrupted


def time_zone() -> str:
    """Return the name of the time zone that a target's process inherits."""
    return os.environ.get("TZ") or "/".join(dict.fromkeys(time.tzname))
