"""Chooses a kind for each parameter of a Python function, from its annotation."""

import re
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal
from typing import Any

from lastcent import oracles
from lastcent.oracles._internal import kinds

from .._errors import CannotRun
from .literals import words_in

_LONGEST = 100_000
# The highest value for a name that ends or starts with one of these words. Any other is an amount.
# A count may well be the length of a loop, so a size that suits an amount would never end.
_COUNTS = {
    "places decimals precision digits scale exponent": 6,
    "years age percent percentage pct": 100,
    "months weeks periods term nper hours nights installments instalments payments": 360,
    "parts ways n num number": 360,
    "quantity qty count units seats items days": 1000,
    "bps bp": 10_000,
}
_CALENDAR = {"year": (1990, 2110), "month": (1, 12), "day": (1, 31)}
_AMOUNTS = {"amount", "cents", "price", "total", "fee", "cost", "value", "balance"}
_RATIOS = {"rate", "ratio", "apr", "share", "fraction"}
_YEARS = '"1999-01-01", "2101-12-31"'


class Signature:
    """The kinds that suit a function's parameters, which the worker's `Wanted` describes."""

    def __init__(self, name: str, parameters: dict[str, Any]) -> None:
        self.name, self._kinds = name, dict[str, Any]()
        self.chosen: dict[str, str] = {}
        """The source of each kind, or of a stand-in. A parameter with a default may have none."""
        self.lacking: dict[str, str] = {}
        """Why no kind follows from a parameter's annotation."""
        for key, annotation in parameters["parts"].items():
            # These words say what it holds: `price_per_day` is a price, and no day.
            words = re.split(r" (?:per|of)\b", words_in(key))[0].split(" ")
            try:
                # Only `_literal` puts a user's text in this source.
                kind = eval(source := _chosen(annotation, words), {**vars(kinds)})
                self.chosen[key] = source
                # Null stands for a parameter's default.
                self._kinds[key] = kinds.Maybe(kind) if key in parameters["optional"] else kind
            except ValueError as error:
                if key not in parameters["optional"]:
                    has = f"is annotated {annotation['name']}, and {error}"
                    self.lacking[key] = has if annotation["name"] else "has no annotation"
                    self.chosen[key] = _number("int", words, {})

    def input_kinds(self, limits: Mapping[str, Any]) -> dict[str, Any]:
        """Return the kind of each parameter, or raise CannotRun with the `@inputs` to paste."""
        if self.lacking or not self.chosen:
            reasons = "; ".join(f"{name} {why}" for name, why in self.lacking.items())
            raise CannotRun(
                f"The kit cannot make the inputs of {self.name}: {reasons or 'it takes none'}. "
                "Annotate its parameters, or save this as inputs.py, set the kinds, and add "
                f"--oracle inputs.py.\n\n{self.skeleton('inputs')}    pass\n"
            )
        return dict(_widened(kinds.Fields(self._kinds), limits).kinds)

    def skeleton(self, decorator: str) -> str:
        """Return the source of a decorated function with these parameters, up to its body."""
        lines = [
            f"    {name}={source}," + "  # Choose its kind." * (name in self.lacking)
            for name, source in self.chosen.items()
        ]
        used = {name for name in oracles.__all__ if any(f"{name}(" in line for line in lines)}
        imports = ", ".join([*sorted(used), decorator])
        header = f"def {self.name}({', '.join(self.chosen)}):"
        start = f"from lastcent.oracles import {imports}\n\n\n@{decorator}("
        return "\n".join([start, *lines, ")", header, ""])


def _widened(fields: kinds.Fields, limits: Mapping[str, Any]) -> kinds.Fields:
    """Widen the kit's own choice of bounds to take in the limits. A bad one is refused later."""
    values = iter([limits.get(limit.name) for limit in kinds.limits_of(fields)])
    for _, kind in kinds.walk(fields):
        low, high, places, *_ = *(next(values) for _ in kind.limits("")), None, None, None
        with suppress(ValueError, TypeError):
            if isinstance(kind, kinds.ListOf | kinds.MapOf):
                kind.high = max(kind.high, min(int(high or 0), _LONGEST))
            elif isinstance(kind, kinds.Number):
                if kind.is_text and 0 < (more := int(places or 0) - kind.places) <= 20:
                    kind.low, kind.high = kind.low * 10**more, kind.high * 10**more
                    kind.places += more
                kind.low = kind.low if low is None else min(kind.low, kind.units(low))
                kind.high = kind.high if high is None else max(kind.high, kind.last_units(high))
    return fields


def _chosen(annotation: dict[str, Any], words: list[str]) -> str:
    """Return the source of a kind for a type. Raises ValueError if there is none."""
    parts, bounds = annotation.get("parts", {}), annotation.get("bounds", {})
    match annotation["tag"]:
        case "str" if words[-1] not in _AMOUNTS | _RATIOS:
            return 'Choice("USD", "EUR", "GBP", "JPY", "KWD")' if "currency" in words else "Name()"
        case "int" | "float" | "Decimal" | "Fraction" | "str" as tag:
            return _number(tag, words, bounds)
        case "bool":
            return "Choice(False, True)"
        case "date":
            return f"Day({_YEARS})"
        case "datetime":
            return f'Instant({_YEARS}, zones=["UTC", "America/New_York", "Europe/London"])'
        case "choice" if annotation["values"]:
            return f"Choice({', '.join(map(_literal, annotation['values']))})"
        case "list" | "dict":
            inner = [
                _chosen(part, words if key == "item" else [key]) for key, part in parts.items()
            ]
            fewest = int(bounds.get("min_length", 0))
            most = int(bounds.get("max_length", fewest + 12))
            return f"{'MapOf' if inner[1:] else 'ListOf'}({', '.join(inner)}, {fewest}, {most})"
        case "tuple":
            items = [_chosen(part, words) for part in parts.values()]
            return f"({', '.join(items)}{',' * (len(items) == 1)})"
        case "record":
            fields = Signature("", annotation)
            for key, why in fields.lacking.items():
                raise ValueError(f"its field {key} {why}")
            pairs = (f"{_literal(key)}: {source}" for key, source in fields.chosen.items())
            return f"{{{', '.join(pairs)}}}"
        case "union":
            members = [_chosen(part, words) for part in parts.values() if part["tag"] != "none"]
            union = f"OneOf({', '.join(members)})" if members[1:] else members[0]
            return f"Maybe({union})" if len(members) < len(parts) else union
    raise ValueError(f"the kit cannot make {annotation['name']}")


def _number(tag: str, words: list[str], bounds: dict[str, str]) -> str:
    """Choose a range by the parameter's name, within the bounds that its annotation gives."""
    is_whole = tag == "int"
    low, high, places = (0, 10**9, 0) if is_whole else (0, 10**7, 2)
    counts = [_COUNTS[row] for at in (-1, 0) for row in _COUNTS if words[at] in row.split()]
    if is_whole and words[-1] in _CALENDAR and not counts:
        low, high = _CALENDAR[words[-1]]
    elif not is_whole and words[-1].removesuffix("s") in _RATIOS:
        high, places = 1000 if {"fx", "exchange"} & set(words) else 1, 4
    elif counts and words[-1] not in _AMOUNTS:
        high = counts[0]
    kind, places = "Money" if high == 10**9 else "Number", int(bounds.get("decimal_places", places))
    step = Decimal(1).scaleb(-places)
    least = Decimal(bounds["gt"]) + step if "gt" in bounds else Decimal(bounds.get("ge", low))
    most = Decimal(bounds["lt"]) - step if "lt" in bounds else Decimal(bounds.get("le", high))
    if least > most:  # The end that was only guessed gives way to the one that is declared.
        most = most if bounds.keys() & {"lt", "le"} else least + high - low
        least = least if bounds.keys() & {"gt", "ge"} else most - high + low
    ends = (_literal(int(end) if end == int(end) else str(end)) for end in (least, most))
    return f"{kind}({', '.join(ends)}{f', places={places}' * bool(places)})"


def _literal(value: Any) -> str:
    """Return Python source for a value, with the quotes that formatters use."""
    if type(value) is int and abs(value) > 9999:
        return f"{value:_}"
    text = ascii(value)
    return f'"{text[1:-1]}"' if text[0] == "'" and '"' not in text else text
