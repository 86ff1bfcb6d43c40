"""Runs a target's process, with pipes that never block the run, and leaves nothing behind."""

import os
import queue
import shutil
import signal
import subprocess
import sys
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

import psutil

from .._clock import Clock
from .._io.strict_json import MAX_BYTES
from .._settings.address import Address

_LOG_BYTES = 8000
_SHOWN_CHARACTERS = 4000
_LOG_LINES = 20
_POLL_SECONDS = 0.05


class Process:
    """Runs a command. Threads serve its pipes, as Windows cannot wait on one with a timeout."""

    def __init__(
        self,
        command: Sequence[str] | str,
        address: Address,
        wanted: Callable[[bytes], bool],
        redacted: Callable[[str], str],
        clock: Clock,
    ) -> None:
        # The mark finds children that have left the process group, or outlived their parent.
        self._mark = f"LASTCENT_TARGET_{uuid.uuid4().hex.upper()}"
        self._popen = subprocess.Popen(
            windows_command(command, address.folder) if sys.platform == "win32" else command,
            cwd=address.folder,
            env={**os.environ, **dict(address.environment), self._mark: "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
        )
        self._wanted, self._redacted, self._clock = wanted, redacted, clock
        self._log = b""
        self._ended = False
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._inbox: queue.Queue[list[bytes] | None] = queue.Queue(maxsize=2)
        self.many_due = False
        self.last_line = b""
        """The last wanted line, which may come after the input is closed."""
        self._threads = [
            threading.Thread(target=work, args=(pipe,), daemon=True)
            for work, pipe in (
                (self._read_errors, self._popen.stderr),
                (self._read_output, self._popen.stdout),
                (self._write, self._popen.stdin),
            )
        ]
        for thread in self._threads:
            thread.start()

    def send(self, data: bytes) -> None:
        self._outbox.put(data)

    def lines(self, deadline: float) -> list[bytes] | None:
        """Return the next wanted lines of output: [] at the deadline, and None once it has died."""
        exited = False
        while True:
            try:
                return self._inbox.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                self._clock.checkpoint()
            # Its children may hold the pipe open. One more wait lets its last words through.
            if exited:
                return None
            exited = self._popen.poll() is not None
            if not exited and self._clock.now() > deadline:
                return []

    def note(self, text: bytes) -> None:
        self._log = (self._log + text[-_LOG_BYTES:])[-_LOG_BYTES:]

    def log(self) -> str:
        """Return the end of what it printed. More is kept, so that no secret is cut in two."""
        text = self._redacted(self._log.decode(errors="backslashreplace"))
        lines = text[-_SHOWN_CHARACTERS:].rstrip().split("\n")
        return "\n".join(line[-300:] for line in lines[-_LOG_LINES:])

    def how_it_ended(self) -> str:
        try:
            status = self._popen.wait(timeout=0.5)
        except subprocess.TimeoutExpired:
            return "closed its standard output"
        self._threads[0].join(timeout=0.2)
        if status < 0:
            return f"was killed by signal {-status} ({signal.strsignal(-status)})"
        return f"exited with status {status}"

    def end(self, grace_seconds: float) -> bool:
        """Close its input, wait, then kill what is left. Say whether it went by itself."""
        children = self._children()
        self._outbox.put(None)
        self._ended = True
        with suppress(subprocess.TimeoutExpired):
            self._popen.wait(timeout=grace_seconds)
        willing = self._popen.poll() is not None
        self.kill()
        for descendant in (*children, *self._marked()):
            with suppress(psutil.Error):
                descendant.kill()
        self._popen.wait()
        self._threads[1].join(timeout=1)
        return willing

    def kill(self) -> None:
        """Kill it and its process group at once. Any thread may call this."""
        if sys.platform == "win32":
            for child in self._children():
                with suppress(psutil.Error):
                    child.kill()
        else:
            with suppress(OSError):
                os.killpg(self._popen.pid, signal.SIGKILL)
        self._popen.kill()

    def _children(self) -> list[psutil.Process]:
        """Return its descendants, which can be traced only while it lives."""
        with suppress(psutil.Error):
            if self._popen.poll() is None:
                return psutil.Process(self._popen.pid).children(recursive=True)
        return []

    def _marked(self) -> Iterator[psutil.Process]:
        for number in psutil.pids():
            with suppress(psutil.Error, OSError):
                if self._mark in (process := psutil.Process(number)).environ():
                    yield process

    def _write(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:
            while (data := self._outbox.get()) is not None:
                rest = memoryview(data)
                while rest:
                    rest = rest[pipe.write(rest) :]

    def _read_errors(self, pipe: IO[bytes]) -> None:
        with pipe:
            while chunk := pipe.read(2**16):
                self.note(chunk)

    def _read_output(self, pipe: IO[bytes]) -> None:
        started = bytearray()
        with pipe:
            while chunk := pipe.read(2**16):
                *lines, rest = chunk.split(b"\n")
                if lines:
                    lines[0] = bytes(started) + lines[0]
                    started.clear()
                    self._sort(lines)
                # One byte past the limit is enough to refuse the line.
                started += rest[: MAX_BYTES + 1 - len(started)]
                if self.many_due and len(chunk) < 2**14:
                    # Waking for every reply would cost more than the replies do.
                    self._clock.sleep(0.0005)
        self.note(bytes(started[-_LOG_BYTES:]))
        self._deliver(None)

    def _sort(self, lines: list[bytes]) -> None:
        wanted = list(filter(self._wanted, lines))
        if len(wanted) < len(lines):
            self.note(
                b"".join(line[-1000:] + b"\n" for line in lines[-200:] if not self._wanted(line))
            )
        if wanted:
            self.last_line = wanted[-1]
            self._deliver(wanted)

    def _deliver(self, lines: list[bytes] | None) -> None:
        while not self._ended:
            with suppress(queue.Full):
                return self._inbox.put(lines, timeout=_POLL_SECONDS)
        return None


def windows_command(command: Sequence[str] | str, folder: Path) -> str:
    """Name the program in full. Windows looks neither in `cwd` nor by PATHEXT, as for `npx.cmd`."""
    line = command.strip() if isinstance(command, str) else subprocess.list2cmdline(command)
    program, _, rest = line[1:].partition('"') if line[:1] == '"' else line.partition(" ")
    # Before Python 3.12, `which` adds no extension to a path that has a folder.
    extensions = os.environ.get("PATHEXT", ".COM;.EXE;.BAT;.CMD").lower().split(";")
    has_one = Path(program).suffix.lower() in filter(None, extensions)
    names = [program] if has_one else [program + extension for extension in extensions]
    paths = [*(str(folder / name) for name in names), *names]
    found = next(filter(None, map(shutil.which, paths)), program)
    return f'"{found}" {rest.lstrip()}'.rstrip()
