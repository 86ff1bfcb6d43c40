"""The likely faults of a user's own rule, derived from the sites in its source."""

import operator
import re
from collections import Counter
from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Any

from .._exact import Exact
from .._faults import Fault
from .._machine import DECIMAL_28, USE_INTEGERS, USE_WIDE_INTEGERS, wrapped
from .._rounding import MODES
from .exact_oracle import COMPARISONS, ExactOracle
from .language import TWO_MEANINGS, rounded
from .site import Site

_OFF_BY_ONE = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
_RANGE_SLIPS = {
    "starts early": (-1, 0),
    "starts late": (1, 0),
    "ends early": (0, -1),
    "ends late": (0, 1),
}
_BELOW_ZERO_UNMIRRORED = {
    "half-up": "half-down",
    "half-down": "half-up",
    "toward-zero": "toward-minus",
    "away-from-zero": "toward-plus",
}
_Found = tuple[str, str, str, type[ExactOracle]]


def likely_faults(oracle: type[ExactOracle]) -> Iterator[Fault]:
    """Yield each fault. Its name comes from words, not lines, so an allowance outlives an edit."""
    sites = list(enumerate(oracle.source.sites))
    found = [
        *(fault for number, site in sites for fault in _at(oracle, number, site)),
        *_anywhere(oracle),
    ]
    seen: Counter[str] = Counter()
    for words, description, advice, variant in found:
        name = "-".join(re.findall(r"[^\W_]+", words.lower()))
        seen[name] += 1
        name += f"-{seen[name]}" if seen[name] > 1 else ""
        yield Fault(name, description, advice, type("Likely", (variant, Guarded, oracle), {}))


def _at(oracle: type[ExactOracle], number: int, site: Site) -> Iterator[_Found]:
    left, right, where = site.left[:30], site.right[:30], f"line {site.line}"
    if site.kind in _OFF_BY_ONE:
        wrong = _OFF_BY_ONE[site.kind]
        yield (
            f"{left} {right} off by one",
            f"`{site.left} {site.kind} {site.right}` is tested with {wrong} ({where})",
            f"Compare with {site.kind}, not {wrong}.",
            _testing(number, COMPARISONS[wrong]),
        )
    elif site.kind in ("in", "not in") and site.right.startswith("range("):
        for words, moves in _RANGE_SLIPS.items():
            yield (
                f"{left} range {words}",
                f"`{site.right}` {words} by one, where {site.left} is tested ({where})",
                "Take in the range's first number, and leave out the one at which it stops.",
                _shifted(number, *moves),
            )
    elif site.kind in ("min", "max"):
        call = f"`{site.kind}({site.left}, {site.right})`"
        for side, (kept, lost) in enumerate(((site.left, right), (site.right, left))):
            yield (
                f"{site.kind} ignores {lost}",
                f"{call} is always taken to be {kept} ({where})",
                f"Take the {'lesser' if site.kind == 'min' else 'greater'} of the two.",
                _testing(number, (lambda *_: True) if side else (lambda *_: False)),
            )
    elif site.kind == "respell":
        yield (
            f"{left} without {right}",
            f"{site.left} is taken as it was typed, without `.{site.right}()` ({where})",
            f"Apply {site.right} to it first.",
            _as_typed(number),
        )
    elif site.kind == "round":
        rules = oracle.under({}).rules
        own = getattr(rules, site.right, site.right.strip("'"))
        is_only = sum(other.kind == "round" for other in oracle.source.sites) == 1
        # Where a house rule sets the only rounding, its other values already name these.
        for mode in () if is_only and hasattr(rules, site.right) else MODES:
            if mode != own and not (own == "half-either" and mode.startswith("half")):
                yield (
                    f"{left if site.is_labelled else ''} rounded {mode}",
                    f"{site.left} is rounded {mode} ({where})",
                    f"Round {site.left} by the oracle's mode, as the working shows.",
                    _rounding(number, mode),
                )


def _anywhere(oracle: type[ExactOracle]) -> Iterator[_Found]:
    if any(site.kind == "round" for site in oracle.source.sites):
        yield (
            "rounded twice",
            "figures are rounded to two decimals, and then to a whole number",
            "Round once, from the exact value.",
            RoundedTwice,
        )
        yield (
            "negatives not mirrored",
            "a negative figure is rounded along the number line, not by its size",
            "Round the magnitude, then put the sign back.",
            NotMirrored,
        )
    yield "in doubles", "the arithmetic is done in floating point", USE_INTEGERS, InDoubles
    yield "in 28 digits", "quotients keep 28 digits, as many decimals do", USE_INTEGERS, InDecimals
    for bits in (32, 64):
        text = f"sums and products overflow {bits} bits"
        yield f"in {bits} bits", text, USE_WIDE_INTEGERS, _narrow(bits)


def _testing(number: int, test: Callable[[Any, Any], Any]) -> type[ExactOracle]:
    """Return a variant in which one comparison, or one cap's choice of its right side, differs."""

    class OtherTest(ExactOracle):
        def __init__(self, rules: Any) -> None:
            super().__init__(rules)
            self.tests[number] = test

    return OtherTest


def _shifted(number: int, start: int, stop: int) -> type[ExactOracle]:
    class Shifted(ExactOracle):
        def contains(self, site: int, item: Any, items: Any) -> bool:
            if site == number and (old := getattr(items, "members", None)):
                ends = old.start + start * old.step, old.stop + stop * old.step
                items = self.searchable(range(*ends, old.step))
            return super().contains(site, item, items)

    return Shifted


def _as_typed(number: int) -> type[ExactOracle]:
    class AsTyped(ExactOracle):
        def respelt(self, site: int, text: Any) -> Any:
            return text if site == number else super().respelt(site, text)

    return AsTyped


def _rounding(number: int, wrong: str) -> type[ExactOracle]:
    class OtherMode(ExactOracle):
        def round(self, site: int, value: Any, mode: str, label: str = "", places: int = 0) -> Any:
            return super().round(site, value, wrong if site == number else mode, label, places)

    return OtherMode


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


class Guarded(ExactOracle):
    """The base of each fault. It gives up for good if a changed step makes a loop endless."""

    most_rounds = 20_000
    is_endless = False

    def count_round(self) -> None:
        self.is_endless = self.is_endless or self._endless_rounds == self.most_rounds
        self._endless_rounds = self.most_rounds if self.is_endless else self._endless_rounds
        super().count_round()

    def round(self, site: int, value: Any, mode: str, label: str = "", places: int = 0) -> Any:
        # A changed step may make a figure negative, which is no mistake of the rule's.
        mode = TWO_MEANINGS[mode][0] if mode in TWO_MEANINGS else mode
        return super().round(site, value, mode, label, places)


class RoundedTwice(ExactOracle):
    def round(self, site: int, value: Any, mode: str, label: str = "", places: int = 0) -> Any:
        finer = rounded(value, "half-up", places=places + 2)
        return super().round(site, finer, mode, label, places)


class NotMirrored(ExactOracle):
    def round(self, site: int, value: Any, mode: str, label: str = "", places: int = 0) -> Any:
        mode = _BELOW_ZERO_UNMIRRORED.get(mode, mode) if value < 0 else mode
        return super().round(site, value, mode, label, places)


def _approximate(nearest: Callable[[int, int], Any]) -> type[ExactOracle]:
    def held(value: Any) -> Any:
        if type(value) is Fraction or type(value) is Decimal and value.is_finite():
            value = Exact(value)
        if Exact not in type(value).__mro__ or value.is_integer():
            return value
        return type(value)(*nearest(value.top, value.bottom).as_integer_ratio())

    class Approximate(ExactOracle):
        sees_every_operator = True

        def calculate(self, operation: str, left: Any, right: Any) -> Any:
            return held(super().calculate(operation, held(left), held(right)))

    return Approximate


InDoubles = _approximate(operator.truediv)
InDecimals = _approximate(DECIMAL_28.divide)
