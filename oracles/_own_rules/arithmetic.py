"""The operations of Python that would go through a float, done exactly."""

import operator
import re
import string
from collections.abc import Mapping
from datetime import timedelta
from decimal import ROUND_HALF_EVEN, Decimal, localcontext
from fractions import Fraction
from typing import Any

from .._exact import Exact, ExactDecimal, ExactFraction, Inexact, Operation, as_decimal, no_float

_FORMAT = re.compile(r"(?s)(.*?)([,_]?)(\.[0-9]+)?([a-zA-Z%]?)")
_PERCENT = re.compile(r"%(?:\((.*?)\))?([-+ #0]*)([0-9*]*(?:\.[0-9*]+)?)(.)")
_DECIMALS = (Decimal, ExactDecimal)
_KNOWN = frozenset((int, Exact, ExactFraction, Fraction, bool, *_DECIMALS))


class NumericText(str):
    """Text in a target's answer that spells a number. It is that number to all but other text."""

    __hash__ = str.__hash__


def _by_value(method: str) -> Operation:
    def apply(self: str, *others: Any) -> Any:
        if str in map(type, others):
            return getattr(str(self), method, lambda _: NotImplemented)(*others)
        return getattr(Exact(self), method)(*map(rational, others))

    return apply


for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "divmod", "pow"):
    setattr(NumericText, f"__{_name}__", _by_value(f"__{_name}__"))
    setattr(NumericText, f"__r{_name}__", _by_value(f"__r{_name}__"))
for _name in ("lt", "le", "gt", "ge", "eq", "ne", "neg", "abs", "round", "floor", "ceil", "int"):
    setattr(NumericText, f"__{_name}__", _by_value(f"__{_name}__"))


def rational(value: Any) -> Any:
    """Return a Decimal or a Fraction as an Exact, and any other value but a float as it is."""
    if type(value) is Exact or type(value) is int:
        return value
    if type(value) is Decimal and not value.is_finite():
        return float(value)
    return Exact(value) if type(value) in (Fraction, NumericText, *_DECIMALS) else no_float(value)


def is_traced(value: Any) -> bool:
    """Return whether this is the solver's number, which carries a slope and works by operators."""
    return type(value) not in _KNOWN and hasattr(value, "__index__") and not isinstance(value, int)


def divide(left: Any, right: Any) -> Any:
    if type(left) is Exact:
        return left / right
    if isinstance(left, int) and isinstance(right, int):
        return Exact(int(left), int(right))
    if {type(left), type(right)} <= {Decimal, int}:
        return _decimal_quotient(left, right)
    if isinstance(right, timedelta):
        return divide(left // timedelta.resolution, right // timedelta.resolution)
    return no_float(operator.truediv(*_alike(left, right)))


def _decimal_quotient(left: Decimal, right: Decimal) -> Any:
    quotient = left / right
    if not (Decimal(left).is_finite() and Decimal(right).is_finite() and quotient.is_finite()):
        return quotient
    (a, b), (c, d), (e, f) = (number.as_integer_ratio() for number in (left, right, quotient))
    return quotient if a * d * f == b * c * e else ExactDecimal(a * d, b * c)


def power(base: Any, exponent: Any) -> Any:
    """Return `base ** exponent`: exactly if that is rational, and else to 60 digits."""
    exponent = getattr(exponent, "value", exponent) if is_traced(exponent) else exponent
    if type(exponent) is int and exponent >= 0:
        return no_float(base) ** exponent
    base = getattr(base, "value", base) if is_traced(base) else base
    if type(base) is Fraction or (isinstance(base, int) and type(exponent) is not Decimal):
        base = ExactFraction(base) if type(base) is Fraction else Exact(base)
    return no_float(base**exponent)


def modulo(left: Any, right: Any) -> Any:
    return _percent_formatted(left, right) if type(left) is str else left % right


def _alike(left: Any, right: Any) -> tuple[Any, Any]:
    """Return two operands, with no Decimal if the other is the solver's, which takes none."""
    has_decimal = type(left) in _DECIMALS or type(right) in _DECIMALS
    is_mixed = has_decimal and (is_traced(left) or is_traced(right))
    return (rational(left), rational(right)) if is_mixed else (left, right)


def calculate(operation: str, left: Any, right: Any) -> Any:
    """Apply the operator whose node has this name. With `=` after it, it may change a list."""
    if type(left) is not type(right):
        left, right = _alike(left, right)
    return _OPERATORS[operation](left, right)


_OPERATORS: dict[str, Operation] = {"Div": divide, "Mod": modulo, "Pow": power}
_OPERATORS |= {"Add": operator.add, "Add=": operator.iadd, "Mult": operator.mul}
_OPERATORS |= {"Sub": operator.sub, "Sub=": operator.isub, "FloorDiv": operator.floordiv}


def formatted(value: Any, form: str = "") -> str:
    """Return `format(value, form)`, from the exact digits. A half goes to the even side."""
    start, grouping, decimals, letter = _FORMAT.fullmatch(form).groups("")  # type: ignore[union-attr]
    is_number = isinstance(no_float(value), int | Fraction)
    if not is_number or (isinstance(value, int) and letter not in [*"eEfFgG%"]):
        return format(value, form)
    if type(value) is ExactDecimal:
        return format(as_decimal(value) if decimals else Decimal(str(value)), form)
    if letter == "d":
        return format(operator.index(value), form)
    if not (letter or decimals):
        text = str(value)
        return format(text if text.endswith("…") or "/" in text else Decimal(text), form)
    if letter not in ("f", "F", "%"):
        raise Inexact(f"The format {form!r} goes through a float. Give the decimals, as in '.2f'")
    form = f"{start}{grouping and ','}{decimals or '.6'}{letter}"
    with localcontext(rounding=ROUND_HALF_EVEN):
        text = format(as_decimal(rational(value)), form)
    return text.replace(",", grouping) if grouping else text


class Formatter(string.Formatter):
    format_field = staticmethod(formatted)  # type: ignore[assignment]


def _percent_formatted(template: str, values: Any) -> str:
    remaining = iter(given := values if isinstance(values, tuple) else (values,))
    wanted = sum(letter != "%" and not key for key, _, _, letter in _PERCENT.findall(template))
    if wanted != len(given) and not isinstance(values, Mapping):
        raise TypeError(f"{template!r} takes {wanted} values, and was given {len(given)}")

    def written(found: re.Match[str]) -> str:
        key, flags, size, letter = found.groups()
        if letter == "%":
            return "%"
        value = no_float(next(remaining) if key is None else values[key])
        if letter not in "eEfFgG":
            return f"%{flags}{size}{letter}" % (value,)
        marks = [mark for mark in "-+ 0" if mark in flags]
        return formatted(rational(value), f"{''.join(marks).replace('-', '<')}{size}{letter}")

    return _PERCENT.sub(written, template)
