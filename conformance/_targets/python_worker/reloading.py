"""Loads the user's modules again, with one line changed in memory. Libraries stay loaded."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable
from functools import lru_cache
from importlib.machinery import SourceFileLoader
from typing import Any

from .origin import members_of
from .swapping import EDITED, source_of

_get_code = SourceFileLoader.get_code
_finders: list[Any] = []
_folders: list[str] = []


def reloaded(served: Any, bindings: Any, edit: Any, is_watched: Callable[[str], bool]) -> Any:
    """Return the module served anew. `edit` is a path, a line's number and its text, or None."""
    if not _finders:
        _finders[:], _folders[:] = sys.meta_path, sys.path
    # Each load adds to these.
    sys.meta_path[:], sys.path[:] = _finders, _folders
    EDITED.clear()
    if edit:
        path, number, text = edit
        lines = source_of(path).splitlines(keepends=True)
        lines[number - 1] = text.encode() + b"\n"
        EDITED[path] = b"".join(lines)

    def get_code(loader: SourceFileLoader, name: str) -> Any:
        if is_watched(loader.path):
            return _compiled(source_of(loader.path), loader.path)
        return _get_code(loader, name)

    setattr(SourceFileLoader, "get_code", get_code)  # noqa: B010
    _forget_modules(is_watched)
    # What is loaded does not change with an edit, and takes far longer to list than to load.
    fresh = type(served)(served.order)
    fresh.sources = dict
    fresh.load(None)
    fresh.bind(bindings)
    fresh.module_count = len(sys.modules)
    del fresh.sources
    return fresh


@lru_cache(500)
def _compiled(source: bytes, path: str) -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return compile(source, path, "exec", dont_inherit=True)


def _forget_modules(is_watched: Callable[[str], bool]) -> None:
    for name, module in list(sys.modules.items()):
        path = members_of(module).get("__file__")
        if isinstance(path, str) and is_watched(path):
            del sys.modules[name]
            parent, _, last = name.rpartition(".")
            members_of(sys.modules.get(parent)).pop(last, None)
