"""Kills a service with the user's `--restart` command, while it works on a command."""

import subprocess
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import psutil

from lastcent.oracles._internal import AFTER_THE_ANSWER, LOST, OPEN

from .._clock import Clock
from .._errors import CannotRun
from .._settings.settings import Settings
from .books import Book
from .steps import Instead, StepSender, Timed

BY_RESTART = "by --restart"
_FEWEST_BOOKS, _MOST_BOOKS = 8, 64
_POLL_SECONDS = 0.02


class Restarter:
    """Nobody knows when the command will strike, so the service is kept busy until it does.

    Several books are brought up to the kill. Each then gets the command in turn, and the try goes
    on with the one whose command is cut short.
    """

    def __init__(self, sender: StepSender, settings: Settings, clock: Clock) -> None:
        self._sender, self._settings, self._clock = sender, settings, clock
        self._books = _FEWEST_BOOKS
        self._lead_seconds = 0.0
        """How long after its start the restart command is sure not to have struck."""

    def cut(self, book: Book, new_book: Callable[[], Book]) -> tuple[Book, Instead | None]:
        """Take the step with the kill. Return the book to go on with, and what ends the try."""
        books, number = [book], len(book.history)
        while len(books) < self._books:
            books.append(new_book())
            if (instead := books[-1].run(number)) or not books[-1].outgoing():
                return books[-1], instead
        with self.restarting() as process:
            return self._keep_busy(books, process), None

    @contextmanager
    def restarting(self) -> Iterator[subprocess.Popen[bytes]]:
        """Start the command, and on leaving wait for it and for the service. Raises CannotRun."""
        # A file takes the output, since a service that the command starts would hold a pipe open.
        with tempfile.TemporaryFile() as output:
            process = subprocess.Popen(
                self._settings.restart or "",
                shell=True,
                cwd=self._settings.address.folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
            try:
                yield process
            finally:
                problem = self._wait(process)
            output.seek(0)
            if problem := problem or self._wait_for_the_service():
                said = self._sender.transport.redacted(output.read().decode(errors="replace"))
                raise CannotRun(f"The --restart command {problem}\n{said[-2000:]}".strip())

    def _keep_busy(self, books: list[Book], process: subprocess.Popen[bytes]) -> Book:
        began = self._clock.now()
        self._clock.sleep(self._lead_seconds)
        for place, book in enumerate(books):
            if not (calls := self._sent(book.name, book.outgoing() or [])):
                # If the very first gets no answer, the service may have died before it was sent.
                self._lead_seconds = (self._clock.now() - began) * (0.7 if place else 0.3)
                book.record([LOST, BY_RESTART])
                return book
            book.record([calls[0].result, AFTER_THE_ANSWER])
        deadline, self._lead_seconds = began + self._settings.start_timeout, 0.0
        while process.poll() is None and self._clock.now() < deadline:
            if not self._answers():
                self._lead_seconds = (self._clock.now() - began) * 0.85
                break
        self._books = min(2 * self._books, _MOST_BOOKS)
        return books[0]

    def _sent(self, book: str, commands: list[dict[str, object]]) -> list[Timed] | None:
        with suppress(CannotRun):
            calls = self._sender.send(book, commands)
            return calls if isinstance(calls, list) else None
        return None

    def _answers(self) -> bool:
        self._clock.checkpoint()
        return bool(self._sent(f"b{uuid.uuid4().hex}", [dict(OPEN)]))

    def _wait(self, process: subprocess.Popen[bytes]) -> str:
        """Wait for the command to end, and say what is wrong with it, if anything is."""
        try:
            status = process.wait(self._settings.start_timeout)
        except subprocess.TimeoutExpired:
            with suppress(psutil.Error):
                for child in psutil.Process(process.pid).children(recursive=True):
                    child.kill()
            process.kill()
            process.wait()
            return (
                "did not end within --start-timeout, and was stopped. It must start the service "
                "in the background, and then end."
            )
        return f"exited with status {status}. Run it by hand to see why." if status else ""

    def _wait_for_the_service(self) -> str:
        self._sender.transport.stop()
        deadline = self._clock.now() + self._settings.start_timeout
        while not self._answers():
            if self._clock.now() > deadline:
                return "ended, but the service did not answer again within --start-timeout."
            self._clock.sleep(_POLL_SECONDS)
        return ""
