"""Turns the flags for CSV and workbooks into what the reader of such files needs."""

from .._errors import CannotRun
from .._spreadsheets.reading import Reading
from .layers import pairs_of
from .settings import Settings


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
