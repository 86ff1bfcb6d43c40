"""What rewritten code reports to: the points that a call reaches, and its gaps to their edges.

A point is a statement, a branch, one outcome of a comparison, or one key of a table. A gap is the
signed distance between the two sides of a comparison. Probes read only values of well-known types,
so they run none of the user's code and leave `decimal`'s context alone.
"""

from __future__ import annotations

import gc
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import suppress
from enum import Enum
from itertools import islice
from types import FunctionType, MappingProxyType, ModuleType
from typing import Any

from .origin import members_of

RAN = "__lastcent_ran__"
PROBES = "__lastcent_probes__"

_KEYED = (dict, MappingProxyType, set, frozenset)
_DEEPEST_TABLE, _MOST_OBJECTS = 7, 50_000
_MOST_VISITS, _MOST_LOOK_UPS = 2000, 20
_MOST_KEYS, _MOST_PASSING_KEYS = 1000, 24
_MOST_TEXTS = 3
_PARTS = 10**6
"""A fraction that is rounded away is a remainder, of a unit in this many parts."""
_RATIONAL = {("decimal", "Decimal"), ("fractions", "Fraction"), ("builtins", "float")}
_NUMBERS = {*_RATIONAL, ("builtins", "int")}


class Probes:
    def __init__(self) -> None:
        self.points: list[tuple[Any, ...]] = []
        """Each one's file, line, kind, function, and place on the line."""
        self.ran: dict[int, Any] = {}
        self.reached = self.ran.__setitem__
        self.tables: dict[int, tuple[int, int, list[Any], Any]] = {}
        """By identity, those that the code holds between calls: number, length, keys and table."""
        self._numbers: dict[tuple[Any, ...], int] = {}
        self._keys: dict[int, dict[Any, int]] = defaultdict(dict)
        self._texts: dict[int, set[Any]] = defaultdict(set)
        self._begin()

    def _begin(self) -> None:
        self._held: dict[int, Any] = {}
        self._visits: dict[int, int] = {}
        self._gaps: dict[int, float] = {}
        self._moduli: dict[int, int] = {}
        self._remainder = 0, 0

    def point(self, *place: Any) -> int:
        if place not in self._numbers:
            self._numbers[place] = len(self.points)
            self.points.append(place)
        return self._numbers[place]

    def trace(self) -> list[Any]:
        """Return what was noted since the last trace."""
        trace = [list(self.ran), sum(self._visits.values()), self._gaps, self._moduli]
        self.ran.clear()
        self._begin()
        return trace

    def find_tables(
        self, functions: Collection[FunctionType], is_watched: Callable[[str], bool]
    ) -> None:
        """Find the tables that these functions hold between calls."""
        names = {function.__globals__.get("__name__") for function in functions}
        level: list[Any] = [part for it in functions for part in (it.__globals__, it.__defaults__)]
        seen: set[int] = set()
        for _ in range(_DEEPEST_TABLE):
            fresh = {id(value): value for value in level[:_MOST_OBJECTS] if id(value) not in seen}
            seen.update(fresh)
            level = []
            for identity, value in fresh.items():
                kind = type(value)
                if base := _base_of(value):
                    self.tables[identity] = len(self.tables), base.__len__(value), [], value
                if kind is ModuleType and is_watched(members_of(value).get("__file__") or ""):
                    level.append(members_of(value))
                elif base or (value if kind is type else kind).__dict__.get("__module__") in names:
                    level += gc.get_referents(value)

    def held(self, site: int, left: Any) -> Any:
        """Keep the left side of an operation, for the probe on its right side."""
        visits = self._visits[site] = self._visits.get(site, 0) + 1
        if visits <= _MOST_VISITS:
            self._held[site] = left
        return left

    def compared(self, site: int, right: Any) -> Any:
        left = self._held.pop(site, None)
        if type(left) is int and type(right) is int:
            if left == self._remainder[0] and self._remainder[1]:
                self._moduli[site] = self._remainder[1]
            self._note(site, left - right)
        elif type(left) is str and type(right) in (str, tuple):
            self.ran[site + (type(right) is not str or left != right)] = 1
            self._note_words(site, _parts(left), [_parts(right)])
        elif left is not None:
            with suppress(ArithmeticError, TypeError, ValueError):
                self._note(site, _gap(left, right))
        self._remainder = 0, 0
        return right

    def divided(self, site: int, divisor: Any) -> Any:
        left = self._held.get(site)
        if type(divisor) is int and type(left) is not int and 0 < divisor < 2**62:
            self._note_fraction(site, float(divisor), 0)
        elif type(left) is int and type(divisor) is int and 0 < divisor < 2**62:
            rest = left % divisor
            self._remainder, self._moduli[site] = (rest, divisor), divisor
            # Below the first multiple, that one is the edge: a batch has to fill.
            self._note(site, rest - divisor if 2 * rest > divisor or left == rest else rest)
        return divisor

    def rounded(self, site: int, unit: Any) -> Any:
        self._note_fraction(site, unit, 0.5)
        return unit

    def cut(self, site: int, edge: float, number: Any) -> Any:
        self.held(site, number)
        self._note_fraction(site, 0, edge)
        return number

    def sliced(self, site: int, end: Any) -> Any:
        rows = self._held.pop(site, None)
        if type(rows) in (list, tuple, str) and type(end) is int:
            self._note(site, len(rows) - abs(end))
        return end

    def bisected(self, site: int, value: Any) -> Any:
        edges = self._held.pop(site, None)
        with suppress(ArithmeticError, TypeError, ValueError):
            if type(edges) in (list, tuple) and len(edges) <= 200:
                gaps = [_gap(value, edge) for edge in edges]
                self._note(site, min(gaps, key=abs))
                self._note_key(site, (sum(gap > 0 for gap in gaps),))
        return value

    def indexed(self, site: int, key: Any) -> Any:
        table = self._held.pop(site, None)
        self._look_up(site, table, key, issubclass(type(table), _KEYED))
        return key

    def sought(self, site: int, table: Any) -> Any:
        key = self._held.pop(site, None)
        if type(table) is range and type(key) is int:
            self._note(site, min(key - table.start, key - table.stop, key=abs))
        else:
            self._look_up(site, table, key, is_keyed=True)
        return table

    def _look_up(self, site: int, table: Any, key: Any, is_keyed: bool) -> None:
        """Note the key as a point, and what else it could have been."""
        base = _base_of(table)
        if not base or self._visits.get(site, 0) > _MOST_LOOK_UPS or not (parts := _parts(key)):
            return
        number, length, keys, _ = self.tables.get(id(table), (None, base.__len__(table), [], None))
        # A table that has grown is a cache, whose keys are only the cases so far.
        if length != base.__len__(table) or (number is None and not is_keyed):
            return
        if is_keyed and not keys:
            # Listed in one go, since another thread may be adding to it.
            listed = list(islice(base.__iter__(table), 20 if number is None else _MOST_KEYS))
            keys += map(_parts, listed)
        is_miss = is_keyed and len(keys) == length and parts not in keys
        if number is not None or type(key) is not int or is_miss:
            self._note_key(site, (number,) if is_miss else (number, *parts))
        for other in keys[:100] if is_miss else ():
            unequal = [pair for pair in zip(parts, other) if pair[0] != pair[1]]
            # Only one number keeps this key from another, which no case has used yet.
            for ours, theirs in () if unequal[1:] else unequal:
                if type(ours) is type(theirs) is int and (number, *other) not in self._keys[site]:
                    self._note(site, ours - theirs)
        self._note_words(site, parts, keys)

    def _note(self, site: int, gap: float) -> None:
        """Note a comparison's outcome, and keep the site's smallest gap."""
        self.ran[site + (gap > 0) - (gap < 0)] = 1
        if not -9e18 < gap < 9e18:
            gap = float(max(-1e300, min(1e300, gap)))
        if site not in self._gaps or abs(gap) < abs(self._gaps[site]):
            self._gaps[site] = gap

    def _note_fraction(self, site: int, unit: Any, edge: float) -> None:
        """Note how far the held number is from a fraction of a unit: some decimals, or a step."""
        number = self._held.pop(site, None)
        if _name_of(number) in _RATIONAL and _name_of(unit) in _NUMBERS:
            with suppress(ArithmeticError, ValueError):
                scale = 10 ** min(unit, 12) if type(unit) is int else 1 / float(unit)
                parts = round((float(number) * scale % 1 - edge) * _PARTS)
                self._moduli[site] = _PARTS
                self._note(site, (parts + _PARTS // 2) % _PARTS - _PARTS // 2)

    def _note_key(self, site: int, name: tuple[Any, ...]) -> None:
        known, most = self._keys[site], _MOST_PASSING_KEYS if name[0] is None else _MOST_KEYS
        if name not in known and len(known) < most:
            path, line, _, function, place = self.points[site]
            known[name] = self.point(path, line, "key", function, f"{place} {name!r}")
        if name in known:
            self.ran[known[name]] = 1

    def _note_words(self, site: int, parts: Any, keys: list[Any]) -> None:
        """Note the first few texts that are sought at a site, each beside those of its table."""
        seen = self._texts[site]
        for text in parts:
            if text and type(text) is str and text not in seen and len(seen) < _MOST_TEXTS:
                seen.add(text)
                words = sorted({part for key in keys for part in key if type(part) is str})
                path, line = self.points[site][:2]
                self.ran[self.point(path, line, "words", 0, "\n".join([text, *words]))] = 1


def _base_of(table: Any) -> Any:
    """Return the built-in type of a table, whose methods run none of the user's code."""
    return next((base for base in (*_KEYED, list, tuple) if issubclass(type(table), base)), None)


def _parts(key: Any) -> tuple[Any, ...]:
    """Return the texts and whole numbers that a key is made of. Other keys have none."""
    kind = type(key)
    if kind is str:
        return (key,) if len(key) < 100 and key.isprintable() else ()
    if kind is int or kind is bool:
        return (int(key),) if abs(key) < 2**62 else ()
    if issubclass(kind, Enum):
        return _parts(key._value_) or (key._name_,)
    if issubclass(kind, tuple):
        return tuple(part for item in islice(tuple.__iter__(key), 40) for part in _parts(item))
    return ()


def _name_of(value: Any) -> tuple[str, str]:
    """Return a type by its name, since importing its module could load a file of the user's."""
    return type(value).__module__, type(value).__name__


def _gap(left: Any, right: Any) -> float:
    """Return left - right, or raise TypeError for values that have no such difference."""
    kinds = _name_of(left), _name_of(right)
    if _NUMBERS.issuperset(kinds):
        rough = float(left) - float(right)
        if rough - rough != 0:
            raise ValueError
        if abs(rough) > 1e-9 * abs(float(left)) or not float(left):
            return rough
        (a, b), (c, d) = left.as_integer_ratio(), right.as_integer_ratio()
        return float((a * d - c * b) / (b * d))
    if kinds[0] == kinds[1] and kinds[0][0] == "datetime" and kinds[0][1] != "time":
        return float((left - right).total_seconds() / 86400)
    if type(left) is type(right) and type(left) is tuple:
        return next(filter(None, map(_gap, left, right)), 0)
    if type(left) is type(right) and "__dataclass_fields__" in vars(type(left)):
        # An amount of money that is wrapped in a class is ordered by its first field.
        first = next(iter(vars(type(left))["__dataclass_fields__"]), "")
        with suppress(AttributeError):
            return _gap(*(object.__getattribute__(side, first) for side in (left, right)))
    raise TypeError
