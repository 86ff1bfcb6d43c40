"""Starts the commands of a step together: on threads, or as tasks if the function is async.

The Python worker loads this file, so it may use only the standard library of Python 3.9.
"""

from __future__ import annotations

import inspect
import queue
import threading
import time
from collections.abc import Awaitable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, Callable

from .lines import Lines
from .pauses import CLIENT, Pauses


def now_ms() -> float:
    return time.perf_counter() * 1000


class Clients:
    """Threads that last from step to step, so that each can keep a connection of its own.

    The caller's thread is the first, so a command that runs alone meets what the target made there.
    """

    def __init__(self) -> None:
        self._inboxes: list[queue.SimpleQueue[Callable[[], None] | None]] = []

    def run(
        self, calls: Sequence[Callable[[], Any]], delays_ms: list[float]
    ) -> list[dict[str, Any]]:
        """Return each call's result, and when it began and ended. An error is raised again."""
        while len(self._inboxes) < len(calls) - 1:
            self._inboxes.append(queue.SimpleQueue())
            inbox = self._inboxes[-1]
            threading.Thread(target=_serve, name=CLIENT, args=(inbox,), daemon=True).start()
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

        for place, inbox in enumerate(self._inboxes[: len(calls) - 1], 1):
            inbox.put(partial(client, place))
        client(0)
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
        if "lines" in step:
            return self._line_by_line(calls[0], Lines(**step["lines"]))
        if self._is_async:
            return self._on_tasks(calls, delays)
        with self._pauses.step(len(calls)):
            timed = self._clients.run(list(map(self._pauses.paused, calls)), delays)
        if len(calls) == 1 and inspect.isawaitable(pending := timed[0]["result"]):
            # A plain function may wrap an async one. That shows in a book's first step.
            self._is_async = True
            return _as_tasks([lambda: pending], delays)
        return timed

    def _line_by_line(self, call: Callable[[], Any], lines: Lines) -> Any:
        async def awaiting() -> Any:
            with self._pauses.tracing(lines.trace):
                return [{"result": await call(), "lines": lines.reached}]

        if self._is_async:
            return awaiting()
        with self._pauses.tracing(lines.trace):
            return [{"result": call(), "lines": lines.reached}]

    async def _on_tasks(self, calls: Sequence[Callable[[], Any]], delays: list[float]) -> Any:
        with self._pauses.step(len(calls)):
            return await _as_tasks(calls, delays)


async def _as_tasks(calls: Sequence[Callable[[], Awaitable[Any]]], delays_ms: list[float]) -> Any:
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
