"""Kills a target in the middle of a command, and starts it again."""

import random
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from lastcent.oracles._internal import AFTER_THE_ANSWER, KILL, LOST, UNSENT, Command

from .._clock import Clock
from .._errors import CannotRun
from .._io.files import shown
from .._settings.settings import Settings
from .._targets.target import NoAnswer
from .books import Book
from .restarts import Restarter
from .steps import Instead, Line, StepSender

_MOST_EFFECTS = 2


class Aim(NamedTuple):
    """When to kill. With neither a line nor a delay, that is after the answer."""

    line: Line | None = None
    delay_ms: float | None = None

    def __str__(self) -> str:
        if self.line:
            file, number, times, _ = self.line
            again = f" (on visit {times} to that line)" if times > 1 else ""
            return f"before {shown(Path(file))}:{number}{again}"
        return AFTER_THE_ANSWER if self.delay_ms is None else f"after {self.delay_ms:.3g} ms"


class Killer:
    def __init__(self, sender: StepSender, settings: Settings, clock: Clock) -> None:
        self._sender, self._settings, self._clock = sender, settings, clock
        self._target: Any = sender.transport
        self._chance = random.Random(settings.seed)
        self._restarter = Restarter(sender, settings, clock) if settings.restart else None
        self.is_able = bool(self._restarter or self._target.restartable)
        self._lines: list[Line] = []
        self._call_ms = 0.0
        """This and `_lines` are what the last dry run saw of its command."""
        self.suspect: Aim | None = None
        """Where the last failure was seen. A smaller case is killed only there."""
        self.struck: dict[tuple[str, Line | None], set[tuple[str, ...]]] | None = None
        """If given, it gathers the effects with which each command was killed at each line."""

    def aims(self, effect: tuple[str, ...], tries: int | None) -> Iterator[Aim | None]:
        """Yield the aim of each try of a case. None is a dry run, which learns the others."""
        if self.suspect:
            yield from [self.suspect] * (1 if self.suspect.line else tries or 1)
            if tries:
                return
        self._lines, self._call_ms = [], 0.0
        yield None
        struck = {} if self.struck is None else self.struck
        for line in (None, *self._lines) if self.is_able else ():
            effects = struck.setdefault((effect[0], line), set())
            if effect not in effects and len(effects) < _MOST_EFFECTS:
                effects.add(effect)
                yield Aim(line)
        if self.is_able and self._call_ms and not self._lines:
            for _ in range(tries or (1 if self._restarter else 3)):
                yield Aim(delay_ms=self._chance.uniform(0, self._call_ms))

    def kill(
        self, book: Book, aim: Aim | None, new_book: Callable[[], Book]
    ) -> tuple[Book, Instead | None]:
        """Take the book's next step, which has the kill. A service may go on with another book."""
        commands, when = book.outgoing(), str(aim) if aim else UNSENT
        if commands is None:
            book.record([UNSENT] * len(book.step))
            return book, None
        if self._restarter and aim and aim.delay_ms is not None:
            return self._restarter.cut(book, new_book)
        results = [when] if book.step == [KILL] else self._cut(book.name, commands, aim)
        if not isinstance(results, list):
            return book, book.placed(results)
        book.record(results)
        return book, self._start_again(results[-1]) if aim else None

    def _cut(self, book: str, commands: list[Command], aim: Aim | None) -> list[Any] | Instead:
        """Send a command, with a kill as aimed. Return the results of the step."""
        line, delay_ms = aim or Aim()
        # This asks the Python worker for the lines that the command runs, or to die before one.
        tracing = {"lines": {"files": self._target.loaded.files, "kill": line}}
        is_traced = self._target.address.kind == "target" and delay_ms is None
        timer = threading.Timer((delay_ms or 0) / 1000, lambda: delay_ms and self._target.kill())
        timer.start()
        began = self._clock.now()
        try:
            calls = self._sender.send(book, commands, tracing if is_traced else {})
        finally:
            timer.cancel()
            timer.join()
        if isinstance(calls, list):
            if not aim:
                self._lines, self._call_ms = calls[0].lines, 1000 * (self._clock.now() - began)
            return [calls[0].result, AFTER_THE_ANSWER if aim else UNSENT]
        if isinstance(calls, NoAnswer) and (delay_ms or (line and calls.kind == "crash")):
            return [LOST, str(aim)]
        # The timer may have struck since, so the target cannot be used as it is.
        return (self._start_again(str(aim)) if delay_ms else None) or calls

    def _start_again(self, when: str, tries: int = 2) -> NoAnswer | None:
        """Kill what is left of the target and start it. Return the failure if it does not start."""
        if self._restarter:
            self._restarter.restart()
            return None
        self._target.kill()
        self._target.stop()
        try:
            self._target.start(self._settings.start_timeout)
        except CannotRun as error:
            message = f"The target was killed {when}, and then did not start again.\n{error}"
            # A busy machine may spoil one start.
            return self._start_again(when, 1) if tries > 1 else NoAnswer("crash", message, True)
        return None
