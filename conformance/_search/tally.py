"""What a search has seen. Its size does not grow with the number of cases."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial
from itertools import chain
from typing import Any, Literal

import msgspec

from lastcent.reports._internal import Exposure, Range, clipped, encode
from lastcent.strategies._internal import Solved

from .judge import Mismatch, Response, Symptom

_MOST_VALUES = 12
_ALL_NUMBERS = re.compile(r"(?:[-+]?[0-9]{1,99}(?:\.[0-9]{1,99})?\n)*")
_ALL_DATES = re.compile(r"(?:[0-9]{4}-[0-9]{2}-[0-9]{2}(?:T[-+:.0-9Z]+)?\n)*")
_MOST_SYMPTOMS = 12
_MOST_SAMPLES = 40
_MOST_REASONS = 5
_SUMMED = ("sources", "situations", "allowed", "stalls", "measured", "retried", "unexplained")

Evidence = tuple[Solved, Mismatch | None]
"""A case that was sent, and what was wrong with the reply, if anything."""
Stall = Literal["chance", "unexplained"]
"""Why a call got no reply and then got one. Only making the same calls again can tell."""


class Ranges(dict[tuple[str, type], set[Any]]):
    """The extremes of the values that were tried, for each input field and type."""

    def add(self, column: list[Any], names: Collection[str], place: str = "") -> None:
        """Note the values that one place has in many cases. `names` are the records' fields."""
        types: set[Any] = set(map(type, column))
        for kind in types:
            values: Any = [one for one in column if type(one) is kind] if types - {kind} else column
            if kind is dict:
                for key, inner in _columns(values, names).items():
                    self.add(inner, names, f"{place}.{key}".lstrip("."))
            elif kind in (list, tuple):
                self._keep(place, list, set(map(len, values)))
                self.add(list(chain.from_iterable(values)), names, f"{place}[]")
            else:
                self._keep(place, kind, {min(values), max(values)} if kind is int else set(values))

    def absorb(self, other: "Ranges") -> None:
        for (place, kind), values in other.items():
            self._keep(place, kind, set(values))

    def by_field(self) -> dict[str, Range]:
        ranges: dict[str, Range] = {}
        for (place, kind), values in self.items():
            tried = ranges.setdefault(place, Range(values=[]))
            if kind in (int, list) or (kind is str and len(values) > _MOST_VALUES):
                order = _order(values) if kind is str else int
                ordered = sorted(sorted(values), key=order)
                ends = ordered[0], ordered[-1]
                tried.least, tried.most = map(len, ends) if order is len else ends
                tried.unit = "entries" if kind is list else "characters" if order is len else ""
            else:
                tried.values += sorted(values, key=str)
        return ranges

    def _keep(self, place: str, kind: type, values: set[Any]) -> None:
        values |= self.get((place, kind), set())
        if len(values) > 20 * _MOST_VALUES:
            ordered = sorted(values, key=_order(values) if kind is str else None)
            # More than the most are kept, so that the rest are never taken for the only choices.
            values = {*ordered[:_MOST_VALUES], *ordered[-_MOST_VALUES:]}
        self[place, kind] = values


def field_names(input_type: Any) -> frozenset[str]:
    """Return the names of the fields of every record in an input. Any other key is a map's."""
    records = msgspec.json.schema_components([input_type])[1].values()
    return frozenset(name for record in records for name in record.get("properties", ()))


def _columns(rows: list[dict[str, Any]], names: Collection[str]) -> Mapping[str, list[Any]]:
    keys = dict.fromkeys(chain.from_iterable(rows))
    if all(key in names for key in keys):
        return {key: [row[key] for row in rows if key in row] for key in keys}
    return {"*": [value for row in rows for value in row.values()]}


def _order(texts: set[str]) -> Any:
    """Return the key that orders these texts: as numbers, as dates, or else by length."""
    lines = "\n".join(texts) + "\n"
    return Decimal if _ALL_NUMBERS.fullmatch(lines) else str if _ALL_DATES.fullmatch(lines) else len


@dataclass
class Bucket:
    """The mismatches that share a symptom."""

    first: Mismatch
    found_by: str
    smallest: Mismatch
    smallest_bytes: int
    count: int
    samples: tuple[Mismatch, ...]

    @property
    def fails_the_run(self) -> bool:
        return self.first.comparison in (None, "regression")


@dataclass
class Findings:
    """What one search has seen, or one job since it last handed its findings over."""

    sources: Counter[str] = field(default_factory=Counter)
    situations: Counter[str] = field(default_factory=Counter)
    allowed: Counter[str] = field(default_factory=Counter)
    by_symptom: dict[Symptom, Bucket] = field(default_factory=dict)
    stalls: Counter[Stall] = field(default_factory=Counter)
    measured: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    allowed_errors: int = 0
    calls_of_jobs: int = 0
    retried: Counter[str] = field(default_factory=Counter)
    unexplained: Counter[int] = field(default_factory=Counter)
    """By status, the retried errors that neither a gateway nor an allowance accounts for."""
    ranges: Ranges = field(default_factory=Ranges)
    statements: set[Any] = field(default_factory=set)
    """The target's statements, each with whether it ran."""
    shown: dict[Response, set[object]] = field(default_factory=partial(defaultdict, set))
    """The mutants exposed, and the situations met with no answer, by what became of the case."""
    evidence: list[Evidence] = field(default_factory=list)
    """The first few hundred cases."""
    left_out: Counter[str] = field(default_factory=Counter)
    outside_limits: list[str] = field(default_factory=list)
    """The first few recorded cases that were not sent."""
    disputes: list[str] = field(default_factory=list)
    disputed: int = 0
    """The recorded cases whose `expected` is not the oracle's. `disputes` names the first few."""
    other_rules: int = 0
    damaged: list[str] = field(default_factory=list)
    """A sentence for each saved case that could not be read."""
    fresh_processes: list[dict[str, str]] = field(default_factory=list)
    needs: dict[str, str] = field(default_factory=dict)
    """The variables without which the case that failed in a fresh process passes."""
    error: str = ""
    """Why the search could not go on, if it could not."""

    @property
    def cases(self) -> int:
        return self.sources.total()

    @property
    def buckets(self) -> list[Bucket]:
        return list(self.by_symptom.values())

    @property
    def failed(self) -> bool:
        return any(bucket.fails_the_run for bucket in self.by_symptom.values())

    def note(self, seen: Mismatch, found_by: str, count: int = 1) -> None:
        if seen.response == "skipped":
            self._skip(clipped(seen.message, 200), count)
        elif seen.allowed:
            self.allowed_errors += count * (seen.response == "allowed-error")
            self.allowed.update(dict.fromkeys(seen.allowed, count))
        else:
            self._add(Bucket(seen, found_by, seen, len(encode(seen.solved.case)), count, (seen,)))

    def absorb(self, other: "Findings") -> None:
        for name in (*_SUMMED, "allowed_errors", "calls_of_jobs"):
            setattr(self, name, getattr(self, name) + getattr(other, name))
        self.ranges.absorb(other.ranges)
        self.statements |= other.statements
        for reason, count in other.skipped.items():
            self._skip(reason, count)
        for bucket in other.buckets:
            self._add(bucket)

    def _skip(self, reason: str, count: int) -> None:
        known = reason in self.skipped or len(self.skipped) < _MOST_REASONS
        self.skipped[reason if known else "other reasons"] += count

    def _add(self, bucket: Bucket) -> None:
        symptom = bucket.first.symptom
        if known := self.by_symptom.get(symptom):
            known.count += bucket.count
            known.samples = (*known.samples, *bucket.samples)[:_MOST_SAMPLES]
            if bucket.smallest_bytes < known.smallest_bytes:
                known.smallest, known.smallest_bytes = bucket.smallest, bucket.smallest_bytes
        elif sum(other[0] == symptom[0] for other in self.by_symptom) < _MOST_SYMPTOMS:
            self.by_symptom[symptom] = bucket


@dataclass(frozen=True)
class GoalsMet:
    situations: Mapping[str, int] = field(default_factory=dict)
    """How many answered cases met each situation that is within reach."""
    out_of_reach: tuple[str, ...] = ()
    faults: Exposure | None = None
    rule_values: Exposure | None = None
    hidden: tuple[str, ...] = ()
    """What was shown only by cases on which the target raised an allowed error."""
    shortfall: str = ""
    """Why these cases earn no pass, where the unmet goals do not say."""
    doubt: str = ""
    """Why no number of such cases could earn one."""
    notes: tuple[str, ...] = ()
    changed_not_run: dict[str, list[int]] = field(default_factory=dict)
