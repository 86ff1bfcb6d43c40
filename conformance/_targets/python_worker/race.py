"""Starts the commands of a step together: on threads, or as tasks if the function is async.

The Python worker loads this file, so it may use only the standard library of Python 3.9.
"""

from __future__ import annotations

import inspect
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import partial
from typing import Any, Callable

from .pauses import CLIENT, Lines, Pauses

_MOST_CLIENTS = 4


def now_ms() -> float:
    return time.perf_counter() * 1000


class Clients:
    """Threads that last from step to step, so that each can keep a connection of its own.

    The caller's thread is the first, so a command that runs alone meets what the target made there.
    """

    def __init__(self) -> None:
        self._threads = [ThreadPoolExecutor(1, CLIENT) for _ in range(_MOST_CLIENTS - 1)]

    def run(self, calls: Sequence[Callable[[], Any]], delays_ms: list[float]) -> list[Any]:
        """Return each call's result, and when it began and ended. An error is raised again."""
        start = threading.Barrier(len(calls))

        def client(place: int) -> dict[str, Any]:
            start.wait()
            if delays_ms[place]:
                time.sleep(delays_ms[place] / 1000)
            began = now_ms()
            return {"result": calls[place](), "began": began, "ended": now_ms()}

        others = [self._threads[at - 1].submit(client, at) for at in range(1, len(calls))]
        try:
            return [client(0), *(other.result() for other in others)]
        finally:
            wait(others)


class Race:
    """Answers `{book, commands, delays}` with a function that runs one command."""

    def __init__(
        self, function: Callable[[str, Any], Any], reset: Callable[[], Any], pauses: Pauses
    ) -> None:
        self._function, self._reset, self._pauses = function, reset, pauses
        self._is_async = inspect.iscoroutinefunction(function)
        self._clients = Clients()

    def __call__(self, step: dict[str, Any]) -> Any:
        """Return the reply, or an awaitable of it."""
        book, commands, delays = step["book"], step["commands"], step["delays"]
        if commands[0]["op"] == "open":
            self._reset()
        calls = [partial(self._function, book, command) for command in commands]
        lines = Lines(**step["lines"]) if "lines" in step else None
        if self._is_async:
            return self._as_tasks(calls, delays, lines)
        traced = [partial(self._pauses.traced, call) for call in calls]
        with self._pauses.step(len(calls), lines):
            timed = self._clients.run(traced, delays)
        if len(calls) == 1 and inspect.isawaitable(pending := timed[0]["result"]):
            # A plain function may wrap an async one. That shows in a book's first step.
            self._is_async = True
            return self._as_tasks([lambda: pending], delays, lines)
        return [{**timed[0], "lines": lines.reached}] if lines else timed

    async def _as_tasks(self, calls: list[Any], delays_ms: list[float], lines: Lines | None) -> Any:
        import asyncio

        async def client(call: Callable[[], Any], delay_ms: float) -> dict[str, Any]:
            # The loop's timers count whole milliseconds, and a call may take far less.
            while now_ms() < start + delay_ms:
                await asyncio.sleep(0)
            began = now_ms()
            return {"result": await call(), "began": began, "ended": now_ms()}

        with self._pauses.step(len(calls), lines), _locks_taken() as locks:
            start, clients = now_ms(), map(client, calls, delays_ms)
            timed: list[Any] = await asyncio.gather(*clients, return_exceptions=True)
        if errors := [reply for reply in timed if isinstance(reply, BaseException)]:
            raise errors[0]
        if any(len(tasks) == len(calls) > 1 for tasks in locks.values()):
            # Under a lock that is never held across an await, tasks have no chance to meet. That
            # they all took the same one shows that they would have queued for it, as threads do.
            return [{**reply, "began": start} for reply in timed]
        return [{**timed[0], "lines": lines.reached}] if lines else timed


@contextmanager
def _locks_taken() -> Iterator[dict[Any, set[Any]]]:
    """Gather, for each asyncio.Lock that is taken meanwhile, the tasks that take it."""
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
