"""What rewritten code reports to: the points that a call reaches, and its gaps to their edges.

A point is a statement, a branch, one outcome of a comparison, or one key of a table. A gap is the
signed distance between the two sides of a comparison. Probes read only values of well-known types,
so they run none of the user's code and leave `decimal`'s context alone.
"""

from __future__ import annotations

from contextlib import suppress
from enum import Enum
from itertools import islice
from types import MappingProxyType
from typing import Any

RAN = "__lastcent_ran__"
PROBES = "__lastcent_probes__"

KEYED = (dict, MappingProxyType, set, frozenset)
TABLES = (*KEYED, list, tuple)

_MOST_VISITS = 2000
_MOST_KEYS, _MOST_PASSING_KEYS = 1000, 24
_PARTS = 10**6
"""A fraction that is rounded away is a remainder, of a unit in this many parts."""
_INT = ("builtins", "int")
_MOST_LOOK_UPS = 20
_RATIONAL = {("decimal", "Decimal"), ("fractions", "Fraction"), ("builtins", "float")}


class Probes:
    def __init__(self) -> None:
        self.points: list[list[Any]] = []
        """Each one's file, line, kind, function, place on the line, and the words of its table."""
        self.ran: dict[int, int] = {}
        self.tables: dict[int, tuple[int, int, Any]] = {}
        """By identity, those that the code holds between calls: a number, a length, the table."""
        self._numbers: dict[tuple[Any, ...], int] = {}
        self._keys: dict[int, dict[Any, int]] = {}
        self.parted: dict[int | None, list[tuple[Any, ...]]] = {}
        """By a table's number, the parts of its keys."""
        self._begin()

    def _begin(self) -> None:
        self._held: dict[int, Any] = {}
        self._visits: dict[int, int] = {}
        self._gaps: dict[int, float] = {}
        self._moduli: dict[int, int] = {}
        self._words: dict[int, list[Any]] = {}
        self._remainder = 0, 0

    def point(self, *place: Any) -> int:
        if place not in self._numbers:
            self._numbers[place] = len(self.points)
            self.points.append([*place, []])
        return self._numbers[place]

    def trace(self) -> list[Any]:
        """Return what was noted since the last trace."""
        trace = [list(self.ran), sum(self._visits.values()), self._gaps, self._moduli, self._words]
        self.ran.clear()
        self._begin()
        return trace

    def reached(self, point: int, _: None) -> None:
        self.ran[point] = 1

    def held(self, site: int, left: Any) -> Any:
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
            words = map(_parts, right if type(right) is tuple else [right])
            self._note_words(site, None, words, _parts(left))
        elif left is not None:
            with suppress(ArithmeticError, TypeError, ValueError):
                self._note(site, _gap(left, right))
        self._remainder = 0, 0
        return right

    def divided(self, site: int, divisor: Any) -> Any:
        left = self._held.get(site)
        if type(divisor) is int and type(left) is not int and 0 < divisor < 2**62:
            self._part(site, float(divisor), 0)
        elif type(left) is int and type(divisor) is int and 0 < divisor < 2**62:
            rest = left % divisor
            self._remainder, self._moduli[site] = (rest, divisor), divisor
            # Below the first multiple, that one is the edge: a batch has to fill.
            self._note(site, rest - divisor if 2 * rest > divisor or left == rest else rest)
        return divisor

    def rounded(self, site: int, unit: Any) -> Any:
        """Note how far a number is from a half of `unit`: a count of decimals, or a Decimal."""
        self._part(site, unit, _PARTS // 2)
        return unit

    def halved(self, site: int, number: Any) -> Any:
        self.held(site, number)
        self._part(site, 0, _PARTS // 2)
        return number

    def cut(self, site: int, number: Any) -> Any:
        self.held(site, number)
        self._part(site, 0, 0)
        return number

    def _part(self, site: int, unit: Any, edge: int) -> None:
        number = self._held.pop(site, None)
        if _name_of(number) in _RATIONAL and _name_of(unit) in (*_RATIONAL, _INT):
            with suppress(ArithmeticError, ValueError):
                scale = 10 ** min(unit, 12) if type(unit) is int else 1 / float(unit)
                parts = round(float(number) * scale % 1 * _PARTS)
                self._moduli[site] = _PARTS
                self._note(site, (parts - edge + _PARTS // 2) % _PARTS - _PARTS // 2)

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
                self._key(site, (sum(gap > 0 for gap in gaps),))
        return value

    def indexed(self, site: int, key: Any) -> Any:
        table = self._held.pop(site, None)
        self._look_up(site, table, key, issubclass(type(table), KEYED))
        return key

    def sought(self, site: int, table: Any) -> Any:
        key = self._held.pop(site, None)
        if type(table) is range and type(key) is int:
            self._note(site, min(key - table.start, key - table.stop, key=abs))
        elif key is not None:
            self._look_up(site, table, key, is_keyed=True)
        return table

    def _note(self, site: int, gap: float) -> None:
        """Note a comparison's outcome, and keep the site's smallest gap."""
        self.ran[site + (gap > 0) - (gap < 0)] = 1
        if not -9e18 < gap < 9e18:
            gap = float(max(-1e300, min(1e300, gap)))
        if site not in self._gaps or abs(gap) < abs(self._gaps[site]):
            self._gaps[site] = gap

    def _look_up(self, site: int, table: Any, key: Any, is_keyed: bool) -> None:
        """Note the key as a point, and what else it could have been."""
        kind = next((kind for kind in TABLES if issubclass(type(table), kind)), None)
        if not kind or self._visits.get(site, 0) > _MOST_LOOK_UPS or not (parts := _parts(key)):
            return
        number, length = self.tables.get(id(table), (None, kind.__len__(table)))[:2]
        # A table that has grown is a cache, whose keys are only the cases so far.
        if length != kind.__len__(table) or (number is None and not is_keyed):
            return
        keys = self._keys_of(kind, table, number) if is_keyed else []
        is_miss = is_keyed and len(keys) == length and parts not in keys
        if number is not None or type(key) is not int or is_miss:
            self._key(site, (number,) if is_miss else (number, *parts))
        for other in keys[:100] if is_miss else ():
            gaps = [_apart(*pair) for pair in zip(parts, other) if pair[0] != pair[1]]
            # Only one number keeps this key from another, which no case has used yet.
            if len(gaps) == 1 and gaps[0] and (number, *other) not in self._keys[site]:
                self._note(site, gaps[0])
        self._note_words(site, number, keys, parts)

    def _keys_of(self, kind: Any, table: Any, number: int | None) -> list[tuple[Any, ...]]:
        if number is None or number not in self.parted:
            # Listed in one go, since another thread may be adding to it.
            keys = list(islice(kind.__iter__(table), _MOST_KEYS if number is not None else 20))
            self.parted[number] = list(map(_parts, keys))
        return self.parted[number]

    def _key(self, site: int, name: tuple[Any, ...]) -> None:
        known = self._keys.setdefault(site, {})
        if name not in known and len(known) < (
            _MOST_PASSING_KEYS if name[0] is None else _MOST_KEYS
        ):
            path, line, _, function, place, _ = self.points[site]
            known[name] = self.point(path, line, "key", function, f"{place} {name!r}")
        if name in known:
            self.ran[known[name]] = 1

    def _note_words(self, site: int, number: int | None, keys: Any, parts: Any) -> None:
        """Note the texts of a key, beside the texts that its table has."""
        if texts := [part for part in parts if type(part) is str]:
            path, line, _, function, place, _ = self.points[site]
            point = self.point(path, line, "table", function, f"{place} {number}")
            words = self.points[point][-1]
            words += [] if words else sorted({it for key in keys for it in key if type(it) is str})
            self._words.setdefault(point, texts)


def _apart(left: Any, right: Any) -> int:
    return left - right if type(left) is type(right) is int else 0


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
        return tuple(part for item in islice(tuple.__iter__(key), 8) for part in _parts(item))
    return ()


def _name_of(value: Any) -> tuple[str, str]:
    """Return a type by its name, since importing its module could load a file of the user's."""
    return type(value).__module__, type(value).__name__


def _gap(left: Any, right: Any) -> float:
    """Return left - right, or raise TypeError for values that have no such difference."""
    kinds = _name_of(left), _name_of(right)
    if all(kind in _RATIONAL or kind == _INT for kind in kinds):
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
