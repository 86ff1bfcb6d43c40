"""A target that speaks the line protocol: a program in any language, or the Python worker."""

from collections import deque
from collections.abc import Iterator, Sequence

from msgspec import Raw

from .._clock import Clock
from .._errors import CannotRun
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
    parse_reply,
)
from .target import NoAnswer

_TEARDOWN_SECONDS = 10.0


class Program:
    restartable = True

    def __init__(
        self, address: Address, command: Sequence[str] | str, advice: str, clock: Clock
    ) -> None:
        self.address = address
        self._command, self._advice, self._clock = command, advice, clock
        self._process: Process | None = None
        self._lines: deque[bytes] = deque()
        self._sent = self._answered = 0
        self._hung = False
        self._teardown_seconds = _TEARDOWN_SECONDS

    def start(self, timeout_seconds: float) -> list[str]:
        try:
            process = self._process = Process(
                self._command, self.address.folder, may_be_reply, self._clock
            )
        except OSError as error:
            raise CannotRun(
                f"Cannot run {error.filename or self._command}: {error.strerror}. "
                "Name an executable file. No shell is used, so `cd`, `&&` and `A=1` do not work."
            ) from None
        self._lines.clear()
        self._sent, self._answered, self._hung = 1, 0, False
        process.send(encode_lines([Hello(0, Greeting(1))]))
        reply = self._receive(process, timeout_seconds)
        if isinstance(reply, Reply) and reply.error is not None:
            raise CannotRun(reply.error[-8000:])
        if isinstance(reply, Reply) and reply.contracts is not None:
            return reply.contracts
        problem = reply.message if isinstance(reply, NoAnswer) else "Its reply lists no contracts."
        if isinstance(reply, NoAnswer) and reply.kind == "timeout":
            problem += " If it is only slow, raise --start-timeout."
        raise CannotRun(f"The target did not start. {problem} {self._advice}\n{self.log()}".strip())

    def call(
        self, contract: str, inputs: Sequence[bytes], timeout_seconds: float, deadline: float
    ) -> Iterator[bytes | NoAnswer]:
        process = self._process
        assert process
        numbered = enumerate(inputs, self._sent)
        self._sent += len(inputs)
        process.send(encode_lines([Request(id, contract, Raw(one)) for id, one in numbered]))
        for _ in inputs:
            reply = self._receive(process, timeout_seconds)
            if isinstance(reply, NoAnswer):
                yield reply
                return
            if reply.error is not None:
                yield NoAnswer("error", reply.error)
            else:
                yield bytes(reply.output) or NoAnswer("malformed", "The reply has no output.")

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
                reply = parse_reply(line)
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

    def log(self) -> str:
        return self._process.log() if self._process else ""

    def redacted(self, text: str) -> str:
        return text

    def stop(self) -> None:
        process, self._process = self._process, None
        if process is None:
            return
        if self._sent > self._answered:
            process.end(0 if self._hung else 0.5)
        elif not process.end(self._teardown_seconds):
            # It ignores the end of its input, so waiting again would only slow every restart.
            self._teardown_seconds = 0.1
