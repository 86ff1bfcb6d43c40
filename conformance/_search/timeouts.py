"""How long to wait for a reply."""

_MORE_TIME = 3
_BRIEF_SECONDS = 0.3


class Timeouts:
    """Chooses the wait for each call. After one confirmed hang, the others get a brief one."""

    def __init__(self, timeout_seconds: float) -> None:
        self.full = timeout_seconds
        self.hangs = False
        """A hang was confirmed, so the verdict does not rest on any later one."""
        self.hung_in_a_probe = False
        self._pace_seconds = 0.0

    def note_pace(self, seconds_a_call: float) -> None:
        self._pace_seconds = max(self._pace_seconds, seconds_a_call)

    def first_try(self) -> float:
        return self._brief() if self.hangs else self.full

    def second_try(self) -> float:
        return self._brief() if self.hangs else _MORE_TIME * self.full

    def probe(self) -> float:
        return self._brief() if self.hangs or self.hung_in_a_probe else self.full

    def explain(self, seconds: float) -> str:
        """Return a sentence on why a wait was not as long as the user set it, if it was not."""
        if seconds > self.full:
            return (
                f" That was a second try, with {_MORE_TIME} times the --timeout of {self.full:g} s."
            )
        if seconds < self.full:
            return (
                f" An earlier call had hung for the whole --timeout of {self.full:g} s, "
                "so this one was not waited for as long."
            )
        return ""

    def _brief(self) -> float:
        return min(self.full, max(_BRIEF_SECONDS, 10 * self._pace_seconds))
