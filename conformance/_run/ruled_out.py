"""Parts of an own rule's declared inputs that its `require` keeps from being tried."""

from collections.abc import Iterator, Sequence
from typing import Any

from lastcent.oracles._internal import Case, Choice, Fields, Kind, ListOf, Number
from lastcent.reports._internal import as_json
from lastcent.strategies._internal import FunctionCases

from .._targets.target import Caveat

_ENOUGH_VALUES = 200
_MOST_CHOICES = 40
_ADVICE = "If the oracle's `require` is meant to rule the rest out, narrow the kind to match."


def ruled_out(sent: Sequence[Case], generator: FunctionCases) -> Iterator[Caveat]:
    for rows in generator.lists:
        longest = max(len(rows.of(case)) for case in sent)
        if rows.stays_short and longest < rows.probed:
            name = ".".join(map(str, rows.path))
            yield Caveat(
                f"only short lists of {name} tried",
                f"The kit found no list of {rows.probed} {name} that meets the oracle's `require`, "
                f"and none of the first {len(sent)} cases has more than {longest}. Lower the "
                "bound, or replay long cases of your own.",
            )
    cases = [*sent, *(case for case, _ in generator.survey)]
    for name, kind, values in _columns(generator.kind, cases, ""):
        if len(values) >= _ENOUGH_VALUES and (gap := _gap(kind, values)):
            text = f"In {len(cases):,} cases that the oracle accepts, {name} was {gap}. {_ADVICE}"
            yield Caveat(f"{name} was {gap}", text)


def _columns(kind: Kind, values: list[Any], name: str) -> Iterator[tuple[str, Kind, list[Any]]]:
    if isinstance(kind, Fields):
        for key, field in kind.kinds.items():
            yield from _columns(field, [row[key] for row in values], f"{name}.{key}".lstrip("."))
    elif isinstance(kind, ListOf):
        yield from _columns(kind.item, [row for rows in values for row in rows], name)
    else:
        yield name, kind, values


def _gap(kind: Kind, values: list[Any]) -> str:
    if isinstance(kind, Choice) and len(kind.values) <= _MOST_CHOICES:
        lacking = [as_json(value) for value in kind.values if value not in values]
        return f"never {' or '.join(lacking)}" if lacking else ""
    if not isinstance(kind, Number):
        return ""
    units = list(map(kind.units, set(values)))
    low, high = min(units), max(units)
    # The solver finds a condition's far end only roughly, so only a wide gap is told.
    if 4 * (high - low + 1) < kind.high - kind.low or kind.low < 0 <= low or high <= 0 < kind.high:
        return f"only {kind.write(low)} to {kind.write(high)}"
    return ""
