"""From the flags for CSV to what the reader of such files needs."""

from .._errors import CannotRun
from .._io.values import BadValue, pick
from .._spreadsheets.table import Reading
from .layers import pairs_of
from .settings import Settings


def reading_of(settings: Settings) -> Reading:
    units = pairs_of("--unit", "FIELD=money or FIELD=count", settings.unit)
    try:
        units = {
            name: pick(unit, ("money", "count"), "unit", "--unit") for name, unit in units.items()
        }
    except BadValue as error:
        raise CannotRun(str(error)) from None
    if settings.id is not None and not settings.id.strip():
        raise CannotRun("--id is empty. Name the column that holds the ids.")
    return Reading(
        id=settings.id,
        headers=pairs_of("--column", "NAME=HEADER", settings.column),
        decimals=settings.decimals,
        decimal_mark=settings.decimal_mark,
        date_order=settings.date_order,
        units=units,
    )
