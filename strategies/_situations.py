"""The situations of a vendor's own rule: the ways in which each site in its source can go."""

from collections.abc import Hashable, Iterator, Sequence
from datetime import date
from fractions import Fraction
from os.path import basename
from typing import Any, NamedTuple

from lastcent.oracles._internal import MOST_ENTRIES, Kind, Note, Site

from ._numbers import boundary_side
from ._rounding_cases import MOST_COUNTED, at_boundaries
from ._work import Working

_SIDES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("==", "!="), ("equal to", "other than")),
    **dict.fromkeys(("in", "not in"), ("in", "not in")),
}
_CLOSENESS = 25
_BRANCHES = ("branch", "block")


class Situations:
    def __init__(self, sites: Sequence[Site], home: str = "") -> None:
        """Name the situations. Each branch in the file `home` is one."""
        self._sites = sites
        self._entries = [_entries_of(site) for site in sites]
        self._names = [_names_at(site) for site in sites]
        self.branches: dict[str, Site] = {}
        """The situations of the code that must run before a pass."""
        for names, site in zip(self._names, sites, strict=True):
            is_excused = site.file != home or site.only_raises or site.no_cover
            if site.kind in _BRANCHES and not is_excused:
                name = f"{site.left} is entered"
                names[:] = [
                    f"{name} ({basename(site.file)}:{site.line})" if name in self.branches else name
                ]
                self.branches[names[0]] = site
        self._rows = {
            number: {key: _row(site, key) for key in site.keys}
            for number, site in enumerate(sites)
            if site.keys and site.kind != "key"
        }
        rows = [row for column in self._rows.values() for row in column.values()]
        needed = [name for names in self._names for name in names] + [row.reached for row in rows]
        edges = [name for row in rows for name in (row.equal, row.beside) if name]
        self._all = list(dict.fromkeys(needed + edges))
        # A figure that moves in halves or tenths is never just beside its boundary.
        rounded = (self._names[at] for at, site in enumerate(sites) if site.kind == "round")
        self.edges = set(edges).difference(needed).union(*(names[1:] for names in rounded))

    def names(self) -> list[str]:
        return list(self._all)

    def met(self, working: list[Note]) -> set[str]:
        working = working if type(working) is Working else Working.of(working, 0)
        found = set(self._rows_met(working) if self._rows else ())
        for number, left, right in working:
            site, names = self._sites[number], self._names[number]
            if site.kind == "round":
                _, top, bottom, mode, _ = left
                if (
                    side := boundary_side(abs(top), bottom, mode[0] == "h", _CLOSENESS)
                ) is not None:
                    found.add(names[side])
            elif site.kind == "key":
                found.add(self._entries[number].get(left, "") if isinstance(left, Hashable) else "")
            elif not names:
                continue
            elif left == right:
                found.add(names[0])
            else:
                found.add(names[1] if len(names) == 2 or left < right else names[2])
        return found - {""}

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


class KindSituations:
    """The situations that the kinds of an input bring, such as a field that is null."""

    def __init__(self, kind: Kind, place: str = "") -> None:
        self._kind = kind
        self._tests = {f"{place} {words}": test for words, test in kind.situations().items()}
        self._inner = [
            KindSituations(inner, f"{place}.{name.lstrip('_')}".strip("."))
            for name, inner in kind.inner().items()
        ]
        self._inner_names = [name for inner in self._inner for name in inner.names]
        self.names: list[str] = [*self._tests, *self._inner_names]

    def met(self, column: Sequence[Any]) -> Iterator[str]:
        """Yield those that the first few values of a column meet."""
        few = column[:MOST_COUNTED]
        yield from (name for name, test in self._tests.items() if any(map(test, few)))
        if self._inner_names:
            for inner, values in zip(self._inner, self._kind.inner_columns(few), strict=True):
                yield from inner.met(values) if inner.names else ()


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


def _names_at(site: Site) -> list[str]:
    if site.kind == "round":
        return list(at_boundaries([site.left]))
    if site.kind in _BRANCHES:
        return [] if site.kind == "branch" or site.no_cover else [f"{site.left} is entered"]
    if site.kind == "found":
        return [f"{site.left} in {site.right}"]
    if site.kind == "test":
        return [f"{site.left} is true", f"{site.left} is false"]
    if site.kind in ("key", "respell", "bisect_left", "bisect_right"):
        return list(_entries_of(site).values())
    sides = _SIDES.get(site.kind, ("equal to", "below", "above"))
    return [f"{site.left} {side} {site.right}" for side in sides]


def _entries_of(site: Site) -> dict[Any, str]:
    """Name the situation of each entry of a table. A long table has one for all its entries."""
    if site.kind != "key":
        return {}
    if len(site.keys) > MOST_ENTRIES:
        return dict.fromkeys(site.keys, f"{site.left} in {site.right}")
    return {key: f"{site.left} equal to {_shown(key)}" for key in site.keys}


def _shown(key: Any) -> str:
    return str(key) if isinstance(key, date | Fraction) else repr(key)
