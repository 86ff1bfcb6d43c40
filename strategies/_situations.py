"""The situations of a vendor's own rule: the ways in which each site in its source can go."""

from collections.abc import Hashable, Sequence
from datetime import date
from typing import Any

from lastcent.oracles._internal import Note, Site

from ._worked import MOST_COUNTED, at_boundaries, boundary_met

_SIDES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("==", "!="), ("equal to", "other than")),
    **dict.fromkeys(("in", "not in"), ("in", "not in")),
}
# Right code must still pass within a couple of hundred cases.
_MOST_ENTRIES = 40


class Situations:
    def __init__(self, sites: Sequence[Site]) -> None:
        self._sites = sites
        self._entries = [_entries_of(site) for site in sites]
        self._names = [_names_at(site) for site in sites]

    def names(self) -> list[str]:
        return list(dict.fromkeys(name for names in self._names for name in names))

    def met(self, working: list[Note]) -> set[str]:
        if len(working) > 4 * MOST_COUNTED:
            working = working[: 2 * MOST_COUNTED] + working[-MOST_COUNTED:]
        found = set()
        for number, left, right in working:
            site, names = self._sites[number], self._names[number]
            if site.kind == "round":
                found.add(boundary_met(left._replace(label=site.left)) or "")
            elif site.kind == "key":
                found.add(self._entries[number].get(left, "") if isinstance(left, Hashable) else "")
            elif left == right:
                found.add(names[0])
            else:
                found.add(names[1] if len(names) == 2 or left < right else names[2])
        return found - {""}


def _names_at(site: Site) -> list[str]:
    if site.kind == "round":
        return list(at_boundaries([site.left]))
    if site.kind == "block":
        return [f"{site.left} is entered"]
    if site.kind == "test":
        return [f"{site.left} is true", f"{site.left} is false"]
    if site.kind in ("key", "respell"):
        return list(_entries_of(site).values())
    sides = _SIDES.get(site.kind, ("equal to", "below", "above"))
    return [f"{site.left} {side} {site.right}" for side in sides]


def _entries_of(site: Site) -> dict[Any, str]:
    """Each entry of a short table is a situation. Of a long one, any entry will do."""
    if len(site.keys) > _MOST_ENTRIES:
        return dict.fromkeys(site.keys, f"{site.left} in {site.right}")
    return {key: f"{site.left} equal to {_shown(key)}" for key in site.keys}


def _shown(key: Any) -> str:
    return key.isoformat() if isinstance(key, date) else repr(key)
