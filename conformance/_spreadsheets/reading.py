"""What the user's flags say about the files, and the one error that asks for more flags."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field

from .._errors import CannotRun
from .._settings.layers import pairs_of
from .._settings.settings import Settings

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


def reading_of(settings: Settings) -> Reading:
    if settings.id is not None and not settings.id.strip():
        raise CannotRun("--id is empty. Name the column that holds the ids.")
    if settings.id and settings.one_record:
        raise CannotRun("--id and --one-record both say which rows make a record. Keep one.")
    return Reading(
        id=settings.id,
        headers=pairs_of("--column", "NAME=HEADER", settings.column),
        decimals=settings.decimals,
        decimal_mark=settings.decimal_mark,
        date_order=settings.date_order,
        units=pairs_of("--unit", "NAME=UNIT", settings.unit),
        sheet=settings.sheet,
        constants=pairs_of("--set", "NAME=VALUE", settings.set),
        words=settings.value,
        blanks=settings.blank,
        one_record=settings.one_record,
    )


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
