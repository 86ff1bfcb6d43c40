"""One real target, opened in the test's own process, on a clock whose waits take no time."""

import json
from contextlib import contextmanager

from lastcent.conformance._clock import Clock
from lastcent.conformance._settings.settings import resolve_settings
from lastcent.conformance._targets.transports import open_target


class HurriedClock(Clock):
    """Real time, plus all the time that was to be slept."""

    slept = 0.0

    def now(self):
        return super().now() + self.slept

    def sleep(self, seconds):
        self.slept += seconds


class Opened:
    def __init__(self, target, clock):
        self.target, self.clock = target, clock
        self.offers = target.start(60)

    def call(self, *cases, contract="allocation", seconds=600):
        """An answer is given as data, and anything else as it came."""
        inputs = [json.dumps(case, ensure_ascii=False).encode() for case in cases]
        replies = self.target.call(contract, inputs, 60, self.clock.now() + seconds)
        return [json.loads(reply) if isinstance(reply, bytes) else reply for reply in replies]

    @property
    def loaded(self):
        return self.target.loaded


@contextmanager
def opened(target=None, clock=None, **options):
    settings, clock = resolve_settings({"target": target, **options}), clock or HurriedClock()
    made = open_target(settings.address, settings.contracts, settings, clock)
    try:
        yield Opened(made, clock)
    finally:
        made.stop()
