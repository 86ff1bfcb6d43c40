"""The likely faults of a user's own rule, derived from the sites in its source."""

import operator
import re
from collections import Counter
from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction
from functools import partial
from os.path import basename
from typing import Any

from .._exact import Exact, Operation
from .._machine import DECIMAL_28, USE_INTEGERS, USE_WIDE_INTEGERS, wrapped
from .._oracle import Fault
from .._rounding import MODES
from .exact_oracle import OPERATIONS, ExactOracle
from .language import ABOVE_AND_BELOW_ZERO, TWO_MEANINGS, rounded
from .sites import Site

_OFF_BY_ONE = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
_RANGE_SLIPS = {
    "starts early": (-1, 0),
    "starts late": (1, 0),
    "ends early": (0, -1),
    "ends late": (0, 1),
}
_Found = tuple[str, str, str, Any]
"""A fault's name in words, its description, its advice, and its wrong operation or its variant."""


def likely_faults(oracle: type[ExactOracle]) -> Iterator[Fault]:
    """Yield each fault. Its name comes from words, not lines, so an allowance outlives an edit."""
    at_sites = (
        (words, f"{text} ({basename(site.file)}:{site.line})", advice, _changing(number, wrong))
        for number, site in enumerate(oracle.source.sites)
        for words, text, advice, wrong in _at(oracle, site)
    )
    seen: Counter[str] = Counter()
    for words, description, advice, variant in (*at_sites, *_anywhere(oracle)):
        name = "-".join(re.findall(r"[^\W_]+", words.lower()))
        seen[name] += 1
        name += f"-{seen[name]}" if seen[name] > 1 else ""
        yield Fault(name, description, advice, type("Likely", (variant, _Guarded, oracle), {}))


def _at(oracle: type[ExactOracle], site: Site) -> Iterator[_Found]:
    left, right = site.left[:30], site.right[:30]
    if sign := _OFF_BY_ONE.get(site.kind):
        text = f"`{site.left} {site.kind} {site.right}` is tested with {sign}"
        advice = f"Compare with {site.kind}, not {sign}."
        yield f"{left} {right} off by one", text, advice, lambda _, *both: OPERATIONS[sign](*both)
    elif site.kind in ("in", "not in") and site.right.startswith("range("):
        advice = "Take in the range's first number, and leave out the one at which it stops."
        for words, moves in _RANGE_SLIPS.items():
            text = f"`{site.right}` {words} by one, where {site.left} is tested"
            yield f"{left} range {words}", text, advice, partial(_shifted, *moves)
    elif site.kind in ("min", "max"):
        text = f"`{site.kind}({site.left}, {site.right})` is always taken to be"
        advice = f"Take the {'lesser' if site.kind == 'min' else 'greater'} of the two."
        yield f"{site.kind} ignores {right}", f"{text} {site.left}", advice, lambda *_: False
        yield f"{site.kind} ignores {left}", f"{text} {site.right}", advice, lambda *_: True
    elif site.kind == "respell":
        text = f"{site.left} is taken as it was typed, without `.{right}()`"
        yield f"{left} without {right}", text, f"Apply {right} to it first.", lambda _, typed: typed
    elif site.kind == "round":
        rules = oracle.under({}).rules
        own = getattr(rules, site.right, site.right.strip("'"))
        is_only = sum(other.kind == "round" for other in oracle.source.sites) == 1
        advice = f"Round {site.left} by the oracle's mode, as the working shows."
        # Where a house rule sets the only rounding, its other values already name these.
        for mode in () if is_only and hasattr(rules, site.right) else MODES:
            if mode != own and not (own == "half-either" and mode.startswith("half")):
                words = f"{left if site.is_labelled else ''} rounded {mode}"
                yield words, f"{site.left} is rounded {mode}", advice, partial(_in_mode, mode)


def _anywhere(oracle: type[ExactOracle]) -> Iterator[_Found]:
    if any(site.kind == "round" for site in oracle.source.sites):
        text = "figures are rounded to two decimals, and then to a whole number"
        yield "rounded twice", text, "Round once, from the exact value.", _changing("round", _twice)
        text = "a negative figure is rounded along the number line, not by its size"
        advice = "Round the magnitude, then put the sign back."
        yield "negatives not mirrored", text, advice, _changing("round", _not_mirrored)
    text = "the arithmetic is done in floating point"
    yield "in doubles", text, USE_INTEGERS, _approximate(operator.truediv)
    text = "quotients keep 28 digits, as many decimals do"
    yield "in 28 digits", text, USE_INTEGERS, _approximate(DECIMAL_28.divide)
    for bits in (32, 64):
        text = f"sums and products overflow {bits} bits"
        yield f"in {bits} bits", text, USE_WIDE_INTEGERS, _narrow(bits)


def _changing(where: int | str, wrong: Operation) -> Any:
    """Return a variant that calls `wrong` at the site of this number, or at all of this kind.

    That is given the usual operation, and then its arguments.
    """

    class Changed(ExactOracle):
        def __init__(self, rules: Any) -> None:
            super().__init__(rules)
            for number, site in enumerate(self.sites):
                if where in (number, site.kind):
                    self.operations[number] = partial(wrong, self.operations[number])

    return Changed


def _shifted(start: int, stop: int, usual: Operation, items: Any, item: Any) -> Any:
    if type(items) is range and items:
        old = items if items.step > 0 else items[::-1]
        items = range(old.start + start * old.step, old.stop + stop * old.step, old.step)
    return usual(items, item)


def _in_mode(wrong: str, usual: Operation, label: str, value: Any, mode: str, places: int) -> Any:
    return usual(label, value, wrong, places)


def _twice(usual: Operation, label: str, value: Any, mode: str, places: int) -> Any:
    return usual(label, rounded(value, "half-up", places=places + 2), mode, places)


def _not_mirrored(usual: Operation, label: str, value: Any, mode: str, places: int) -> Any:
    right = usual(label, value, mode, places)
    above_zero = ABOVE_AND_BELOW_ZERO[right.mode][0]
    return right._replace(result=above_zero(right.numerator, right.denominator))


def _on_the_magnitude(usual: Operation, label: str, value: Any, mode: str, places: int) -> Any:
    # A changed step may make a figure negative, which is no mistake of the rule's.
    return usual(label, value, TWO_MEANINGS[mode][0] if mode in TWO_MEANINGS else mode, places)


class _Guarded(_changing("round", _on_the_magnitude)):  # type: ignore[misc]
    """The base of each fault. It gives up for good if a changed step makes a loop endless."""

    most_rounds = 20_000

    def count_round(self) -> None:
        if self.endless_rounds == self.most_rounds:
            self.most_rounds = 0
        super().count_round()


def _narrow(bits: int) -> type[ExactOracle]:
    def held(value: Any) -> Any:
        is_whole = type(value) is int or (type(value) is Exact and value.is_integer())
        return wrapped(int(value), bits) if is_whole else value

    class Narrow(ExactOracle):
        sees_every_operator = True

        def calculate(self, operation: str, left: Any, right: Any) -> Any:
            return held(super().calculate(operation, left, right))

        def callee(self, function: Any) -> Any:
            if function is sum:
                return lambda *items, **start: held(sum(*items, **start))
            return super().callee(function)

    return Narrow


def _approximate(nearest: Callable[[int, int], Any]) -> type[ExactOracle]:
    def held(value: Any) -> Any:
        if type(value) is Fraction or type(value) is Decimal and value.is_finite():
            value = Exact(value)
        if Exact not in type(value).__mro__ or value.is_integer():
            return value
        # Making a Decimal of a huge integer is slow, and its last digits cannot matter.
        spare = max(0, min(value.top.bit_length(), value.bottom.bit_length()) - 1000)
        return type(value)(*nearest(value.top >> spare, value.bottom >> spare).as_integer_ratio())

    class Approximate(ExactOracle):
        sees_every_operator = True

        def calculate(self, operation: str, left: Any, right: Any) -> Any:
            return held(super().calculate(operation, held(left), held(right)))

    return Approximate
