"""Everything that stops the files from being read, gathered into one error."""

import shlex

from .._errors import CannotRun
from .._io.values import BadValue

_MOST_LISTED = 100


class Unreadable(BadValue):
    """A cell that cannot be read. `flags` would settle it."""

    def __init__(self, text: str, problem: str, *flags: str) -> None:
        super().__init__("", f"{text[:60]!r} {problem}")
        self.flags = flags


class Problems(dict[object, tuple[str, tuple[str, ...]]]):
    def add(self, subject: object, text: str, *flags: str) -> None:
        """Keep the first problem of each subject that these flags would settle."""
        if len(self) < _MOST_LISTED:
            self.setdefault((subject, flags), (text, flags))

    def refuse(self) -> None:
        """Raise one error with every problem, if there is any."""
        lines = [text for text, _ in self.values() if text]
        if flags := dict.fromkeys(shlex.join(flags) for _, flags in self.values() if flags):
            lines += ["Check these flags, fill in any capitals, and add them:"]
            lines += ["    " + " ".join(flags)]
        if lines:
            raise CannotRun("\n".join(lines))
