"""Kills a target in the middle of a command, and starts it again."""

import random
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, cast

from lastcent.oracles._internal import AFTER_THE_ANSWER, KILL, LOST, UNSENT, Case, Command

from .._clock import Clock
from .._errors import CannotRun
from .._io.files import shown
from .._settings.settings import Settings
from .._targets.program import Program
from .._targets.target import NoAnswer
from .books import Book
from .restarts import Restarter
from .steps import Instead, Line, StepSender

_DELAYS = 12
_RESTARTS = 3


class Aim(NamedTuple):
    """When to kill. With neither a line nor a delay, that is after the answer."""

    line: Line | None = None
    delay_ms: float | None = None

    def __str__(self) -> str:
        if self.line:
            again = f" (on reaching it {self.line.times} times)" if self.line.times > 1 else ""
            return f"before {shown(Path(self.line.file))}:{self.line.number}{again}"
        return AFTER_THE_ANSWER if self.delay_ms is None else f"after {self.delay_ms:.3g} ms"


class Killer:
    def __init__(self, sender: StepSender, settings: Settings, clock: Clock) -> None:
        self._sender, self._settings, self._clock = sender, settings, clock
        self._chance = random.Random(settings.seed)
        self._restarter = Restarter(sender, settings, clock) if settings.restart else None
        self.is_able = bool(self._restarter) or sender.transport.restartable
        self._lines: list[Line] = []
        self._call_ms = 0.0
        """This and `_lines` are what the last dry run saw of its command."""
        self.suspect: Aim | None = None
        """Where the last failure was seen. A smaller case is killed only there."""
        self.spared: set[tuple[str, Line | None]] | None = None
        """If a set, it gathers where each command has been killed, to be passed over after that."""

    def aims(self, case: Case, step: list[Command]) -> Iterator[Aim | None]:
        """Yield the aim of each try of a case. None is a dry run, which learns the others."""
        if self.suspect:
            yield from [self.suspect] * (1 if self.suspect.line else case.get("tries", 1))
            if "tries" in case:
                return
        self._lines, self._call_ms = [], 0.0
        yield None
        if not self.is_able:
            return
        if step == [KILL]:
            yield Aim()
        elif self._restarter:
            yield Aim()
            yield from [Aim(delay_ms=0)] * case.get("tries", _RESTARTS)
        elif self._call_ms:
            spared = set() if self.spared is None else self.spared
            for line in (None, *self._lines):
                if (key := (step[0]["op"], line)) not in spared:
                    spared.add(key)
                    yield Aim(line)
            delays = 0 if self._lines else case.get("tries", _DELAYS)
            for number in range(delays):
                yield Aim(delay_ms=self._call_ms * (number + self._chance.random()) / delays)

    def kill(
        self, book: Book, aim: Aim | None, new_book: Callable[[], Book]
    ) -> tuple[Book, Instead | None]:
        """Take the book's next step, which has the kill. A service may go on with another book."""
        commands = book.outgoing()
        if commands is None or (aim is None and not commands):
            book.record([UNSENT] * len(book.step))
            return book, None
        if aim is None:
            return book, self._dry_run(book, commands)
        if self._restarter and commands and aim != Aim():
            return self._restarter.cut(book, new_book)
        results = self._cut(book, commands, aim) if commands else [AFTER_THE_ANSWER]
        if not isinstance(results, list):
            return book, book.placed(results)
        book.record(results)
        return book, self._start_again(results[-1])

    def _dry_run(self, book: Book, commands: list[Command]) -> Instead | None:
        calls = self._sender.send(book.name, commands, self._tracing(None))
        if not isinstance(calls, list):
            return book.placed(calls)
        self._lines, self._call_ms = calls[0].lines, max(self._sender.last_ms, 0.001)
        book.record([calls[0].result, UNSENT])
        return None

    def _tracing(self, line: Line | None) -> dict[str, Any]:
        """Return what asks the Python worker for a command's lines, or to die before one."""
        transport = self._sender.transport
        is_module = transport.address.kind == "target"
        return {"lines": {"files": transport.loaded.files, "kill": line}} if is_module else {}

    def _cut(self, book: Book, commands: list[Command], aim: Aim) -> list[Any] | Instead:
        """Send a command and kill the target as aimed. Return the results of the step."""
        timer = threading.Timer((aim.delay_ms or 0) / 1000, self._kill_program)
        if aim.delay_ms is not None:
            timer.start()
        try:
            calls = self._sender.send(book.name, commands, aim.line and self._tracing(aim.line))
        finally:
            timer.cancel()
            if timer.ident:
                timer.join()
        if isinstance(calls, list):
            return [calls[0].result, AFTER_THE_ANSWER]
        if isinstance(calls, NoAnswer) and calls.kind == "crash" and aim != Aim():
            return [LOST, str(aim)]
        # The timer may have struck since, so the target cannot be used as it is.
        return (aim.delay_ms is not None and self._start_again(str(aim))) or calls

    def _kill_program(self) -> None:
        cast(Program, self._sender.transport).kill()

    def _start_again(self, when: str) -> NoAnswer | None:
        """Kill what is left of the target and start it. Return the failure if it does not start."""
        if self._restarter:
            with self._restarter.restarting():
                return None

        def start() -> None:
            self._kill_program()
            self._sender.transport.stop()
            self._sender.transport.start(self._settings.start_timeout)

        # A busy machine may spoil one start.
        with suppress(CannotRun):
            start()
            return None
        try:
            start()
        except CannotRun as error:
            message = f"The target was killed {when}, and then did not start again.\n{error}"
            return NoAnswer("crash", message, fatal=True)
        return None
