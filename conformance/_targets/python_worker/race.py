"""Starts the commands of a step together: on threads, or as tasks if the function is async.

The Python worker loads this file, so it may use only the standard library of Python 3.9.
"""

from __future__ import annotations

import inspect
import os
import queue
import random
import sys
import threading
import time
from collections.abc import Awaitable, Iterator, Sequence
from contextlib import contextmanager
from types import FrameType
from typing import Any, Callable

_STANDARD_LIBRARY = os.path.dirname(threading.__file__)
# Tracing is slow, and a call that runs longer is interrupted by the switch interval anyway.
_MOST_TRACED_LINES = 1500
_SWITCH_SECONDS = 1e-4
_PAUSE_SECONDS = (1e-6, 1e-6, 1e-6, 2e-4)
_PAUSES_IN_A_CALL = (4, 16, 32)


def now_ms() -> float:
    return time.perf_counter() * 1000


class Clients:
    """Threads that last from step to step, so that each can keep a connection of its own."""

    def __init__(self) -> None:
        self._inboxes: list[queue.SimpleQueue[Callable[[], None] | None]] = []

    def run(
        self, calls: Sequence[Callable[[], Any]], delays_ms: list[float]
    ) -> list[dict[str, Any]]:
        """Each call's result, and when it began and ended. An exception is raised again here."""
        while len(self._inboxes) < len(calls):
            self._inboxes.append(queue.SimpleQueue())
            threading.Thread(target=_serve, args=(self._inboxes[-1],), daemon=True).start()
        start = threading.Barrier(len(calls))
        done: queue.SimpleQueue[None] = queue.SimpleQueue()
        timed: list[dict[str, Any]] = [{} for _ in calls]
        errors: list[BaseException] = []

        def client(place: int) -> None:
            try:
                start.wait()
                if delays_ms[place]:
                    time.sleep(delays_ms[place] / 1000)
                began = now_ms()
                timed[place] = {"result": calls[place](), "began": began, "ended": now_ms()}
            except BaseException as error:
                errors.append(error)
            done.put(None)

        for place, inbox in enumerate(self._inboxes[: len(calls)]):
            inbox.put(lambda place=place: client(place))  # type: ignore[misc]
        for _ in calls:
            done.get()
        if errors:
            raise errors[0]
        return timed

    def close(self) -> None:
        while self._inboxes:
            self._inboxes.pop().put(None)


def _serve(inbox: queue.SimpleQueue[Callable[[], None] | None]) -> None:
    for work in iter(inbox.get, None):
        work()


class Race:
    """Answers `{book, commands, delays}` with a function that runs one command."""

    def __init__(self, function: Callable[[str, Any], Any], reset: Callable[[], Any]) -> None:
        self._function, self._reset = function, reset
        self._is_async = inspect.iscoroutinefunction(function)
        self._clients = Clients()
        self._book = ""
        self._lines = 20.0
        """How many lines a call has lately run."""

    def __call__(self, step: dict[str, Any]) -> Any:
        """The reply, or an awaitable of it."""
        book, commands, delays = step["book"], step["commands"], step["delays"]
        if book != self._book:
            self._book = book
            self._reset()
        if self._is_async:
            return _as_tasks([self._bound(book, command) for command in commands], delays)
        if len(commands) > 1:
            return self._on_threads([self._bound(book, command) for command in commands], delays)
        timed = self._clients.run([self._bound(book, commands[0])], delays)
        if inspect.isawaitable(pending := timed[0]["result"]):
            # A plain function may wrap an async one. That shows in a book's first step.
            self._is_async = True
            return _as_tasks([lambda: pending], delays)
        return timed

    def _bound(self, book: str, command: Any) -> Callable[[], Any]:
        return lambda: self._function(book, command)

    def _on_threads(self, calls: list[Callable[[], Any]], delays: list[float]) -> Any:
        usual = sys.getswitchinterval()
        sys.setswitchinterval(_SWITCH_SECONDS)
        try:
            return self._clients.run([self._with_pauses(call) for call in calls], delays)
        finally:
            sys.setswitchinterval(usual)

    def _with_pauses(self, call: Callable[[], Any]) -> Callable[[], Any]:
        """Left alone, a thread finishes a short call before another starts, so no race shows.

        This one sleeps before a few of its lines, as any thread may when the machine is busy.
        """
        chance = random.Random()
        share = chance.choice(_PAUSES_IN_A_CALL) / self._lines
        lines = 0

        def trace(frame: FrameType, event: str, _: Any) -> Any:
            nonlocal lines
            if event == "call":
                path = frame.f_code.co_filename
                standard = path.startswith(_STANDARD_LIBRARY) and "-packages" not in path
                return None if standard else trace
            lines += 1
            if lines > _MOST_TRACED_LINES:
                sys.settrace(None)
            elif chance.random() < share:
                time.sleep(chance.choice(_PAUSE_SECONDS))
            return trace

        def paused() -> Any:
            previous = sys.gettrace()
            sys.settrace(trace)
            try:
                return call()
            finally:
                sys.settrace(previous)
                self._lines += (max(1, lines) - self._lines) / 8

        return paused


async def _as_tasks(calls: list[Callable[[], Awaitable[Any]]], delays_ms: list[float]) -> Any:
    import asyncio

    start = now_ms()

    async def client(call: Callable[[], Awaitable[Any]], delay_ms: float) -> dict[str, Any]:
        # The loop's timers count whole milliseconds, and a call may take far less.
        while now_ms() < start + delay_ms:
            await asyncio.sleep(0)
        began = now_ms()
        return {"result": await call(), "began": began, "ended": now_ms()}

    with _locks_taken() as locks:
        timed = await asyncio.gather(*map(client, calls, delays_ms), return_exceptions=True)
    replies = []
    for reply in timed:
        if isinstance(reply, BaseException):
            raise reply
        replies.append(reply)
    if any(len(tasks) == len(calls) > 1 for tasks in locks.values()):
        # Under a lock that is never held across an await, tasks have no chance to meet. That they
        # all took the same one shows that they would have queued for it, as threads do.
        return [{**reply, "began": start} for reply in replies]
    return replies


@contextmanager
def _locks_taken() -> Iterator[dict[Any, set[Any]]]:
    """For each asyncio.Lock that is taken meanwhile, the tasks that take it."""
    import asyncio

    locks: dict[Any, set[Any]] = {}
    acquire = asyncio.Lock.acquire

    def noted(lock: asyncio.Lock) -> Any:
        locks.setdefault(lock, set()).add(asyncio.current_task())
        return acquire(lock)

    asyncio.Lock.acquire = noted  # type: ignore[method-assign,assignment]
    try:
        yield locks
    finally:
        asyncio.Lock.acquire = acquire  # type: ignore[method-assign]
