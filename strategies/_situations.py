"""The situations of a vendor's own rule: the ways in which each site in its source can go."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from datetime import date
from fractions import Fraction
from functools import lru_cache
from operator import methodcaller
from os.path import basename
from typing import Any, NamedTuple

from lastcent.oracles._internal import MOST_ENTRIES, Kind, Note, Site

from ._built_in_cases import MOST_COUNTED, at_boundaries, boundary_side
from ._work import Working

_SIDES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("==", "!="), ("equal to", "other than")),
    **dict.fromkeys(("in", "not in"), ("in", "not in")),
    "found": ("in",),
}
_CLOSENESS = 25
_tests = lru_cache(maxsize=1024)(methodcaller("situations"))


class Situations:
    def __init__(self, sites: Sequence[Site], home: str = "") -> None:
        """Name the situations. Each branch in the file `home` is one."""
        self._sites = sites
        self._names = [_names_at(site) for site in sites]
        self.branches: dict[str, Site] = {}
        """The situations of the code that must run before a pass."""
        for names, site in zip(self._names, sites, strict=True):
            is_excused = site.file != home or site.only_raises or site.no_cover
            if site.kind in ("branch", "block") and not is_excused:
                name, place = f"{site.left} is entered", f" ({basename(site.file)}:{site.line})"
                names[0] = name + place * (name in self.branches)
                self.branches[names[0]] = site
        self._rows = {
            number: {key: _row(site, key) for key in site.keys}
            for number, site in enumerate(sites)
            if site.keys and site.kind != "key"
        }
        rows = [row for column in self._rows.values() for row in column.values()]
        needed = [name for names in self._names for name in names.values()]
        needed += (row.reached for row in rows)
        edges = [name for row in rows for name in (row.equal, row.beside) if name]
        self.names = list(dict.fromkeys(needed + edges))
        # A figure that moves in halves or tenths is never just beside its boundary.
        rounded = (self._names[at] for at, site in enumerate(sites) if site.kind == "round")
        beside = (names[side] for names in rounded for side in (1, 2))
        self.edges = set(edges).difference(needed).union(beside)

    def met(self, working: list[Note]) -> set[str]:
        working = working if type(working) is Working else Working(working)
        found = set(self._rows_met(working) if self._rows else ())
        for number, left, right in working:
            kind, names = self._sites[number].kind, self._names[number]
            if kind == "round":
                _, top, bottom, mode, _ = left
                way = boundary_side(abs(top), bottom, mode[0] == "h", _CLOSENESS)
            elif not names or (kind == "key" and not isinstance(left, Hashable)):
                continue
            elif kind == "key":
                way = left
            else:
                way = 0 if left == right else 1 if len(names) == 2 or left < right else 2
            found.add(names.get(way, ""))
        found.discard("")
        return found

    def _rows_met(self, working: list[Note]) -> Iterator[str]:
        for number, value, key in working:
            if number not in self._rows:
                continue
            if self._sites[number].has_keys_left:
                value, key = key, value
            if not (row := self._rows[number].get(key) if isinstance(key, Hashable) else None):
                continue
            if value == key:
                yield from (row.reached, row.equal)
            elif row.reached != row.equal:
                yield row.reached if value > key else ""
                gap = "" if isinstance(key, str) else value - key
                yield row.beside if getattr(gap, "days", gap) == row.step else ""


def of_kinds(kind: Kind, column: Sequence[Any], place: str = "") -> Iterator[tuple[str, bool]]:
    """Yield each situation that the kinds bring, and whether the column's first values meet it."""
    few = column[:MOST_COUNTED]
    yield from ((f"{place} {words}", any(map(test, few))) for words, test in _tests(kind).items())
    for (name, inner), values in zip(kind.kinds.items(), kind.inner_columns(few), strict=True):
        yield from of_kinds(inner, values, f"{place}.{str(name).lstrip('_')}".strip("."))


class _Row(NamedTuple):
    """The situations of one row, in a comparison that runs over a table."""

    reached: str
    equal: str
    beside: str = ""
    """One step from it, where the comparison goes the other way."""
    step: int = 0


def _row(site: Site, key: Any) -> _Row:
    value, shown = site.right if site.has_keys_left else site.left, _shown(key)
    equal = f"{value} equal to {shown}"
    if site.kind in _SIDES:
        return _Row(equal, equal)
    reached = f"{value} at or above {shown}"
    if site.kind in ("min", "max") or isinstance(key, str):
        return _Row(reached, equal)
    is_below = (site.kind in ("<", ">=", "bisect_right")) != site.has_keys_left
    side, step = ("below", -1) if is_below else ("above", 1)
    return _Row(reached, equal, f"{value} just {side} {shown}", step)


def _names_at(site: Site) -> dict[Any, str]:
    """Name the ways that a site can go: by key for a table, and else by number."""
    names: Iterable[str]
    match site.kind:
        case "key" if len(site.keys) > MOST_ENTRIES:
            return dict.fromkeys(site.keys, f"{site.left} in {site.right}")
        case "key":
            return {key: f"{site.left} equal to {_shown(key)}" for key in site.keys}
        case "branch" | "respell" | "bisect_left" | "bisect_right":
            return {}
        case "block":
            return {} if site.no_cover else {0: f"{site.left} is entered"}
        case "round":
            names = at_boundaries([site.left])
        case "test":
            names = f"{site.left} is true", f"{site.left} is false"
        case kind:
            sides = _SIDES.get(kind, ("equal to", "below", "above"))
            names = (f"{site.left} {side} {site.right}" for side in sides)
    return dict(enumerate(names))


def _shown(key: Any) -> str:
    return str(key) if isinstance(key, date | Fraction) else repr(key)
