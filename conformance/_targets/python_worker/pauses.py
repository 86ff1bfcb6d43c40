"""Traces the user's code in a step of a case: to pause its racing threads, or to kill it.

A thread would otherwise finish a short call before another starts. So each sleeps before a few of
its lines, as it may on a busy machine. That includes the threads that the target starts, since an
adapter may hand its calls to a pool.
"""

from __future__ import annotations

import os
import signal
import sys
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any, Callable

CLIENT = "lastcent client"
"""The name of the kit's own threads, which are traced only while they race."""

_STANDARD_LIBRARY = os.path.dirname(threading.__file__)
_NOT_THE_USERS = _STANDARD_LIBRARY, os.path.dirname(__file__), "<"
# A loop of writes is half done the second time round, and no more so the third.
_MOST_TIMES = 2
# Tracing is slow, and a call that runs longer is interrupted by the switch interval anyway.
_MOST_TRACED_LINES = 1500
_SWITCH_SECONDS = 1e-4
_PAUSE_SECONDS = (1e-6, 1e-6, 1e-6, 2e-4)
_PAUSES_IN_A_CALL = (4, 16, 32)


class Lines:
    """Lists the lines that one command runs, or kills the process before one."""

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


class _Pauser:
    """One thread's pauses in one step."""

    def __init__(self, usual_lines: float) -> None:
        # Only a race needs it, and every worker loads this file.
        import random

        self._chance, self.lines = random.Random(), 0
        self._share = self._chance.choice(_PAUSES_IN_A_CALL) / usual_lines

    def trace(self, frame: FrameType, event: str, _: Any) -> Any:
        if self.lines > _MOST_TRACED_LINES:
            if sys.gettrace() == self.trace:
                sys.settrace(None)
            return None
        if event == "call":
            path = frame.f_code.co_filename
            if path.startswith(_STANDARD_LIBRARY) and "-packages" not in path:
                return None
        else:
            self.lines += 1
            if self._chance.random() < self._share:
                time.sleep(self._chance.choice(_PAUSE_SECONDS))
        return self.trace


class Pauses:
    def __init__(self) -> None:
        self._tracers: dict[int, Any] | None = None
        """In a step that is traced, the Lines or the _Pauser of each thread."""
        self._usual_lines, self._follows = 20.0, False
        self._before: Any = None

    def follow_new_threads(self) -> None:
        """Start to follow threads. One can be traced only from its start, as the target loads."""
        self._before, self._follows = getattr(threading, "_trace_hook", None), True
        threading.settrace(self._follow)

    def stop_following(self) -> None:
        self._follows = False
        threading.settrace(self._before)

    def _follow(self, frame: FrameType, event: str, argument: Any) -> Any:
        if not self._follows or threading.current_thread().name.startswith(CLIENT):
            sys.settrace(self._before)
            return self._before and self._before(frame, event, argument)
        tracers, thread = self._tracers, threading.get_ident()
        return None if tracers is None else tracers[thread].trace(frame, event, argument)

    @contextmanager
    def step(self, calls: int, lines: Lines | None) -> Iterator[None]:
        """Pause the threads of a step of that many calls, or give all their lines to `lines`."""
        usual, previous = sys.getswitchinterval(), sys.gettrace()
        pausers: dict[int, _Pauser] = defaultdict(lambda: _Pauser(self._usual_lines))
        if lines:
            self._tracers = defaultdict(lambda: lines)
            sys.settrace(lines.trace)
        elif calls > 1:
            self._tracers = pausers
            sys.setswitchinterval(_SWITCH_SECONDS)
        try:
            yield
        finally:
            self._tracers = None
            sys.setswitchinterval(usual)
            if lines:
                sys.settrace(previous)
        if calls > 1:
            seen = sum(pauser.lines for pauser in list(pausers.values())) / calls
            self._usual_lines += (max(1, seen) - self._usual_lines) / 4

    def traced(self, call: Callable[[], Any]) -> Any:
        """Make a call on one of the kit's own threads, traced if the step is."""
        if self._tracers is None:
            return call()
        previous = sys.gettrace()
        sys.settrace(self._tracers[threading.get_ident()].trace)
        try:
            return call()
        finally:
            sys.settrace(previous)
