"""A fake clock and a fake target, for tests that run the real engine in this process."""

import json
import math
from pathlib import Path

from lastcent.conformance._clock import Clock
from lastcent.conformance._contracts.registry import find_contract
from lastcent.conformance._run.check import check_contract
from lastcent.conformance._settings.address import Address
from lastcent.conformance._settings.binding import bind_contracts
from lastcent.conformance._settings.settings import resolve_settings
from lastcent.conformance._targets.literals import read_magic_numbers
from lastcent.conformance._targets.target import NoAnswer, Skip, Transport
from lastcent.reports._internal import encode


class FakeClock(Clock):
    """Time passes only when someone sleeps. At `stop_at`, the user presses Ctrl-C."""

    def __init__(self, stop_at=math.inf):
        super().__init__()
        self.seconds, self.stop_at = 0.0, stop_at

    def now(self):
        return self.seconds

    def sleep(self, seconds):
        if self.seconds < self.stop_at <= self.seconds + seconds:
            self.seconds = self.stop_at
            self.request_stop()
        else:
            self.seconds += seconds


class Die(BaseException):
    """Raised by a fake target's function to end its process."""


class Hang(BaseException):
    """Raised by a fake target's function to give no reply, however long the wait."""


class FakeTarget(Transport):
    """Serves `answer(case)`, which may raise anything, or return a NoAnswer or a Skip.

    `on_start` resets whatever state a restart would. `call_seconds` may be a function of the case.
    """

    def __init__(
        self,
        answer,
        clock=None,
        *,
        name="fake",
        call_seconds=0.001,
        start_seconds=0.05,
        restartable=True,
        on_start=lambda: None,
    ):
        super().__init__(Address("target", name, Path.cwd()), clock or FakeClock())
        self.restartable, self.redacted = restartable, str
        self._answer, self._on_start = answer, on_start
        self._call_seconds, self._start_seconds = call_seconds, start_seconds
        self.received = []
        self.starts = 0
        self.running = False

    def start(self, timeout_seconds):
        if self.restartable or not self.starts:
            self.clock.sleep(self._start_seconds)
            self._on_start()
        self.starts += 1
        self.running = True
        return []

    def _send(self, contract, inputs, timeout_seconds, deadline):
        for data in inputs:
            assert self.running, "a target that was stopped, hung or died was called"
            reply = self._reply(json.loads(data), timeout_seconds)
            self.running = not (isinstance(reply, NoAnswer) and reply.fatal)
            yield reply
            if not self.running:
                return

    def _reply(self, case, timeout_seconds):
        self.received.append(case)
        seconds = self._call_seconds(case) if callable(self._call_seconds) else self._call_seconds
        try:
            reply = self._answer(case)
        except Hang:
            seconds = math.inf
        except Die:
            reply = NoAnswer("crash", "It exited with status 1.", fatal=True)
        except Exception as error:
            reply = NoAnswer("error", f"{type(error).__name__}: {error}")
        self.clock.sleep(min(seconds, timeout_seconds))
        if seconds > timeout_seconds:
            self.clock.checkpoint()
            return NoAnswer("timeout", f"It gave no reply in {timeout_seconds:.3g} s.", fatal=True)
        return reply if isinstance(reply, NoAnswer | Skip | bytes) else encode(reply)

    def stop(self):
        self.running = False


def simulate(contract, *targets, recorded=None, reopen=None, **options):
    """The Result of a check, or of a comparison if there are two targets.

    `contract` is a name or a Contract. A target is a FakeTarget, or a function from a case to its
    answer. The options are those of `check`; with `time` and no `cases`, only fake time ends it.
    """
    if isinstance(contract, str):
        contract = find_contract(contract)
    clock = next((target.clock for target in targets if hasattr(target, "clock")), FakeClock())
    fakes = [FakeTarget(target, clock) if callable(target) else target for target in targets]
    budget = {} if "time" in options else {"cases": 99}
    settings = resolve_settings({"seed": 1, "no_save": True, **budget, **options})
    hints = read_magic_numbers(given=settings.hints)
    bound = bind_contracts(settings, [contract])[contract.name].hinted(*hints)
    return check_contract(bound, fakes, settings, clock, recorded=recorded, reopen=reopen)
