"""Kills a service with the user's `--restart` command, while it works on a command."""

import subprocess
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress

import psutil

from lastcent.oracles._internal import AFTER_THE_ANSWER, LOST, OPEN, Command

from .._clock import Clock
from .._errors import CannotRun
from .._settings.settings import Settings
from .books import Book, new_name
from .steps import Instead, StepSender, Timed

_FEWEST_BOOKS, _MOST_BOOKS = 8, 64
_POLL_SECONDS = 0.005
_LATE_SECONDS = 1.0
_MOST_MISSES = 3


class Restarter:
    """Nobody knows when the command will strike, so the service is kept busy until it does.

    Several books are brought up to the kill. Each then gets the command in turn, and the try goes
    on with the one whose command is cut short.
    """

    def __init__(self, sender: StepSender, settings: Settings, clock: Clock) -> None:
        self._sender, self._settings, self._clock = sender, settings, clock
        self._books, self._misses = _FEWEST_BOOKS, 0
        self._lead_seconds = 0.0
        """How long after its start the restart command is unlikely to have struck."""

    def cut(self, first: Book, new_book: Callable[[], Book]) -> tuple[Book, Instead | None]:
        """Take the step with the kill. Return the book to go on with, and what ends the try."""
        books = [first, *(new_book() for _ in range(self._books))]
        for book in books:
            if (instead := book.run(len(first.history))) or not book.outgoing():
                return book, instead
        if not (lost := self.restart(books)):
            self._books = min(2 * self._books, _MOST_BOOKS)
        return lost or first, None

    def restart(self, books: Sequence[Book] = ()) -> Book | None:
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
                said = self._sender.transport.redacted(output.read().decode(errors="replace"))
                raise CannotRun(f"The --restart command {problem}\n{said[-2000:]}".strip())
        return lost

    def _keep_busy(self, books: Sequence[Book], process: psutil.Popen) -> Book | None:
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
        self._sender.transport.stop()
        deadline = self._clock.now() + self._settings.start_timeout
        while not self._answers():
            if self._clock.now() > deadline:
                return "ended, but the service did not answer again within --start-timeout."
        return ""
