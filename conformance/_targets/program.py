"""Calls a program, in any language, that speaks the line protocol."""

import os
import re
import shlex
import shutil
from collections.abc import Iterator, Sequence

from msgspec import Raw

from .._clock import Clock
from .._errors import CannotRun
from .._secrets import REDACTED
from .._settings.address import Address
from .process import Process
from .protocol import Greeting, Hello, Reply, Request, meaning, parse_reply
from .target import CallResult, NoAnswer, Rate, Transport, Unavailable

TEARDOWN_SECONDS = 10.0

_QUOTED = re.compile(r"""\\[^\w\s]|"(?:[^"\\]|\\.)*"|'[^']*'""", re.DOTALL)
# Inside a word, as in a URL's query or a class path, `&` and `;` are left as text.
_OF_A_SHELL = re.compile(r"&&|\|\||(?<!\S)(?:[|&]|\d?[<>])|[;|&](?!\S)|\$[{(]?\w+[)}]?|`")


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
        """Start the process, and return its reply to the hello."""
        try:
            self._process = Process(self._command, self.address, self._parse, self.clock)
        except OSError as error:
            program = self.redacted(str(error.filename or self.address.text))
            raise CannotRun(
                f"Cannot run {program}: {error.strerror}. "
                "Name an executable file. No shell is used, so `cd`, `&&` and `A=1` do not work."
            ) from None
        return self._starting(Hello(0, Greeting(1)), timeout_seconds)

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
        if process and not process.is_idle:
            process.end(0 if process.has_hung else 0.5)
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
