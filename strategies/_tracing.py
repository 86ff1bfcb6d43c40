"""Numbers and times that carry their slope through an oracle, and note what it does with them.

One number of a case is the variable. A value computed from it knows that it moves by `rise` when
the variable moves by `run`. A rounding lengthens the run, so that the slope stays exact.
Tracing only steers the search: answers always come from plain integers.
"""

import operator
import sys
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from fractions import Fraction
from math import gcd, inf, lcm
from typing import Any

from lastcent.oracles._internal import Exact

TracedComparison = tuple[Any, Any, int, bool]
"""The left side less the right; that gap's rise and run; and whether it was tested for order."""

Division = tuple["Traced", Any, int]
"""A figure, the divisor by which it is floored, and how many comparisons came before.

Every rounding comes down to one of these.
"""

_SLOPE_BITS = 200
_MOST_BITS = 10_000
_HUGE = 2**_MOST_BITS
_PLAIN = (int, Exact, Fraction)
_DAY = 86_400
_EPOCH, _SECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(seconds=1)


class TraceFull(BaseException):
    """A trace has taken all the work that it may. No `except` of an oracle swallows this."""


class Trace:
    first_limit = sys.maxsize
    """The place of the first comparison that was made for a limit, and not by the oracle."""
    holds = False
    """Whether the case met every condition and limit."""

    def __init__(self, most_steps: float) -> None:
        self.most_steps = most_steps
        self.comparisons: list[TracedComparison] = []
        self.divisions: list[Division] = []
        self.results: list[Traced] = []


_trace = Trace(inf)


def start_trace(most_steps: float = inf) -> Trace:
    """Start and return a new trace. Only one is taken at a time, so no number points to it."""
    global _trace
    _trace = Trace(most_steps)
    return _trace


def _comparing(holds: Callable[[Any, Any], bool], is_order: bool) -> Callable[[Any, Any], Any]:
    def compare(self: "Traced", other: Any) -> Any:
        if type(other) is Traced:
            mine, theirs, run = _aligned(self, other)
            gap, rise = self.value - other.value, mine - theirs
        elif isinstance(other, _PLAIN):
            gap, rise, run = self.value - other, self.rise, self.run
        else:
            return NotImplemented
        if rise:
            _trace.comparisons.append((gap, rise, run, is_order))
        return holds(gap, 0)

    return compare


class Traced:
    __slots__ = ("rise", "run", "value")

    def __init__(self, value: Any, rise: Any = 1, run: int = 1) -> None:
        self.value, self.rise, self.run = value, rise, run
        _trace.results.append(self)
        if len(_trace.results) > _trace.most_steps or (type(rise) is Exact and rise.bottom > _HUGE):
            raise TraceFull

    def __add__(self, other: Any) -> Any:
        if type(other) is not Traced:
            return Traced(self.value + other, self.rise, self.run) if other else self
        mine, theirs, run = _aligned(self, other)
        return _number(self.value + other.value, mine + theirs, run)

    def __sub__(self, other: Any) -> Any:
        if type(other) is not Traced:
            return Traced(self.value - other, self.rise, self.run) if other else self
        mine, theirs, run = _aligned(self, other)
        return _number(self.value - other.value, mine - theirs, run)

    def __rsub__(self, other: Any) -> Any:
        return Traced(other - self.value, -self.rise, self.run)

    def __mul__(self, other: Any) -> Any:
        if type(other) is not Traced:
            if not isinstance(other, _PLAIN):
                return other * self.value
            return _number(self.value * other, self.rise * other, self.run)
        mine, theirs, run = _aligned(self, other)
        return _number(self.value * other.value, mine * other.value + theirs * self.value, run)

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, other: Any) -> Any:
        return self * (1 / other if type(other) is Traced else _inverse(other))

    def __rtruediv__(self, other: Any) -> Any:
        inverse = _inverse(self.value)
        return _number(inverse * other, -self.rise * inverse**2 * other, self.run)

    def __floordiv__(self, other: Any) -> Any:
        if type(other) is Traced:
            return other.__rdivmod__(self)[0]
        _trace.divisions.append((self, other, len(_trace.comparisons)))
        top, bottom = self.rise.as_integer_ratio()
        top, bottom = top * other.denominator, bottom * other.numerator
        common = gcd(top, bottom) if bottom > 0 else -gcd(top, bottom)
        rise, run = top // common, self.run * (bottom // common)
        # No variable has room for so long a run, so its slope need only be close.
        spare = max(0, min(run.bit_length(), rise.bit_length()) - _SLOPE_BITS)
        return Traced(self.value // other, rise >> spare, run >> spare)

    def __divmod__(self, other: Any) -> Any:
        if type(other) is Traced:
            return other.__rdivmod__(self)
        return self // other, Traced(self.value % other, self.rise, self.run)

    def __rdivmod__(self, other: Any) -> Any:
        """Divide by this number. That gives a curve, so only the nearest boundaries are noted."""
        if type(other) is Traced:
            mine, theirs, run = _aligned(self, other)
            other = other.value
        else:
            mine, theirs, run = self.rise, 0, self.run
        whole, rest = divmod(other, self.value)
        rise = theirs - whole * mine
        for gap, slope in ((rest, rise), (rest - self.value, rise - mine)):
            if slope:
                _trace.comparisons.append((gap, slope, run, True))
        return whole, rest

    def __rfloordiv__(self, other: Any) -> Any:
        return self.__rdivmod__(other)[0]

    def __mod__(self, other: Any) -> Any:
        return divmod(self, other)[1]

    def __rmod__(self, other: Any) -> Any:
        return self.__rdivmod__(other)[1]

    def __pow__(self, power: Any) -> Any:
        if abs(power) * self.value.numerator.bit_length() > _MOST_BITS:
            raise TraceFull
        slope = power * self.value ** max(0, power - 1)
        return _number(self.value**power, self.rise * slope, self.run)

    def __rpow__(self, base: Any) -> Any:
        return base**self.value

    def __neg__(self) -> Any:
        return Traced(-self.value, -self.rise, self.run)

    def __abs__(self) -> Any:
        return -self if self < 0 else self

    def __floor__(self) -> Any:
        return self // 1

    def __ceil__(self) -> Any:
        return -(-self // 1)

    def __round__(self) -> Any:
        return (2 * self + 1) // 2

    def __index__(self) -> int:
        return int(self.value)

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __hash__(self) -> int:
        return hash(self.value)

    def __str__(self) -> str:
        return str(self.value)

    def __format__(self, form: str) -> str:
        return format(self.value, form)

    __lt__, __le__ = _comparing(operator.lt, True), _comparing(operator.le, True)
    __gt__, __ge__ = _comparing(operator.gt, True), _comparing(operator.ge, True)
    __eq__, __ne__ = _comparing(operator.eq, False), _comparing(operator.ne, False)


def _inverse(value: Any) -> Any:
    return Exact(value.denominator, value.numerator)


def _number(value: Any, rise: Any, run: int) -> Any:
    return Traced(value, rise, run) if rise else value


def _aligned(first: Traced, second: Traced) -> tuple[Any, Any, int]:
    """Return both rises, over one run."""
    if first.run == second.run:
        return first.rise, second.rise, first.run
    run = lcm(first.run, second.run)
    return first.rise * (run // first.run), second.rise * (run // second.run), run


def traced(value: Any) -> Any:
    """Return a number, a date or a moment as a trace's variable. A moment moves by seconds."""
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


def _comparing_times(holds: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda self, other: (
        holds(_count(self), _count(other)) if isinstance(other, self.plain) else NotImplemented
    )


class TracedTime:
    """A date, a moment or a span of time whose count is a traced number."""

    plain: Any
    """The class that it stands in for."""
    unit = 1
    """The seconds in one step of its count."""

    __lt__, __le__ = _comparing_times(operator.lt), _comparing_times(operator.le)
    __gt__, __ge__ = _comparing_times(operator.gt), _comparing_times(operator.ge)
    __eq__, __ne__ = _comparing_times(operator.eq), _comparing_times(operator.ne)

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
