"""Stand-in arithmetic for a contract that has no oracle, so that the solver has edges to find.

Money code multiplies its inputs, divides by a round figure, and rounds. So a formula of that sort
is made up around the variable of a trace, and its rounding and its comparison are solved for.
"""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from fractions import Fraction
from itertools import islice
from math import prod
from typing import Any

from lastcent.oracles._internal import Draw, Path

from ._tracing import Traced, TracedTime

_SHARES: tuple[int, ...] = (1, 1, 1, 1, 1, 1, 1, 100)
_PERIODS = (365, 365, 365, 360, 366, 30, 36_500)
_DIVISORS = (*[1] * 6, *[100] * 4, 1000, 1000, 10_000, 2, 10, 12, 1200, 360, 365)
_MOST_NUMBERS = 200


def trace_a_formula(draw: Draw, arguments: Any) -> None:
    """Work out one made-up formula of the arguments, of which one number is traced."""
    values = dict(islice(_scalars(arguments, ()), _MOST_NUMBERS))
    path = next((at for at, value in values.items() if isinstance(value, Traced | TracedTime)), ())
    numbers = _as_numbers(draw, values, path)
    if path not in numbers:
        return
    figure, used = _figure(draw, numbers, path)
    has_decimals = any(isinstance(getattr(numbers.get(p), "value", 0), Fraction) for p in used)
    others = [number for place, number in numbers.items() if place not in used and number]
    literals = draw.hints.numbers
    if draw.chance(35 if literals else 8):
        # A threshold is tested on a total far more often than on a share of one.
        if others and draw.chance(20):
            figure *= _factor(draw, draw.choice(others))
        edges = [*literals, *literals, *(100 * edge for edge in literals if not has_decimals)]
        _ = figure < draw.choice(edges if edges and draw.chance(85) else others or [0])
        return
    factors = draw.shuffled(others)[: draw.choice((0, 1, 1, 1, 2, 2))]
    if literals and (not factors or draw.chance(20)):
        factors.insert(0, draw.choice(literals))
    *above, last = [_factor(draw, number) for number in factors or [1]]
    if last and draw.chance(45 if above else 20):
        figure, divisors = figure * prod(above) * Fraction(1) / last, _SHARES
    else:
        has_days = any(isinstance(values[place], date) for place in numbers)
        figure, divisors = figure * prod(above) * last, _PERIODS * 3 * has_days + _DIVISORS
    divisors = draw.hints.whole if draw.hints.whole and draw.chance(20) else divisors
    figure *= Fraction(1, draw.choice(divisors))
    # An amount with decimals is as a rule rounded to cents, and a whole one to a whole number.
    figure *= draw.choice((100, 100, 100, 100, 1, 1000, 10) if has_decimals else _SHARES)
    _ = (2 * figure + 1) // 2


def _scalars(value: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    """Yield each value inside, those of the first rows first, with its path."""
    if isinstance(value, dict | list | tuple):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _scalars(item, (*path, key))
    elif not isinstance(value, str | bool) and value is not None:
        yield path, value


def _as_numbers(draw: Draw, values: dict[Path, Any], variable: Path) -> dict[Path, Any]:
    """Return the numbers, with each date as the days from another, and each moment as hours."""
    numbers = {place: value for place, value in values.items() if not isinstance(value, date)}
    for is_moment, unit in ((False, timedelta(days=1)), (True, timedelta(hours=1))):
        times = [
            place
            for place, value in values.items()
            if isinstance(value, date) and isinstance(value, datetime) == is_moment
        ]
        if times[1:]:
            first = variable if variable in times else draw.choice(times)
            second = draw.choice([place for place in times if place != first])
            numbers[first] = abs((values[first] - values[second]) // unit)
    return numbers


def _figure(draw: Draw, numbers: dict[Path, Any], path: Path) -> tuple[Any, set[Path]]:
    """Return the variable, its column's total, a subtotal or a sum, with the places it used."""
    column = [place for place in numbers if _column(place) == _column(path)]
    outer = [place for place in numbers if _column(place) == place and place != path]
    figure, used = numbers[path], {path}
    if _column(path) != path and draw.chance(80):
        # Quantity times price, over one row or over all of them.
        rows = column if draw.chance(75) else [path]
        beside = [place[-1] for place in numbers if place[:-1] == path[:-1] and place != path]
        is_record = type(path[-1]) is str and beside and draw.chance(85)
        fields = [draw.choice(beside)] if is_record else []
        terms = [[row, *((*row[:-1], field) for field in fields)] for row in rows]
        figure = sum(prod(numbers.get(place, 0) for place in term) for term in terms)
        used = {place for term in terms for place in term}
    if outer and draw.chance(20):
        used.add(other := draw.choice(outer))
        figure += draw.choice((1, -1, -1)) * numbers[other]
    return figure, used


def _column(path: Path) -> Path:
    return tuple(key for key in path if type(key) is not int)


def _factor(draw: Draw, number: Any) -> Any:
    """Return the number, or what it multiplies by as a markup or as a discount."""
    whole = 1 if abs(number) <= 1 else 100
    is_rate = draw.chance(45) and abs(number) <= 100
    return draw.choice((number, whole + number, whole - number)) if is_rate else number
