"""Lists the lines of the user's code that one command runs, or kills the process before one."""

from __future__ import annotations

import os
import signal
import threading
from collections import Counter
from types import FrameType
from typing import Any

_NOT_THE_USERS = os.path.dirname(threading.__file__), os.path.dirname(__file__), "<"
# A loop of writes is half done the second time round, and no more so the third.
_MOST_TIMES = 2


class Lines:
    def __init__(self, files: list[str], kill: list[Any] | None) -> None:
        """`files` are the user's, wherever they are installed. `kill` is one of `reached`."""
        self._files, self._kill = set(files), kill and tuple(kill[:3])
        self._times: Counter[tuple[str, int]] = Counter()
        self._ways: set[tuple[int, str, int]] = set()
        self._previous = 0
        self.reached: list[tuple[str, int, int, int]] = []
        """A file, a line, how often that has now been reached, and the line that led to it."""

    def trace(self, frame: FrameType, event: str, _: Any) -> Any:
        file, number = frame.f_code.co_filename, frame.f_lineno
        if event == "call" and file not in self._files:
            is_library = file.startswith(_NOT_THE_USERS) or "-packages" + os.sep in file
            return None if is_library else self.trace
        if event == "line":
            times = self._times[file, number] = self._times[file, number] + 1
            if (file, number, times) == self._kill:
                # An exception would run rollbacks and flush buffers, as a real crash does not.
                os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
            way = self._previous, file, number
            if times <= _MOST_TIMES or way not in self._ways:
                self.reached.append((file, number, times, self._previous))
            self._ways.add(way)
            self._previous = number
        return self.trace
