"""Runs a program that speaks the line protocol. Its pipes never block, and it leaves nothing."""

import os
import queue
import re
import shlex
import shutil
import signal
import subprocess
import sys
import threading
import uuid
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import psutil
from msgspec import Raw

from .._clock import Clock
from .._errors import CannotRun
from .._io.strict_json import MAX_BYTES
from .._secrets import REDACTED, Secrets
from .._settings.address import Address
from .protocol import Greeting, Hello, Reply, Request, encode_lines, meaning, parse_reply
from .target import CallResult, NoAnswer, Rate, Transport, Unavailable

TEARDOWN_SECONDS = 10.0

_QUOTED = re.compile(r"""\\[^\w\s]|"(?:[^"\\]|\\.)*"|'[^']*'""", re.DOTALL)
# Inside a word, as in a URL's query or a class path, `&` and `;` are left as text.
_OF_A_SHELL = re.compile(r"&&|\|\||(?<!\S)(?:[|&]|\d?[<>])|[;|&](?!\S)|\$[{(]?\w+[)}]?|`")
_LOG_BYTES = 8000
_POLL_SECONDS = 0.05


class Program(Transport):
    _advice = (
        'It must answer the hello with one line, {"id": 0, "contracts": [...]}, and flush. '
        "To check a Python or JavaScript module, name its file, with no --exec."
    )
    """What to try if it does not start."""

    def __init__(
        self, address: Address, command: Sequence[str] | str, clock: Clock, rate: Rate
    ) -> None:
        super().__init__(address, clock, rate)
        self._command, self._teardown_seconds = command, TEARDOWN_SECONDS
        self._process: Process | None = None

    def start(self, timeout_seconds: float) -> list[str]:
        contracts = self._greet(timeout_seconds).contracts
        if contracts is None:
            raise self._did_not_start("Its reply lists no contracts.")
        return contracts

    def _greet(self, timeout_seconds: float) -> Reply:
        """Start the process, unless it is launched, and return its reply to the hello."""
        self.launch()
        return self._starting(Hello(0, Greeting(1)), timeout_seconds)

    def launch(self) -> None:
        """Start the process and send it nothing. A module's worker loads no user's code yet."""
        if self._process and not self._process.sent:
            return
        try:
            self._process = Process(self._command, self.address, self._parse, self.clock)
        except OSError as error:
            program = self.redacted(str(error.filename or self.address.text))
            raise CannotRun(
                f"Cannot run {program}: {error.strerror}. "
                "Name an executable file. No shell is used, so `cd`, `&&` and `A=1` do not work."
            ) from None

    def _parse(self, line: bytes) -> Reply | NoAnswer | None:
        return parse_reply(line, self.redacted)

    def _starting(self, request: object, timeout_seconds: float) -> Reply:
        """Make one exchange before the first case. Raises CannotRun if it goes wrong."""
        assert self._process
        self._process.send([request])
        reply = self._process.receive(timeout_seconds)
        if isinstance(reply, NoAnswer):
            slow = " If it is only slow, raise --start-timeout." if reply.kind == "timeout" else ""
            raise self._did_not_start(reply.message + slow)
        if reply.error is not None:
            told = self.redacted(reply.error)[-8000:]
            raise CannotRun(told or "It answered the hello with an empty error.")
        return reply

    def _did_not_start(self, why: str) -> CannotRun:
        return CannotRun(f"The target did not start. {why} {self._advice}\n{self.log()}".strip())

    def _send(
        self, contract: str, inputs: Sequence[bytes], timeout_seconds: float, deadline: float
    ) -> Iterator[CallResult | Unavailable]:
        process = self._process
        assert process
        numbered = enumerate(inputs, process.sent)
        process.send([Request(id, contract, Raw(body)) for id, body in numbered])
        for _ in inputs:
            reply = process.receive(timeout_seconds)
            if isinstance(reply, NoAnswer):
                yield reply
                return
            if reply.error is not None:
                told = self.redacted(reply.error)
                yield NoAnswer("error", told or "Its error is empty, and it has no output.")
            elif reply.output:
                yield meaning(bytes(reply.output), self.redacted)
            else:
                yield NoAnswer("malformed", "The reply has no output.")

    def log(self) -> str:
        return self._process.log() if self._process else ""

    def kill(self) -> None:
        """Kill it at once, with no teardown. Any thread may call this, and `stop` must follow."""
        if process := self._process:
            process.kill()

    def stop(self) -> None:
        process, self._process, self.greeted_in = self._process, None, None
        if process and not (process.is_idle and process.sent):
            process.end(0.5 if process.sent and not process.has_hung else 0)
        elif process and not process.end(self._teardown_seconds):
            # It ignores the end of its input, so waiting again would only slow every restart.
            self._teardown_seconds = 0.1


def words_of(command: str) -> Sequence[str] | str:
    """Split the command of `--exec` into words, and refuse what only a shell would carry out.

    Windows splits a command line by itself, so there it stays whole.
    """
    if REDACTED in command:
        raise CannotRun(f"--exec holds {REDACTED}. Put the secret back in its place.")
    # As in a shell, a backslash at a line's end joins it to the next, but not in single quotes.
    joined = re.sub(r"('[^']*'|\\\\)|\\\r?\n", r"\1", command)
    unquoted = _QUOTED.sub("''", joined)
    starts = [line.split()[0] for line in unquoted.splitlines() if line.strip()]
    has_second = any(word == starts[0] != "''" or shutil.which(word) for word in starts[1:])
    if (found := _OF_A_SHELL.search(unquoted)) or has_second:
        # What follows a dollar sign may be part of a password.
        what = f"`{'$' if found[0][0] == '$' else found[0]}`" if found else "a second command"
        raise CannotRun(
            f"--exec runs one program, with no shell, so {what} would reach it as text. Check "
            "each program by itself, and run a build step first. For a shell, write sh -c '...', "
            "and to pass the text as it is, put it in quotes."
        )
    try:
        return command if os.name == "nt" else shlex.split(joined)
    except ValueError as error:
        raise CannotRun(f"Cannot split --exec into words: {error}. Check its quotes.") from None


class Process:
    """Runs a command. Threads serve its pipes, as Windows cannot wait on one with a timeout."""

    def __init__(
        self,
        command: Sequence[str] | str,
        address: Address,
        parse: Callable[[bytes], Reply | NoAnswer | None],
        clock: Clock,
    ) -> None:
        """`parse` reads a line of the output, and gives None for one that belongs in the log."""
        # The mark finds children that have left the process group, or outlived their parent.
        self._mark = f"LASTCENT_TARGET_{uuid.uuid4().hex.upper()}"
        self._older = set(psutil.pids())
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
        self._parse, self._clock, self._log = parse, clock, b""
        self._redacted = Secrets(address.secrets).redacted
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._inbox: queue.Queue[list[Reply | NoAnswer]] = queue.Queue(maxsize=2)
        self._replies: deque[Reply | NoAnswer] = deque()
        self.sent = self._answered = 0
        self.has_hung = self._was_killed = self._has_ended = False
        self.last_reply: Reply | NoAnswer | None = None
        """It may come after the input is closed."""
        self._errors = _started(self._read_errors, self._popen.stderr)
        self._output = _started(self._read_output, self._popen.stdout)
        _started(self._write, self._popen.stdin)

    @property
    def is_idle(self) -> bool:
        return not self._was_killed and self.sent == self._answered

    def send(self, requests: list[Any]) -> None:
        self.sent += len(requests)
        self._outbox.put(encode_lines(requests))

    def receive(self, timeout_seconds: float) -> Reply | NoAnswer:
        """Return the reply that is due, or why there is none, which is then fatal."""
        if not self._replies:
            self._replies += self._wait(timeout_seconds)
        if isinstance(reply := self._replies.popleft(), Reply):
            if reply.id != self._answered:
                message = f"The reply has id {str(reply.id)[:30]}, where {self._answered} was due."
                return NoAnswer("malformed", message, fatal=True)
            self._answered += 1
        return reply

    def _wait(self, timeout_seconds: float) -> list[Reply | NoAnswer]:
        deadline, has_exited = self._clock.now() + timeout_seconds, False
        while True:
            with suppress(queue.Empty):
                return self._inbox.get(timeout=_POLL_SECONDS) or [self._crash()]
            self._clock.checkpoint()
            # Its children may hold the pipe open. One more wait lets its last words through.
            if has_exited:
                return [self._crash()]
            has_exited = self._popen.poll() is not None
            if not has_exited and self._clock.now() > deadline:
                self.has_hung, message = True, f"It gave no reply in {timeout_seconds:.3g} s."
                if self.log().rpartition("\n")[2].startswith('{"id"'):
                    message += ' A reply needs "output" or "error", and must end its line.'
                return [NoAnswer("timeout", message, fatal=True)]

    def _crash(self) -> NoAnswer:
        how = "closed its standard output"
        with suppress(subprocess.TimeoutExpired):
            how = f"exited with status {(status := self._popen.wait(timeout=0.5))}"
            if status < 0:
                how = f"was killed by signal {-status} ({signal.strsignal(-status)})"
            self._errors.join(timeout=0.2)
        return NoAnswer("crash", f"It {how}.", fatal=True)

    def log(self) -> str:
        """Return the end of what it printed. More is kept, so that no secret is cut in two."""
        text = self._redacted(self._log.decode(errors="backslashreplace"))[-_LOG_BYTES // 2 :]
        return "\n".join(line[-300:] for line in text.rstrip().split("\n")[-20:])

    def end(self, grace_seconds: float) -> bool:
        """Close its input, wait, then kill what is left. Say whether it went by itself."""
        children, self._has_ended = self._children(), True
        self._outbox.put(None)
        with suppress(subprocess.TimeoutExpired):
            self._popen.wait(timeout=grace_seconds)
        was_willing = self._popen.poll() is not None
        self.kill()
        for number in {child.pid for child in children} | set(psutil.pids()) - self._older:
            with suppress(psutil.Error, OSError):
                if (other := psutil.Process(number)) in children or self._mark in other.environ():
                    other.kill()
        self._popen.wait()
        self._output.join(timeout=1)
        return was_willing

    def kill(self) -> None:
        """Kill it and its process group at once. Any thread may call this."""
        self._was_killed = True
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

    def _write(self, pipe: IO[bytes]) -> None:
        while (data := self._outbox.get()) is not None:
            rest = memoryview(data)
            while rest:
                rest = rest[pipe.write(rest) :]

    def _read_errors(self, pipe: IO[bytes]) -> None:
        while chunk := pipe.read(2**16):
            self._note(chunk)

    def _read_output(self, pipe: IO[bytes]) -> None:
        started = bytearray()
        while chunk := pipe.read(2**16):
            *lines, rest = chunk.split(b"\n")
            if lines:
                lines[0], started = bytes(started) + lines[0], bytearray()
                self._sort(lines)
            # A little past the limit is enough to refuse the line.
            started += rest[: MAX_BYTES + 100 - len(started)]
            if self.sent - self._answered > 16 and len(chunk) < 2**14:
                # Waking for every reply would cost more than the replies do.
                self._clock.sleep(0.0005)
        self._note(bytes(started))
        self._deliver([])

    def _sort(self, lines: list[bytes]) -> None:
        """Deliver the replies among these lines, and log the rest."""
        parsed = list(map(self._parse, lines))
        if others := [line for line, reply in zip(lines, parsed, strict=True) if not reply]:
            self._note(b"".join(line[-1000:] + b"\n" for line in others[-200:]))
        if replies := list(filter(None, parsed)):
            self.last_reply = replies[-1]
            self._deliver(replies)

    def _note(self, text: bytes) -> None:
        self._log = (self._log + text[-_LOG_BYTES:])[-_LOG_BYTES:]

    def _deliver(self, replies: list[Reply | NoAnswer]) -> None:
        """Pass replies on to `_wait`. An empty list says that the output has closed."""
        while not self._has_ended:
            with suppress(queue.Full):
                self._inbox.put(replies, timeout=_POLL_SECONDS)
                return


def _started(serve: Callable[[IO[bytes]], None], pipe: Any) -> threading.Thread:
    """Return a running thread that serves a pipe, and then closes it."""

    def run() -> None:
        with suppress(OSError), pipe:
            serve(pipe)

    (thread := threading.Thread(target=run, daemon=True)).start()
    return thread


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
