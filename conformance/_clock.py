"""Time, and the request to stop. Nothing else in the kit reads the time, so tests can fake it."""

import math
import os
import threading
import time

from ._errors import Interrupted, OutOfTime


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

    def checkpoint(self, deadline: float = math.inf) -> None:
        """Stop here if asked to, or if late. Stopping only at such places keeps counts whole."""
        if self._stop.is_set():
            raise Interrupted
        if self.now() > deadline:
            raise OutOfTime


def time_zone() -> str:
    """Return the name of the time zone that a target's process inherits."""
    return os.environ.get("TZ") or "/".join(dict.fromkeys(time.tzname))
