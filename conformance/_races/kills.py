"""Kills a target in the middle of a command, and starts it again."""

import random
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from lastcent.oracles._internal import AFTER_THE_ANSWER, LOST, OPEN, UNSENT, Command

from .._errors import CannotRun
from .._io.files import shown
from .._targets.target import NoAnswer
from .books import Book, Instead, Line, ModelBook, StepSender, Timed, new_name

_MOST_EFFECTS = 2
_FEWEST_BOOKS, _MOST_BOOKS = 8, 64
_POLL_SECONDS = 0.005
_LATE_SECONDS = 1.0
_MOST_MISSES = 3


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
    """Kills a target that the kit has started itself."""

    def __init__(self, sender: StepSender) -> None:
        self._sender, self._settings, self._clock = sender, sender.settings, sender.clock
        self._chance = random.Random(self._settings.seed)
        self.is_able = bool(self._settings.restart or sender.restartable)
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
            for _ in range(tries or (1 if self._settings.restart else 3)):
                yield Aim(delay_ms=self._chance.uniform(0, self._call_ms))

    def kill(self, book: Book, aim: Aim | None) -> tuple[Book, Instead | None]:
        """Take the step with the kill. Return the book to go on with, and what ends the try."""
        if (commands := book.outgoing()) is None:
            return book, None
        results = self._cut(book.name, commands, aim) if commands else [str(aim) if aim else UNSENT]
        if not isinstance(results, list):
            return book, results
        book.record(results)
        return book, self._start_again() if aim else None

    def _cut(self, book: str, commands: list[Command], aim: Aim | None) -> list[Any] | Instead:
        """Send a command, with a kill as aimed. Return the results of the step."""
        line, delay_ms = aim or Aim()
        # This asks the Python worker for the lines that the command runs, or to die before one.
        tracing = {"lines": {"files": self._sender.loaded.files, "kill": line}}
        is_traced = self._sender.address.kind == "target" and delay_ms is None
        timer = threading.Timer((delay_ms or 0) / 1000, lambda: delay_ms and self._sender.kill())
        timer.start()
        began = self._clock.now()
        try:
            calls = self._sender.send(book, commands, **(tracing if is_traced else {}))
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
        return (self._start_again() if delay_ms else None) or calls

    def _start_again(self) -> NoAnswer | None:
        """Kill what is left of the target and start it. Return the failure if it does not start."""
        # A busy machine may spoil one start.
        for _ in range(2):
            self._sender.kill()
            self._sender.stop()
            try:
                self._sender.start(self._settings.start_timeout)
                return None
            except CannotRun as error:
                message = f"The target did not start again.\n{error}"
        return NoAnswer("crash", message, True)


class Restarter(Killer):
    """Kills a service with the user's `--restart` command.

    Nobody knows when that will strike, so several books are brought up to the kill. Each then gets
    the command in turn, and the try goes on with the one whose command is cut short.
    """

    _books, _misses = _FEWEST_BOOKS, 0
    _lead_seconds = 0.0
    """How long after its start the restart command is unlikely to have struck."""

    def kill(self, book: Book, aim: Aim | None) -> tuple[Book, Instead | None]:
        if not aim or aim.delay_ms is None or not book.outgoing():
            return super().kill(book, aim)
        books = [book, *(ModelBook(self._sender, book.solved) for _ in range(self._books))]
        for other in books:
            if (instead := other.run(len(book.history))) or not other.outgoing():
                return other, instead
        if not (lost := self._restart(books)):
            self._books = min(2 * self._books, _MOST_BOOKS)
        return lost or book, None

    def _start_again(self) -> None:
        self._restart([])

    def _restart(self, books: list[Book]) -> Book | None:
        """Run the command, and wait for the service. Return the book that it cut short, if any."""
        # A file takes the output, since a service that the command starts would hold a pipe open.
        with tempfile.TemporaryFile() as output:
            process = psutil.Popen(
                self._settings.restart or "",
                shell=True,
                cwd=self._settings.address.folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
            try:
                lost = self._keep_busy(books, process)
            finally:
                problem = self._wait(process)
            if problem := problem or self._wait_for_the_service():
                output.seek(0)
                said = self._sender.redacted(output.read().decode(errors="replace"))
                raise CannotRun(f"The --restart command {problem}\n{said[-2000:]}".strip())
        return lost

    def _keep_busy(self, books: list[Book], process: psutil.Popen) -> Book | None:
        """Call the service until it stops answering, and learn how long that takes."""
        began, misses, self._misses = self._clock.now(), self._misses, 0
        self._clock.sleep(self._lead_seconds if books else 0)
        for place, book in enumerate(books):
            if not (calls := self._sent(book.name, book.outgoing() or [])):
                # If the very first gets no answer, the service may have died before it was sent.
                self._lead_seconds = (self._clock.now() - began) * (0.7 if place else 0.3)
                book.record([LOST, "by --restart"])
                return book
            book.record([calls[0].result, AFTER_THE_ANSWER])
        end = began + self._settings.start_timeout
        while self._answers():
            # A command may only ask for the kill, and end before it comes.
            end = end if process.poll() is None else min(end, self._clock.now() + _LATE_SECONDS)
            if self._clock.now() > end:
                self._lead_seconds, self._misses = 0.0, misses + 1
                return None
        self._lead_seconds = (self._clock.now() - began) * 0.8
        return None

    def _sent(self, book: str, commands: list[Command]) -> list[Timed] | None:
        with suppress(CannotRun):
            calls = self._sender.send(book, commands)
            return calls if isinstance(calls, list) else None
        return None

    def _answers(self) -> bool:
        self._clock.sleep(_POLL_SECONDS)
        self._clock.checkpoint()
        return bool(self._sent(new_name(), [OPEN]))

    def _wait(self, process: psutil.Popen) -> str:
        """Wait for the command to end, and say what is wrong with it, if anything is."""
        try:
            status = process.wait(self._settings.start_timeout)
        except psutil.TimeoutExpired:
            for started in (*process.children(recursive=True), process):
                with suppress(psutil.Error):
                    started.kill()
            return "did not end, and was stopped. It must start the service in the background."
        return f"exited with status {status}. Run it by hand to see why." if status else ""

    def _wait_for_the_service(self) -> str:
        if self._misses >= _MOST_MISSES:
            return "ended, but the service never stopped answering. It must kill the service."
        self._sender.stop()
        deadline = self._clock.now() + self._settings.start_timeout
        while not self._answers():
            if self._clock.now() > deadline:
                return "ended, but the service did not answer again within --start-timeout."
        return ""
