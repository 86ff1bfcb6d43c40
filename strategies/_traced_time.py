"""Dates, moments and spans of time that carry their slope through an oracle, as `Traced` does."""

import operator
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from fractions import Fraction
from typing import Any

from ._tracing import Traced

_DAY = 86_400
_EPOCH, _SECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(seconds=1)


def traced(value: Any) -> Any:
    """Return a number or a moment as the variable of a trace. A moment moves by seconds."""
    is_moment = isinstance(value, datetime)
    return TracedMoment.combine(value.date(), value.timetz()) if is_moment else Traced(value)


def _count(value: Any) -> Any:
    """Return a date in days, and a moment or a span in seconds."""
    if isinstance(value, datetime):
        seconds = datetime.__sub__(value, _EPOCH) // _SECOND
        return Traced(seconds) if isinstance(value, TracedMoment) else seconds
    if isinstance(value, date):
        return value.toordinal()
    return value.total_seconds() if isinstance(value, _Span) else value // _SECOND


def _comparing(holds: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda self, other: (
        holds(_count(self), _count(other)) if isinstance(other, self.plain) else NotImplemented
    )


class TracedTime:
    plain: Any
    """The class that it stands in for."""
    unit = 1
    """The seconds in one step of its count."""

    __lt__, __le__ = _comparing(operator.lt), _comparing(operator.le)
    __gt__, __ge__ = _comparing(operator.gt), _comparing(operator.ge)
    __eq__, __ne__ = _comparing(operator.eq), _comparing(operator.ne)

    def __hash__(self) -> Any:
        return self.plain.__hash__(self)

    def __sub__(self, other: Any) -> Any:
        if isinstance(other, date):
            return _span(_count(self) - _count(other), self.unit)
        return self.plain.__sub__(self, other)

    def __rsub__(self, other: Any) -> Any:
        if isinstance(self, date):
            return _span(_count(other) - _count(self), self.unit)
        return NotImplemented


class TracedDate(TracedTime, date):
    """A date that is the variable, or a fixed number of days from it."""

    plain, unit = date, _DAY

    def toordinal(self) -> Any:
        return Traced(date.toordinal(self))


class TracedMoment(TracedTime, datetime):
    """A moment that is the variable, in any zone, or a fixed time from it."""

    plain = datetime


class _Span(TracedTime, timedelta):
    plain = timedelta
    count: Traced

    @property
    def days(self) -> Any:
        return self.count if self.unit == _DAY else self.count // _DAY

    def total_seconds(self) -> Any:
        return self.count * self.unit

    def __floordiv__(self, other: Any) -> Any:
        if not isinstance(other, timedelta):
            return timedelta.__floordiv__(self, other)
        share = Fraction(_SECOND // timedelta.resolution, other // timedelta.resolution)
        seconds = self.total_seconds()
        return seconds * share.numerator if share.denominator == 1 else seconds * share // 1


def _span(count: Any, unit: int) -> timedelta:
    """Return a span of that many units, each of so many seconds."""
    if type(count) is not Traced:
        return timedelta(seconds=count * unit)
    span = _Span(seconds=count.value * unit)
    span.count, span.unit = count, unit
    return span
