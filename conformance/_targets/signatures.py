"""Chooses a kind for each parameter of a Python function, from its annotation."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

from msgspec import Struct

from lastcent.oracles._internal import kinds

from .._errors import CannotRun

_LONGEST = 100_000
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# The highest value for a name that ends or starts with one of these. Any other is an amount.
# A count may well be the length of a loop, so a size that suits an amount would never end.
_HIGHEST = {
    **dict.fromkeys(("places", "decimals", "precision", "digits", "scale", "exponent"), 6),
    **dict.fromkeys(("years", "age", "percent", "percentage", "pct"), 100),
    **dict.fromkeys(("months", "weeks", "periods", "term", "nper", "hours", "nights"), 360),
    **dict.fromkeys(("installments", "instalments", "payments", "parts", "ways"), 360),
    **dict.fromkeys(("n", "num", "number"), 360),
    **dict.fromkeys(("quantity", "qty", "count", "units", "seats", "items", "days"), 1000),
    **dict.fromkeys(("bps", "bp"), 10_000),
}
_CALENDAR = {"year": (1990, 2110), "month": (1, 12), "day": (1, 31)}
_AMOUNTS = {"amount", "cents", "price", "total", "fee", "cost", "value", "balance"}
_RATIOS = {"rate", "ratio", "apr", "share", "fraction"}
_CURRENCIES = ("USD", "EUR", "GBP", "JPY", "KWD")
_ZONES = ["UTC", "America/New_York", "Europe/London"]
_FIRST_DAY, _LAST_DAY = "1999-01-01", "2101-12-31"


class Annotation(Struct):
    """A type, as the worker describes it. A function is a record of its parameters."""

    tag: str
    name: str
    """How it is written, or "" where there is no annotation."""
    parts: dict[str, "Annotation"] = {}
    optional: list[str] = []
    """The parts that have a default."""
    values: list[Any] = []
    bounds: dict[str, str] = {}


class Chosen(NamedTuple):
    """A kind, and the Python that makes it."""

    kind: Any
    source: str


@dataclass(frozen=True)
class Signature:
    """The kinds that were chosen for one function's parameters."""

    name: str
    chosen: dict[str, Chosen]
    """A stand-in for each parameter in `lacking`. One that can keep its default is left out."""
    lacking: dict[str, str]
    """Why no kind follows from a parameter's annotation."""
    optional: tuple[str, ...]

    def input_kinds(self, limits: Mapping[str, Any]) -> dict[str, Any]:
        """Return the kind of each parameter, where null stands for its default if it has one.

        The ranges are only the kit's choice, so they are widened to take in the user's limits.
        Raises CannotRun, with the `@inputs` to paste, unless every kind is known.
        """
        if self.lacking or not self.chosen:
            reasons = "; ".join(f"{name} {why}" for name, why in self.lacking.items())
            raise CannotRun(
                f"The kit cannot make the inputs of {self.name}: {reasons or 'it takes none'}. "
                "Annotate its parameters, or save this as inputs.py, set the kinds, and add "
                f"--oracle inputs.py.\n\n{self.skeleton('inputs')}    pass\n"
            )
        usual = {
            name: kinds.Maybe(chosen.kind) if name in self.optional else chosen.kind
            for name, chosen in self.chosen.items()
        }
        return dict(_widened(kinds.Fields(usual), limits).inner())

    def skeleton(self, decorator: str) -> str:
        """Return the source of a decorated function with these parameters, up to its body."""
        lines = [
            f"    {name}={chosen.source}," + "  # Choose its kind." * (name in self.lacking)
            for name, chosen in self.chosen.items()
        ]
        used = {name for name in kinds.__all__ if any(f"{name}(" in line for line in lines)}
        imports = ", ".join([*sorted(used), decorator])
        header = f"def {self.name}({', '.join(self.chosen)}):"
        start = f"from lastcent.oracles import {imports}\n\n\n@{decorator}("
        return "\n".join([start, *lines, ")", header, ""])


class _Unknown(Exception):
    """No kind follows from an annotation."""


def signature_of(name: str, parameters: Annotation) -> Signature:
    chosen, lacking = {}, {}
    for key, annotation in parameters.parts.items():
        try:
            chosen[key] = _chosen(annotation, key)
        except (_Unknown, ValueError) as error:
            if key not in parameters.optional:
                has = f"holds {error}, a type that the kit cannot make"
                lacking[key] = has if annotation.name else "has no annotation"
                chosen[key] = _number("int", key, {})
    return Signature(name, chosen, lacking, tuple(parameters.optional))


def _widened(fields: kinds.Fields, limits: Mapping[str, Any]) -> kinds.Fields:
    """Return a copy whose bounds take in the limits. One that is not valid is refused later."""
    wide = deepcopy(fields)
    names = (limit.name for limit in kinds.limits_of(fields))
    for _, kind in kinds.walk(wide):
        given = [limits.get(next(names)) for _ in kind.limits("")]
        with suppress(ValueError, TypeError):
            if isinstance(kind, kinds.Number):
                low, high, places, *_ = *given, None
                if kind.is_text and places is not None and kind.places < int(places) <= 30:
                    scale = 10 ** (int(places) - kind.places)
                    kind.low, kind.high, kind.places = (
                        kind.low * scale,
                        kind.high * scale,
                        int(places),
                    )
                kind.low = kind.low if low is None else min(kind.low, kind.units(low))
                kind.high = kind.high if high is None else max(kind.high, kind.last_units(high))
            elif isinstance(kind, kinds.ListOf | kinds.MapOf):
                kind.high = max(kind.high, min(int(given[1] or 0), _LONGEST))
    return wide


def _chosen(annotation: Annotation, name: str) -> Chosen:
    parts, bounds = annotation.parts, annotation.bounds
    match annotation.tag:
        case "int" | "float" | "Decimal" | "Fraction":
            return _number(annotation.tag, name, bounds)
        case "str" if "currency" in _words(name):
            return _made(kinds.Choice, *_CURRENCIES)
        case "str":
            return _made(kinds.Name)
        case "bool":
            return _made(kinds.Choice, False, True)
        case "choice":
            return _made(kinds.Choice, *annotation.values)
        case "date":
            return _made(kinds.Day, _FIRST_DAY, _LAST_DAY)
        case "datetime":
            return _made(kinds.Instant, _FIRST_DAY, _LAST_DAY, zones=_ZONES)
        case "list":
            return _made(kinds.ListOf, _chosen(parts["item"], name), *_lengths(bounds))
        case "dict":
            key, item = _chosen(parts["key"], "key"), _chosen(parts["item"], name)
            return _made(kinds.MapOf, key, item, *_lengths(bounds))
        case "tuple":
            items = [_chosen(part, name) for part in parts.values()]
            source = ", ".join(item.source for item in items) + "," * (len(items) == 1)
            return Chosen(kinds.Fields(tuple(item.kind for item in items)), f"({source})")
        case "record" if fields := dict(_fields(annotation)):
            source = ", ".join(f"{_literal(key)}: {each.source}" for key, each in fields.items())
            return Chosen(
                kinds.Fields({k: each.kind for k, each in fields.items()}), f"{{{source}}}"
            )
        case "union":
            members = [_chosen(part, name) for part in parts.values() if part.tag != "none"]
            union = _made(kinds.OneOf, *members) if members[1:] else members[0]
            return _made(kinds.Maybe, union) if len(members) < len(parts) else union
    raise _Unknown(annotation.name or "a field with no annotation")


def _fields(record: Annotation) -> Iterator[tuple[str, Chosen]]:
    for key, part in record.parts.items():
        try:
            yield key, _chosen(part, key)
        except _Unknown:
            if key not in record.optional:
                raise


def _number(tag: str, name: str, bounds: dict[str, str]) -> Chosen:
    """Choose a range by the parameter's name, within the bounds that its annotation gives."""
    words, is_whole = _words(name), tag == "int"
    last = words[-1]
    low, high, places = 0, 10**9 if is_whole else 10**7, 0 if is_whole else 2
    is_amount = False
    if last in _AMOUNTS:
        is_amount = is_whole
    elif last in _CALENDAR and is_whole:
        low, high = _CALENDAR[last]
    elif counts := [word for word in (last, words[0]) if word in _HIGHEST]:
        high = _HIGHEST[counts[0]]
    elif {last, last.removesuffix("s")} & _RATIOS and not is_whole:
        is_exchange = {"fx", "exchange"} & set(words)
        high, places = 1000 if is_exchange else 1, 4
    else:
        is_amount = is_whole
    places = int(bounds.get("decimal_places", places))
    step = Decimal(1).scaleb(-places)
    least = Decimal(bounds["gt"]) + step if "gt" in bounds else Decimal(bounds.get("ge", low))
    most = Decimal(bounds["lt"]) - step if "lt" in bounds else Decimal(bounds.get("le", high))
    ends = [int(end) if end == int(end) else str(end) for end in (least, most)]
    if is_amount:
        return _made(kinds.Money, *ends)
    return _made(kinds.Number, *ends, **({"places": places} if places else {}))


def _lengths(bounds: dict[str, str]) -> tuple[int, int]:
    fewest = int(bounds.get("min_length", 0))
    return fewest, int(bounds.get("max_length", fewest + 12))


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)] or [""]


def _made(kind: Any, *arguments: Any, **keywords: Any) -> Chosen:
    values = [each.kind if isinstance(each, Chosen) else each for each in arguments]
    sources = [each.source if isinstance(each, Chosen) else _literal(each) for each in arguments]
    sources += [f"{key}={_literal(value)}" for key, value in keywords.items()]
    return Chosen(kind(*values, **keywords), f"{kind.__name__}({', '.join(sources)})")


def _literal(value: Any) -> str:
    """Return Python source for a value, with the quotes that formatters use."""
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    if type(value) is int and abs(value) > 9999:
        return f"{value:_}"
    text = ascii(value)
    return f'"{text[1:-1]}"' if text[0] == "'" and '"' not in text else text
