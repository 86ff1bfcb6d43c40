"""The numbers of a user's own rule: exact, quick, and loud when they meet a float.

A number is reduced to its lowest terms only when it must be. That is what makes a long loop many
times quicker than it is with `Fraction`.
"""

import operator
from collections.abc import Callable
from datetime import timedelta
from decimal import ROUND_05UP, Context, Decimal, getcontext, localcontext
from fractions import Fraction
from math import gcd, isinf, log
from typing import Any, NoReturn, Self

from ._rounding import fixed, half_even

Operation = Callable[..., Any]

ENDLESS_DIGITS = 20
"""The text of a number that does not terminate has this many decimals, and then an ellipsis."""

_SMALL, LARGE = 2**96, 2**512
_SPARE_DIGITS = 120
_POWERS, _ROUGH = Context(prec=76, Emin=-(10**6), Emax=10**6), Context(prec=16)
_NEARLY_ONE = 3**136
_new = object.__new__


class LargeWork:
    """Counts what large fractions have cost, in about the time that a round of a loop takes."""

    rounds = 0


class Inexact(BaseException):
    """A float got into exact arithmetic. It is no Exception, so that no `except` swallows it."""


def no_float(value: Any) -> Any:
    """Return the value, unless it is a float. Infinity loses nothing, and is let through."""
    if isinstance(value, float) and not isinf(value):
        raise Inexact(
            f"{value!r} is a float, which is not exact. It comes from a library, or from outside "
            "the rule's own files. Write the figure or its formula in the rule"
        )
    return value


def _mixed(operation: Operation, mine: "Exact", other: Any) -> Any:
    """Apply an operator to two types of number, by first giving both the type of the result."""
    kind: Any = type(other)
    if kind is float:
        return operation((mine.top > 0) - (mine.top < 0), no_float(other))
    if kind is Decimal and not other.is_finite():
        return operation(as_decimal(mine), other)
    if Exact in kind.__mro__:
        ratio = other.top, other.bottom
    elif kind is Decimal or kind is Fraction or isinstance(other, int):
        ratio = other.as_integer_ratio()
    else:
        return NotImplemented
    if kind is Decimal or type(mine) is ExactDecimal:
        kind = ExactDecimal
    elif Exact not in kind.__bases__:
        kind = type(mine)
    left = mine if type(mine) is kind else kind(mine.top, mine.bottom)
    return operation(left, other if type(other) is kind else kind(*ratio))


def _reflected(operation: Operation) -> Any:
    return lambda self, other: _mixed(lambda mine, theirs: operation(theirs, mine), self, other)


def _adding(operation: Operation) -> Any:
    def add(self: "Exact", other: Any) -> Any:
        top, bottom = self.top, self.bottom
        if type(other) is int:
            theirs = other * bottom
        elif type(other) is not type(self):
            return _mixed(operation, self, other)
        elif bottom == other.bottom:
            theirs = other.top
        else:
            common = gcd(bottom, other.bottom)
            scale = other.bottom // common
            top, theirs, bottom = top * scale, other.top * (bottom // common), bottom * scale
        result = _new(type(self))
        result.top, result.bottom = operation(top, theirs), bottom
        return result

    return add


def _comparing(holds: Operation) -> Any:
    def compare(self: "Exact", other: Any) -> Any:
        if type(other) is int:
            return holds(self.top, other * self.bottom)
        if Exact not in type(other).__mro__:
            return _mixed(holds, self, other)
        return holds(self.top * other.bottom, other.top * self.bottom)

    return compare


class Exact(Fraction):
    """What Python would hold as a float: a quotient, or a literal with a point."""

    __slots__ = ("bottom", "top")
    top: int
    bottom: int

    def __new__(cls, top: Any = 0, bottom: int = 1) -> Self:
        """Make `top / bottom` of two integers, or the value of one exact number or of its text."""
        if type(top) is not int:
            number = Fraction(top) if isinstance(top, str) else top
            is_ours = Exact in type(number).__mro__
            top, bottom = (top.top, top.bottom) if is_ours else number.as_integer_ratio()
        if not bottom:
            raise ZeroDivisionError("division by zero")
        self = _new(cls)
        self.top, self.bottom = (top, bottom) if bottom > 0 else (-top, -bottom)
        return self

    def as_integer_ratio(self) -> tuple[int, int]:
        if (common := gcd(self.top, self.bottom)) > 1:
            self.top, self.bottom = self.top // common, self.bottom // common
        return self.top, self.bottom

    # The methods of Fraction read these, and expect lowest terms.
    numerator = _numerator = property(lambda self: self.as_integer_ratio()[0])
    denominator = _denominator = property(lambda self: self.as_integer_ratio()[1])

    __add__ = __radd__ = _adding(operator.add)
    __sub__ = _adding(operator.sub)
    __rsub__ = _adding(lambda mine, theirs: theirs - mine)
    __rfloordiv__, __rmod__ = _reflected(operator.floordiv), _reflected(operator.mod)
    __rdivmod__, __rpow__ = _reflected(divmod), _reflected(pow)
    __lt__, __le__ = _comparing(operator.lt), _comparing(operator.le)
    __gt__, __ge__ = _comparing(operator.gt), _comparing(operator.ge)
    __eq__, __hash__ = _comparing(operator.eq), Fraction.__hash__

    def __mul__(self, other: Any) -> Any:
        if type(other) is int:
            result = _new(type(self))
            result.top, result.bottom = self.top * other, self.bottom
            return result
        if type(other) is type(self):
            return self._times(other.top, other.bottom)
        if isinstance(other, timedelta):
            return other * self.top / self.bottom
        return _mixed(operator.mul, self, other)

    __rmul__ = __mul__

    def _times(self, top: int, bottom: int) -> Self:
        result = _new(type(self))
        result.top, result.bottom = self.top * top, self.bottom * bottom
        # A small factor adds little to a large number, and reducing that would cost far more.
        if result.bottom > _SMALL:
            LargeWork.rounds += result.bottom.bit_length() // 4000
            if result.bottom < LARGE or min(self.bottom, bottom) > _SMALL:
                result.as_integer_ratio()
        return result

    def __truediv__(self, other: Any) -> Any:
        if type(other) is int and other > 0:
            return self._times(1, other)
        if type(other) is not type(self):
            return _mixed(operator.truediv, self, other)
        return self * type(self)(other.bottom, other.top)

    def __rtruediv__(self, other: Any) -> Any:
        return type(self)(self.bottom, self.top).__mul__(other)

    def __divmod__(self, other: Any) -> Any:
        if type(other) is not type(self):
            return _mixed(divmod, self, other)
        top, bottom = self.top * other.bottom, self.bottom * other.top
        whole: Any = top // bottom
        if type(self) is ExactDecimal:
            whole = Decimal(abs(top) // abs(bottom)).copy_sign(-1 if whole < 0 else 1)
        return whole, type(self)(top - int(whole) * bottom, self.bottom * other.bottom)

    def __floordiv__(self, other: Any) -> Any:
        if type(other) is int and type(self) is Exact:
            return self.top // (self.bottom * other)
        return divmod(self, other)[0]

    def __mod__(self, other: Any) -> Any:
        return divmod(self, other)[1]

    def __pow__(self, exponent: Any) -> Any:
        if type(exponent) is not type(self):
            return _mixed(pow, self, exponent)
        (top, bottom), (times, root) = self.as_integer_ratio(), exponent.as_integer_ratio()
        if times < 0:
            (top, bottom), times = Exact(bottom, top).as_integer_ratio(), -times
        if root > 1:
            return type(self)(*_fractional_power(top, bottom, times, root))
        LargeWork.rounds += (times * bottom.bit_length()) ** 2 // 10**6
        return type(self)(top**times, bottom**times)

    def __neg__(self) -> Any:
        return self * -1

    def __pos__(self) -> Any:
        return self

    def __abs__(self) -> Any:
        return self * -1 if self.top < 0 else self

    def __bool__(self) -> bool:
        return self.top != 0

    def __floor__(self) -> int:
        return self.top // self.bottom

    def __ceil__(self) -> int:
        return -(-self.top // self.bottom)

    def __round__(self, places: int | None = None) -> Any:
        if places is None:
            return half_even(self.top, self.bottom)
        scale = type(self)(10) ** places
        return round(self * scale) / scale

    def is_integer(self) -> bool:
        return not self.top % self.bottom

    def __index__(self) -> int:
        if self.top % self.bottom:
            raise TypeError(f"{self} is not a whole number")
        return self.top // self.bottom

    def __float__(self) -> NoReturn:
        raise Inexact(
            f"{Exact(self)} is turned into a float, which is not exact. Use arithmetic, `power` "
            "or `rounded` in place of that call"
        )

    def places(self) -> int | None:
        """Return how many decimals it has, or None if they never end."""
        bottom = self.denominator
        twos = (bottom & -bottom).bit_length() - 1
        fives = round(log(bottom >> twos, 5))
        return int(max(twos, fives)) if 5**fives == bottom >> twos else None

    def quantize(self, unit: Any, *arguments: Any, **keywords: Any) -> Decimal:
        return as_decimal(self).quantize(as_decimal(unit), *arguments, **keywords)

    def __str__(self) -> str:
        """Return the digits, as Python writes a float's."""
        places = self.places()
        shown = ENDLESS_DIGITS if places is None else max(places, 1)
        digits = fixed(abs(self.top) * 10**shown // self.bottom, shown)
        return f"{'-' * (self.top < 0)}{digits}{'…' * (places is None)}"

    def __repr__(self) -> str:
        return str(self)


class ExactFraction(Exact):
    """What the rule wrote as a Fraction. It differs only in its text."""

    __slots__ = ()

    def __str__(self) -> str:
        return str(Fraction(self))


class ExactDecimal(Exact):
    """A quotient of Decimals that their context would have rounded. It behaves as a Decimal."""

    __slots__ = ()

    def __getattr__(self, name: str) -> Any:
        return getattr(as_decimal(self), name)

    def __round__(self, places: int | None = None) -> Any:
        return round(as_decimal(self), places)

    def __str__(self) -> str:
        return str(getcontext().divide(self.top, self.bottom))


def _fractional_power(top: int, bottom: int, times: int, root: int) -> tuple[int, int]:
    """Return `(top / bottom) ** (times / root)`: exactly if it is rational, else to 60 digits."""
    if top < 0:
        raise ValueError("a negative number has no fractional power")
    upper, lower = _whole_root(top, root), _whole_root(bottom, root)
    if upper is not None and lower is not None:
        return upper**times, lower**times
    with localcontext(_POWERS):
        near = _decimal_power(Decimal(top) / bottom, times, root)
    top, bottom = near.as_integer_ratio()
    # The true value does not terminate, so neither may this one, or it would pass for an answer.
    return top * _NEARLY_ONE + 1, bottom * _NEARLY_ONE


def _decimal_power(base: Decimal, times: int, root: int) -> Decimal:
    if max(times, root) > 10**6:
        return base ** (Decimal(times) / root)
    # Newton's steps from a rough root are ten times as quick. Each doubles the right digits.
    guess = _ROUGH.power(_ROUGH.plus(base), _ROUGH.divide(1, root))
    for _ in range(3):
        guess += guess * (base / guess**root - 1) / root
    return guess**times


def _whole_root(number: int, root: int) -> int | None:
    if number < 2 or root > number.bit_length():
        return number if number < 2 else None
    guess = 1 << -(-number.bit_length() // root)
    while (better := ((root - 1) * guess + number // guess ** (root - 1)) // root) < guess:
        guess = better
    return guess if guess**root == number else None


def shortened(top: int, bottom: int) -> tuple[int, int]:
    """Return a short ratio that rounds to a whole number as this long one does."""
    units, rest = divmod(top << 128, bottom)
    return units | bool(rest), 1 << 128


def as_decimal(number: Any) -> Decimal:
    """Return a Decimal so near that it rounds as the number does, under any mode."""
    if not isinstance(number, Exact):
        return Decimal(number)
    digits = max(0, number.top.bit_length() - number.bottom.bit_length()) // 3 + _SPARE_DIGITS
    return Context(prec=digits, rounding=ROUND_05UP).divide(number.top, number.bottom)
