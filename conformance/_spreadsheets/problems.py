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


class Problems:
    def __init__(self) -> None:
        self._found: dict[object, tuple[str, tuple[str, ...]]] = {}

    def __bool__(self) -> bool:
        return bool(self._found)

    def add(self, subject: object, text: str, *flags: str) -> None:
        """Keep the first problem of each subject that these flags would settle."""
        if len(self._found) < _MOST_LISTED:
            self._found.setdefault((subject, flags), (text, flags))

    def extend(self, other: "Problems") -> None:
        self._found |= {key: found for key, found in other._found.items() if key not in self._found}

    def refuse(self) -> None:
        """Raise one error with every problem, if there is any."""
        lines = [text for text, _ in self._found.values() if text]
        if flags := dict.fromkeys(shlex.join(flags) for _, flags in self._found.values() if flags):
            lines += ["Check these flags, fill in any capitals, and add them:"]
            lines += ["    " + " ".join(flags)]
        if lines:
            raise CannotRun("\n".join(lines))
