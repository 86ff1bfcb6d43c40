"""Calls a program, in any language, that speaks the line protocol."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence

from msgspec import Raw

from .._clock import Clock
from .._errors import CannotRun
from .._io.strict_json import MAX_BYTES
from .._secrets import Secrets
from .._settings.address import Address
from .process import Process
from .protocol import (
    BadReply,
    Greeting,
    Hello,
    Reply,
    Request,
    encode_lines,
    may_be_reply,
    meaning,
    parse_reply,
)
from .target import CallResult, Loaded, NoAnswer, Recovered, Unavailable
from .waiting import Pace

TEARDOWN_SECONDS = 10.0


class Program:
    restartable = True
    extra_calls = 0
    advice = (
        'It must answer the hello with one line, {"id": 0, "contracts": [...]}, and flush. '
        "To check a Python or JavaScript module, name its file, with no --exec."
    )
    """What to try if it does not start."""
    mark = b""
    """If there is one, a reply is what follows it on a line."""

    def __init__(
        self, address: Address, command: Sequence[str] | str, pace: Pace, clock: Clock
    ) -> None:
        self.address = address
        self.loaded = Loaded()
        self.recovered: Counter[Recovered] = Counter()
        self.redacted = Secrets(address.secrets).redacted
        self._command, self._pace, self._clock = command, pace, clock
        self._process: Process | None = None
        self._lines: deque[bytes] = deque()
        self._sent = self._answered = 0
        self._hung = self._killed = False
        self._teardown_seconds = TEARDOWN_SECONDS

    def start(self, timeout_seconds: float) -> list[str]:
        contracts = self._greet(timeout_seconds).contracts
        if contracts is None:
            raise self._did_not_start("Its reply lists no contracts.")
        return contracts

    def _greet(self, timeout_seconds: float) -> Reply:
        wanted = (lambda line: self.mark in line) if self.mark else may_be_reply
        try:
            self._process = Process(self._command, self.address, wanted, self.redacted, self._clock)
        except OSError as error:
            program = self.redacted(str(error.filename or self.address.text))
            raise CannotRun(
                f"Cannot run {program}: {error.strerror}. "
                "Name an executable file. No shell is used, so `cd`, `&&` and `A=1` do not work."
            ) from None
        self._lines.clear()
        self._sent = self._answered = 0
        self._hung = self._killed = False
        return self._starting(Hello(0, Greeting(1)), timeout_seconds)

    def _starting(self, message: object, timeout_seconds: float) -> Reply:
        """Make one exchange before the first case. Raises CannotRun if it goes wrong."""
        assert self._process
        self._sent += 1
        self._process.send(encode_lines([message]))
        reply = self._receive(self._process, timeout_seconds)
        if isinstance(reply, NoAnswer):
            slow = " If it is only slow, raise --start-timeout." if reply.kind == "timeout" else ""
            raise self._did_not_start(reply.message + slow)
        if reply.error is not None:
            told = self.redacted(reply.error)[-8000:]
            raise CannotRun(told or "It answered the hello with an empty error.")
        return reply

    def _did_not_start(self, problem: str) -> CannotRun:
        return CannotRun(f"The target did not start. {problem} {self.advice}\n{self.log()}".strip())

    def call(
        self, contract: str, inputs: Sequence[bytes], timeout_seconds: float, deadline: float
    ) -> Iterator[CallResult | Unavailable]:
        process = self._process
        assert process
        numbered = enumerate(inputs, self._sent)
        self._sent += len(inputs)
        self._pace.count(len(inputs))
        process.send(encode_lines([Request(id, contract, Raw(body)) for id, body in numbered]))
        for _ in inputs:
            reply = self._receive(process, timeout_seconds)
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

    def _receive(self, process: Process, timeout_seconds: float) -> Reply | NoAnswer:
        deadline = None
        while True:
            if not self._lines:
                deadline = deadline or self._clock.now() + timeout_seconds
                process.many_due = self._sent - self._answered > 16
                late = self._clock.now() > deadline + 1
                lines = [] if late else process.lines(deadline)
                if lines is None:
                    return NoAnswer("crash", f"It {process.how_it_ended()}.", fatal=True)
                if not lines:
                    self._hung = True
                    message = f"It gave no reply in {timeout_seconds:.3g} s."
                    if self.log().rpartition("\n")[2].startswith('{"id"'):
                        message += ' A reply needs "output" or "error", and must end its line.'
                    return NoAnswer("timeout", message, fatal=True)
                self._lines.extend(lines)
            line = self._lines.popleft()
            try:
                reply = self._parsed(line)
            except BadReply as error:
                return NoAnswer("malformed", str(error), fatal=True)
            if reply is None:
                process.note(line + b"\n")
            elif reply.id != self._answered:
                message = f"The reply has id {str(reply.id)[:30]}, where {self._answered} was due."
                return NoAnswer("malformed", message, fatal=True)
            else:
                self._answered += 1
                return reply

    def _parsed(self, line: bytes) -> Reply | None:
        if self.mark and len(line) <= MAX_BYTES:
            line = line.partition(self.mark)[2]
        return parse_reply(line, self.redacted)

    def log(self) -> str:
        return self._process.log() if self._process else ""

    def kill(self) -> None:
        """Kill it at once, with no teardown. Any thread may call this, and `stop` must follow."""
        self._killed = True
        if process := self._process:
            process.kill()

    def stop(self) -> None:
        process, self._process = self._process, None
        if process is None:
            return
        is_idle = not self._killed and self._sent == self._answered
        had_time = is_idle and self._teardown_seconds == TEARDOWN_SECONDS
        if not is_idle:
            process.end(0 if self._hung else 0.5)
        elif not process.end(self._teardown_seconds):
            # It ignores the end of its input, so waiting again would only slow every restart.
            self._teardown_seconds = 0.1
        self._ended(process, had_time)

    def _ended(self, process: Process, had_time: bool) -> None:
        """Read how the teardown went. Only a module tells of that."""
