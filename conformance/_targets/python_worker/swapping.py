"""Swaps the code of the user's functions for rewritten code, and back.

Modules load as they are, so whatever reads or compiles them at import sees nothing new.
"""

from __future__ import annotations

import gc
from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType
from typing import Any

from .origin import members_of
from .probes import TABLES, Probes

_DEEPEST_TABLE = 7
_MOST_OBJECTS = 50_000


class WatchedFile:
    def __init__(self, path: str) -> None:
        self.path = path
        self.functions: dict[FunctionType, CodeType] = {}
        """Each function that the file has made, with the code that Python gave it."""
        self._codes: dict[str, dict[CodeType, CodeType]] = {"off": {}}
        self._originals: dict[CodeType, CodeType] = {}

    def add(self, function: FunctionType) -> None:
        """Add a function. One that rewritten code has made is traced back to its own code."""
        if function not in self.functions:
            self.functions[function] = self._originals.get(function.__code__, function.__code__)

    def switch(self, mode: str, probes: Probes, known: Container[int]) -> None:
        """Give the functions a mode's code. A file that cannot be rewritten stays as it is."""
        if mode not in self._codes:
            self._codes[mode] = {}
            with suppress(Exception):
                self._codes[mode] = self._rewritten(mode == "trace", probes, known)
            self._originals.update((new, old) for old, new in self._codes[mode].items())
        for function, code in self.functions.items():
            function.__code__ = self._codes[mode].get(code, code)

    def recount(self) -> None:
        """Have the next switch leave out the probes of statements that are known to run."""
        self._codes.pop("count", None)

    def _rewritten(
        self, tracing: bool, probes: Probes, known: Container[int]
    ) -> dict[CodeType, CodeType]:
        """Return new code by old. Code that is not what the source compiles to finds no match."""
        import warnings

        from .rewriting import Rewriter

        source = source_of(self.path)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = Rewriter(self.path, probes, tracing, () if tracing else known).rewritten(source)
            old, new = (compile(it, self.path, "exec", dont_inherit=True) for it in (source, tree))
        return dict(_paired(old, new))


EDITED: dict[str, bytes] = {}
"""By path, the source that stands in for a file while an edit is tried."""


def source_of(path: str) -> bytes:
    if path in EDITED:
        return EDITED[path]
    with open(path, "rb") as file:
        return file.read()


def _paired(old: CodeType, new: CodeType) -> Iterator[tuple[CodeType, CodeType]]:
    olds, news = _inner(old), _inner(new)
    for key, codes in olds.items():
        if len(codes) == len(news[key]):
            for pair in zip(codes, news[key]):
                yield pair
                yield from _paired(*pair)


def _inner(code: CodeType) -> dict[Any, list[CodeType]]:
    found = defaultdict(list)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            found[inner.co_name, inner.co_firstlineno, inner.co_freevars].append(inner)
    return found


def functions_in(is_watched: Callable[[str], bool]) -> list[FunctionType]:
    every = (found for found in gc.get_objects() if type(found) is FunctionType)
    return [function for function in every if is_watched(function.__code__.co_filename)]


def tables_in(
    functions: list[FunctionType], is_watched: Callable[[str], bool]
) -> dict[int, tuple[int, int, Any]]:
    """Return the tables that these functions hold between calls, as `Probes.tables` has them."""
    spaces = {id(function.__globals__): function.__globals__ for function in functions}
    names = {space.get("__name__") for space in spaces.values()}
    level: list[Any] = [*spaces.values(), *(function.__defaults__ for function in functions)]
    seen: set[int] = set()
    tables: dict[int, tuple[int, int, Any]] = {}
    for _ in range(_DEEPEST_TABLE):
        below: list[Any] = []
        for value in level[:_MOST_OBJECTS]:
            if id(value) in seen:
                continue
            seen.add(id(value))
            kind = type(value)
            base: Any = next((table for table in TABLES if issubclass(kind, table)), None)
            if base:
                tables[id(value)] = len(tables), base.__len__(value), value
            if kind is ModuleType and is_watched(members_of(value).get("__file__") or ""):
                below.append(members_of(value))
            elif base or (value if kind is type else kind).__dict__.get("__module__") in names:
                below += gc.get_referents(value)
        level = below
    return tables
