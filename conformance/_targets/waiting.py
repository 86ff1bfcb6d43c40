"""Waits between calls, and before a call is made again."""

import math

from .._clock import Clock

_FIRST_SECONDS = 0.25
_LONGEST_SECONDS = 8.0
_UNTIMED_SECONDS = 60.0
# A short wait at the very end of the budget should not cost the whole verdict.
_GRACE_SECONDS = 2.0


class Pace:
    """Keeps calls to a rate. Calls that have to go together are made up for before the next."""

    def __init__(self, calls_a_second: float | None, clock: Clock) -> None:
        self.interval_seconds = 1 / calls_a_second if calls_a_second else 0.0
        self._clock = clock
        self._next = -math.inf

    def wait(self) -> None:
        if self.interval_seconds:
            self._clock.sleep(max(0, self._next - self._clock.now()))
            self._clock.checkpoint()

    def count(self, calls: int = 1) -> None:
        self._next = max(self._next, self._clock.now()) + calls * self.interval_seconds


class Backoff:
    """The pauses for one call, each twice the last, for as long as the budget lasts."""

    def __init__(self, deadline: float, clock: Clock) -> None:
        self._clock, self._began = clock, clock.now()
        timed = deadline < math.inf
        ending = max(deadline, self._began) + _GRACE_SECONDS
        self._give_up = ending if timed else self._began + _UNTIMED_SECONDS
        self._pause_seconds = _FIRST_SECONDS / 2

    @property
    def seconds(self) -> float:
        return self._clock.now() - self._began

    def longer(self, asked_seconds: float = 0.0) -> bool:
        """Make the next pause, or return False at once if it does not fit."""
        self._pause_seconds = min(2 * self._pause_seconds, _LONGEST_SECONDS)
        return self.again(asked_seconds)

    def again(self, asked_seconds: float = 0.0) -> bool:
        """Make the last pause once more, or return False at once if it does not fit."""
        room = self._give_up - self._clock.now()
        if room < max(asked_seconds, _FIRST_SECONDS):
            return False
        self._clock.sleep(min(room, max(asked_seconds, self._pause_seconds)))
        self._clock.checkpoint()
        return True

    def is_over(self) -> bool:
        return self._clock.now() > self._give_up
