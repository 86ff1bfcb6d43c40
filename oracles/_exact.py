"""The numbers of a user's own rule: exact, quick, and loud when they meet a float.

A number is reduced to its lowest terms only when it must be. That is what makes a long loop many
times quicker than it is with `Fraction`.
"""

import operator
from collections.abc import Callable
from datetime import timedelta
from decimal import ROUND_05UP, Context, Decimal, getcontext
from fractions import Fraction
from math import gcd, isinf, log
from typing import Any, NoReturn, Self

from ._powers import fractional_power
from ._rounding import fixed, half_even

ENDLESS_DIGITS = 20
"""The text of a number that does not terminate has this many decimals, and then an ellipsis."""

_SMALL, LARGE = 2**96, 2**512
_SPARE_DIGITS = 120
_new = object.__new__


class LargeWork:
    """Counts what large fractions have cost, in about the time that a round of a loop takes."""

    rounds = 0


class Inexact(BaseException):
    """A float got into exact arithmetic. It is no Exception, so that no `except` swallows it."""


def refuse_float(value: float) -> NoReturn:
    raise Inexact(
        f"{value!r} is a float, which is not exact. It comes from a library, or from outside the "
        "rule's own files. Write the figure or its formula in the rule"
    )


def _adding(operation: Callable[[Any, Any], Any]) -> Any:
    def add(self: "Exact", other: Any) -> Any:
        kind, bottom = type(self), self.bottom
        if type(other) is int:
            top, theirs = self.top, other * bottom
        else:
            if type(other) is not kind:
                if not (pair := _on_one_footing(self, other)):
                    return _with_infinity(operation, self, other)
                kind, other = pair
            top, theirs = self.top, other.top
            if bottom != other.bottom:
                common = gcd(bottom, other.bottom)
                scale = other.bottom // common
                top, theirs, bottom = top * scale, theirs * (bottom // common), bottom * scale
        result = _new(kind)
        result.top, result.bottom = operation(top, theirs), bottom
        return result

    return add


def _comparing(holds: Callable[[Any, Any], Any]) -> Any:
    def compare(self: "Exact", other: Any) -> Any:
        if type(other) is int:
            return holds(self.top, other * self.bottom)
        if type(other) is not Exact:
            if not (pair := _on_one_footing(self, other)):
                return _with_infinity(holds, self, other)
            other = pair[1]
        return holds(self.top * other.bottom, other.top * self.bottom)

    return compare


def _dividing(part: int | slice, is_reflected: bool) -> Any:
    def divide(self: "Exact", other: Any) -> Any:
        if not (pair := _on_one_footing(self, other)):
            return NotImplemented
        kind, (left, right) = pair[0], (pair[1], self) if is_reflected else (self, pair[1])
        top, bottom = left.top * right.bottom, left.bottom * right.top
        whole: Any = top // bottom
        if kind is ExactDecimal:
            whole = Decimal(abs(top) // abs(bottom)).copy_sign(-1 if whole < 0 else 1)
        if part == 0:
            return whole
        return (whole, kind(top - int(whole) * bottom, left.bottom * right.bottom))[part]

    return divide


class Exact(Fraction):
    """What Python would hold as a float: a quotient, or a literal with a point."""

    __slots__ = ("bottom", "top")
    top: int
    bottom: int

    def __new__(cls, top: Any = 0, bottom: int = 1) -> Self:
        """Make `top / bottom` of two integers, or the value of one exact number or of its text."""
        if type(top) is not int:
            top, bottom = Fraction(top).as_integer_ratio()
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
    __floordiv__, __rfloordiv__ = _dividing(0, False), _dividing(0, True)
    __mod__, __rmod__ = _dividing(1, False), _dividing(1, True)
    __divmod__, __rdivmod__ = _dividing(slice(2), False), _dividing(slice(2), True)
    __lt__, __le__ = _comparing(operator.lt), _comparing(operator.le)
    __gt__, __ge__ = _comparing(operator.gt), _comparing(operator.ge)
    __eq__, __hash__ = _comparing(operator.eq), Fraction.__hash__

    def __mul__(self, other: Any) -> Any:
        kind = type(self)
        if type(other) is int:
            result = _new(kind)
            result.top, result.bottom = self.top * other, self.bottom
            return result
        if type(other) is not kind:
            if isinstance(other, timedelta):
                return other * self.top / self.bottom
            if not (pair := _on_one_footing(self, other)):
                return _with_infinity(operator.mul, self, other)
            kind, other = pair
        return _product(kind, self, other.top, other.bottom)

    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> Any:
        if type(other) is int and other > 0:
            return _product(type(self), self, 1, other)
        if not (pair := _on_one_footing(self, other)):
            return NotImplemented
        inverse = Exact(pair[1].bottom, pair[1].top)
        return _product(pair[0], self, inverse.top, inverse.bottom)

    def __rtruediv__(self, other: Any) -> Any:
        return type(self)(self.bottom, self.top).__mul__(other)

    def __pow__(self, exponent: Any) -> Any:
        if not (pair := _on_one_footing(self, exponent)):
            return NotImplemented
        (top, bottom), (times, root) = self.as_integer_ratio(), pair[1].as_integer_ratio()
        if times < 0:
            (top, bottom), times = Exact(bottom, top).as_integer_ratio(), -times
        if root == 1:
            LargeWork.rounds += (times * bottom.bit_length()) ** 2 // 10**6
            return pair[0](top**times, bottom**times)
        return pair[0](*fractional_power(top, bottom, times, root))

    def __rpow__(self, base: Any) -> Any:
        pair = _on_one_footing(self, base)
        return pair[0](pair[1].top, pair[1].bottom) ** self if pair else NotImplemented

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

    def quantize(self, unit: Any, *arguments: Any, **keywords: Any) -> Decimal:
        return as_decimal(self).quantize(as_decimal(unit), *arguments, **keywords)

    def __str__(self) -> str:
        """Return the digits, as Python writes a float's."""
        places = decimal_places(self)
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


def quotient(top: int, bottom: int) -> Exact:
    """Return an Exact whose bottom is known to be above zero, in half the constructor's time."""
    result = _new(Exact)
    result.top, result.bottom = top, bottom
    return result


def _on_one_footing(mine: Exact, other: Any) -> tuple[type[Exact], Exact] | None:
    """Return the type of a result and the other operand as an Exact, or None if it is none."""
    if type(other) is float and not isinf(other):
        refuse_float(other)
    if type(other) is Decimal:
        return (ExactDecimal, Exact(*other.as_integer_ratio())) if other.is_finite() else None
    if Exact in type(other).__mro__:
        keeps = type(other) is Exact or type(mine) is ExactDecimal
        return type(mine) if keeps else type(other), other
    is_plain = isinstance(other, int) or type(other) is Fraction
    return (type(mine), Exact(*other.as_integer_ratio())) if is_plain else None


def _with_infinity(operation: Callable[[Any, Any], Any], mine: Exact, other: Any) -> Any:
    """Work with the open end of a table of tiers, which loses nothing."""
    if type(other) is float or type(other) is Decimal:
        return operation((mine.top > 0) - (mine.top < 0), other)
    return NotImplemented


def _product(kind: type[Exact], number: Exact, top: int, bottom: int) -> Exact:
    result = _new(kind)
    result.top, result.bottom = number.top * top, number.bottom * bottom
    # A small factor adds little to a large number, and reducing that would cost far more.
    if result.bottom > _SMALL:
        LargeWork.rounds += result.bottom.bit_length() // 4000
        if result.bottom < LARGE or min(number.bottom, bottom) > _SMALL:
            result.as_integer_ratio()
    return result


def decimal_places(number: Exact) -> int | None:
    """Return how many decimals a number has, or None if they never end."""
    bottom = number.denominator
    twos = (bottom & -bottom).bit_length() - 1
    fives = round(log(bottom >> twos, 5))
    return int(max(twos, fives)) if 5**fives == bottom >> twos else None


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
