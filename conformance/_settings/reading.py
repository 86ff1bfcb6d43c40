"""From the flags for CSV to what the reader of such files needs."""

from .._errors import CannotRun
from .._io.values import BadValue, pick
from .._stored.csv_file import Reading
from .settings import Settings


def reading_of(settings: Settings) -> Reading:
    units = _pairs("--unit", "FIELD=money or FIELD=count", settings.unit)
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
        headers=_pairs("--column", "NAME=HEADER", settings.column),
        decimals=settings.decimals,
        decimal_mark=settings.decimal_mark,
        date_order=settings.date_order,
        units=units,
    )


def _pairs(flag: str, form: str, given: tuple[str, ...]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for pair in given:
        name, _, value = (part.strip() for part in pair.partition("="))
        if not value:
            raise CannotRun(f"{flag} {pair}: a value is missing. Write {flag} {form}.")
        if pairs.setdefault(name, value) != value:
            raise CannotRun(f"{flag} {name} is given twice, with different values. Keep one.")
    return pairs
