"""Refuses a comparison whose two sides run the same code, since it could show nothing."""

import filecmp
import os
import re
from collections.abc import Sequence
from pathlib import Path

from .._errors import CannotRun
from .._io.files import shown
from .._settings.address import Address
from .._targets.target import Target

_LOOPBACK = re.compile(r"//(127\.0\.0\.1|localhost)\b", re.IGNORECASE)


def require_different_addresses(addresses: Sequence[Address]) -> None:
    old, *new = addresses
    if old.kind != "target" and new and new[0].kind == old.kind and _is_same(old, new[0]):
        raise CannotRun(
            f"OLD and NEW are both {old.label}, so no difference could show. Name each version."
        )


def _is_same(old: Address, new: Address) -> bool:
    """Return whether two commands or URLs are one, however they are spelt."""
    first, second = (
        [os.path.normpath(word) for word in _LOOPBACK.sub("//localhost", side.text or "").split()]
        for side in (old, new)
    )
    return first == second and (old.kind == "url" or old.folder == new.folder)


def require_different_code(targets: Sequence[Target]) -> None:
    if not (loaded := _files_of_sides(targets)):
        return
    old, new = loaded
    if targets[0].loaded.identity == targets[1].loaded.identity:
        raise CannotRun(
            f"OLD and NEW loaded the very same code ({shown(old[0])}), "
            "so no difference could show. Name each version's own files, or give each its "
            "interpreter with --old-python and --new-python."
        )
    tops = _checkouts(old[0], new[0])
    sides = ("OLD", set(old), *tops), ("NEW", set(new), *tops[::-1])
    for path in sorted(set(old) & set(new)):
        for side, files, own, other in sides:
            copy = own / path.relative_to(other) if path.is_relative_to(other) else path
            if copy not in files and copy.is_file() and not filecmp.cmp(path, copy, shallow=False):
                raise CannotRun(
                    f"{side} loaded {shown(path)}, from the other side's checkout, and not its own "
                    f"{shown(copy)}, so no difference there could show. Take that folder out of "
                    "PYTHONPATH, and have the adapter find it from its own `__file__`."
                )


def _files_of_sides(targets: Sequence[Target]) -> list[list[Path]]:
    """Return what OLD and NEW loaded, or nothing unless both are modules."""
    if len(targets) < 2 or not all(target.loaded.files for target in targets):
        return []
    return [[Path(file).resolve() for file in target.loaded.all_files] for target in targets]


def _checkouts(old: Path, new: Path) -> tuple[Path, Path]:
    """Return the two folders below which these files have the same path."""
    while old != new and old.name == new.name:
        old, new = old.parent, new.parent
    return old, new
