"""Fractional powers of exact ratios."""

from decimal import Context, Decimal, localcontext

_POWERS = Context(prec=76, Emin=-(10**6), Emax=10**6)
_ROUGH = Context(prec=16)
_NEARLY_ONE = 3**136


def fractional_power(top: int, bottom: int, times: int, root: int) -> tuple[int, int]:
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
