"""Pauses racing threads, since one would otherwise finish a short call before another starts.

During a racing step each thread sleeps before a few of its lines, as it may on a busy machine.
That includes the threads that the target starts, since an adapter may hand its calls to a pool.
"""

from __future__ import annotations

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any, Callable

CLIENT = "lastcent client"
"""The name of the kit's own threads, which are traced only while they race."""

_STANDARD_LIBRARY = os.path.dirname(threading.__file__)
# Tracing is slow, and a call that runs longer is interrupted by the switch interval anyway.
_MOST_TRACED_LINES = 1500
_SWITCH_SECONDS = 1e-4
_PAUSE_SECONDS = (1e-6, 1e-6, 1e-6, 2e-4)
_PAUSES_IN_A_CALL = (4, 16, 32)


class _Pauser:
    """One thread's pauses in one step."""

    def __init__(self, usual_lines: float, is_ours: bool) -> None:
        # Only a race needs it, and every worker loads this file.
        import random

        self._chance, self._is_ours = random.Random(), is_ours
        self._share = self._chance.choice(_PAUSES_IN_A_CALL) / usual_lines
        self.lines = 0

    def trace(self, frame: FrameType, event: str, _: Any) -> Any:
        if self.lines > _MOST_TRACED_LINES:
            if self._is_ours:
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
        self._pausers: dict[int, _Pauser] | None = None
        self._usual_lines = 20.0
        self._follows = False
        self._before: Any = None
        self._tracer: Any = None

    def follow_new_threads(self) -> None:
        """Start to follow threads. One can be traced only from its start, as the target loads."""
        self._before, self._follows = getattr(threading, "_trace_hook", None), True
        threading.settrace(self._follow)

    def stop_following(self) -> None:
        self._follows = False
        threading.settrace(self._before)

    def _follow(self, frame: FrameType, event: str, argument: Any) -> Any:
        if not self._follows or threading.current_thread().name == CLIENT:
            sys.settrace(self._before)
            return self._before and self._before(frame, event, argument)
        if (pausers := self._pausers) is None:
            return self._tracer and self._tracer(frame, event, argument)
        thread = threading.get_ident()
        if thread not in pausers:
            pausers[thread] = _Pauser(self._usual_lines, is_ours=False)
        return pausers[thread].trace(frame, event, argument)

    @contextmanager
    def tracing(self, tracer: Any) -> Iterator[None]:
        """Give another trace function this thread and the target's own, in place of pauses."""
        previous, self._tracer = sys.gettrace(), tracer
        sys.settrace(tracer)
        try:
            yield
        finally:
            sys.settrace(previous)
            self._tracer = None

    @contextmanager
    def step(self, calls: int) -> Iterator[None]:
        if calls < 2:
            yield
            return
        usual, self._pausers = sys.getswitchinterval(), {}
        sys.setswitchinterval(_SWITCH_SECONDS)
        try:
            yield
        finally:
            sys.setswitchinterval(usual)
            pausers, self._pausers = self._pausers, None
            lines = sum(pauser.lines for pauser in list(pausers.values())) / calls
            self._usual_lines += (max(1, lines) - self._usual_lines) / 4

    def paused(self, call: Callable[[], Any]) -> Callable[[], Any]:
        """Return the call with pauses in it, for one of the kit's own threads."""

        def traced() -> Any:
            if self._pausers is None:
                return call()
            pauser = self._pausers[threading.get_ident()] = _Pauser(self._usual_lines, is_ours=True)
            previous = sys.gettrace()
            sys.settrace(pauser.trace)
            try:
                return call()
            finally:
                sys.settrace(previous)

        return traced
