"""The reducer's steps that make names plainer."""

import re
from itertools import count, filterfalse
from os.path import commonprefix

from lastcent.strategies._internal import Path, at, numbered

from .places import Place, changed
from .shrinking import Shrinking, halving, without

# Such names are left alone, so that an id such as e1 is not confused with an account.
_is_plain = re.compile(r"[a-z]|[a-z]?[0-9]").fullmatch
_is_short = re.compile(r"[a-z0-9]{1,4}").fullmatch


def shorten_names(state: Shrinking) -> None:
    """Try letters for each column of long names, which makes a case readable in a few calls."""
    for column in dict.fromkeys(place.column for place in _named(state)):
        if not all(map(_is_short, names := sorted(_names(state, column)))):
            _letter(state, names)


def _letter(state: Shrinking, names: list[str]) -> bool:
    """Call them a, b, c, in their order, passing over what other columns use."""
    columns = {place.column for place in _named(state)}
    taken = {name for column in columns for name in _names(state, column)}.difference(names)
    letters = filterfalse(taken.__contains__, map(numbered, count()))
    return _respell(state, dict(zip(names, letters, strict=False)))


def rename(state: Shrinking) -> None:
    """Simplify each name everywhere at once, so that what refers to it still does."""
    for column in dict.fromkeys(place.column for place in _named(state)):
        names = sorted(_names(state, column))
        if all(map(_is_plain, names)) and not "".join(names).isalpha():
            continue
        if not _letter(state, names):
            for cut in halving(len(commonprefix(names))):
                if _respell(state, {name: name[cut:] for name in names}):
                    break
        for name in filterfalse(_is_plain, _names(state, column)):
            shorter = (
                without(name, i, n) for n in halving(len(name)) for i in range(0, len(name), n)
            )
            any(_respell(state, {name: new}) for new in (*"abc", *shorter) if new)


def _named(state: Shrinking) -> list[Place]:
    mappings = [place for place in state.places("rows") if isinstance(place.value, dict)]
    return [*mappings, *state.places("text")]


def _names(state: Shrinking, column: Path) -> list[str]:
    named = [place for place in _named(state) if place.column == column]
    found = (name for p in named for name in (p.value if p.kind == "rows" else [p.value]))
    return list(dict.fromkeys(found))


def _respell(state: Shrinking, names: dict[str, str]) -> bool:
    cases = state.cases
    # Inner places first, while the keys on the way to them are still the old ones.
    named = _named(state)
    texts = {p.path: names[p.value] for p in named if p.kind == "text" and p.value in names}
    cases = changed(cases, texts)
    for place in reversed([place for place in named if place.kind == "rows"]):
        rows = {names.get(key, key): row for key, row in at(cases, place.path).items()}
        cases = changed(cases, {place.path: rows})
    return state.attempt(cases, "simplify names")
