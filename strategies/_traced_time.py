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
    """Return a value as the variable of a trace. A moment moves by seconds, and a date by days."""
    if isinstance(value, datetime):
        return TracedMoment.combine(value.date(), value.timetz())
    return TracedDate.fromordinal(value.toordinal()) if isinstance(value, date) else Traced(value)


def _count(value: Any) -> Any:
    """Return a date in days, and a moment or a span in seconds."""
    if isinstance(value, datetime):
        seconds = datetime.__sub__(value, _EPOCH) // _SECOND
        return Traced(seconds) if isinstance(value, TracedMoment) else seconds
    if isinstance(value, date):
        return value.toordinal()
    return value.total_seconds() if isinstance(value, _Span) else value // _SECOND


def _class_of(value: Any) -> type | None:
    return next((base for base in (datetime, date, timedelta) if isinstance(value, base)), None)


def _comparing(holds: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def compare(self: Any, other: Any) -> Any:
        if _class_of(self) is not _class_of(other):
            return NotImplemented
        return holds(_count(self), _count(other))

    return compare


class _Counted:
    __lt__, __le__ = _comparing(operator.lt), _comparing(operator.le)
    __gt__, __ge__ = _comparing(operator.gt), _comparing(operator.ge)
    __eq__, __ne__ = _comparing(operator.eq), _comparing(operator.ne)


class TracedDate(_Counted, date):
    """A date that is the variable, or a fixed number of days from it."""

    __hash__ = date.__hash__

    def toordinal(self) -> Any:
        return Traced(date.toordinal(self))

    def __sub__(self, other: Any) -> Any:
        if isinstance(other, date):
            return _span(self.toordinal() - other.toordinal(), _DAY)
        return date.__sub__(self, other)

    def __rsub__(self, other: date) -> timedelta:
        return _span(other.toordinal() - self.toordinal(), _DAY)


class TracedMoment(_Counted, datetime):
    """A moment that is the variable, in any zone, or a fixed time from it."""

    __hash__ = datetime.__hash__

    def __sub__(self, other: Any) -> Any:
        if isinstance(other, datetime):
            return _span(_count(self) - _count(other))
        return datetime.__sub__(self, other)

    def __rsub__(self, other: Any) -> timedelta:
        return _span(_count(other) - _count(self))


class _Span(_Counted, timedelta):
    count: Traced
    unit: int
    __hash__ = timedelta.__hash__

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


def _span(count: Any, unit: int = 1) -> timedelta:
    """Return a span of that many seconds, or of that many of a larger unit."""
    if type(count) is not Traced:
        return timedelta(seconds=count * unit)
    span = _Span(seconds=count.value * unit)
    span.count, span.unit = count, unit
    return span
