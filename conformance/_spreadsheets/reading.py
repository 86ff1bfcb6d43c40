"""What the user's flags say about the files, and the one error that asks for more flags."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field

from .._errors import CannotRun

_MOST_PROBLEMS = 100


@dataclass(frozen=True)
class Reading:
    """Each mapping is keyed by the name of a column, as the user spelt it."""

    id: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    decimals: int | None = None
    decimal_mark: str | None = None
    date_order: str | None = None
    units: Mapping[str, str] = field(default_factory=dict)
    sheet: str | None = None
    constants: Mapping[str, str] = field(default_factory=dict)
    words: tuple[str, ...] = ()
    """Each is written NAME=THEIRS:OURS."""
    blanks: tuple[str, ...] = ()
    one_record: bool = False


class Problems(dict[tuple[object, tuple[str, ...]], str]):
    def add(self, subject: object, text: str, *flags: str) -> None:
        """Keep the first problem of each subject that these flags would settle."""
        if len(self) < _MOST_PROBLEMS:
            self.setdefault((subject, flags), text)

    def refuse(self) -> None:
        """Raise one error with every problem, if there is any."""
        lines = [text for text in self.values() if text]
        if flags := " ".join(dict.fromkeys(shlex.join(flags) for _, flags in self if flags)):
            lines.append(f"Check these flags, fill in any capitals, and add them:\n    {flags}")
        if lines:
            raise CannotRun("\n".join(lines))
