"""Reads the numbers that the target's source spells out, for the generator to try."""

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from .._errors import CannotRun
from .literals import literals

_MOST_OWN_BYTES = 2**19
_MOST_GIVEN_BYTES = 2 * 2**20
_MOST_FOLDERS = 5000
_MOST_NUMBERS = 1000
_MOST_TEXTS = 200
_SOURCE_SUFFIXES = {
    f".{suffix}"
    for family in (
        "c cc cpp h hpp cs fs go rs swift dart zig java kt scala groovy clj",
        "js mjs cjs jsx ts mts cts tsx py rb php pl lua r ex exs erl hs ml elm sql sol",
    )
    for suffix in family.split()
}
_NOT_SOURCE_FOLDERS = {"node_modules", "site-packages", "__pycache__", "venv", "vendor"}


@dataclass(frozen=True)
class MagicNumbers:
    numbers: tuple[Fraction, ...] = ()
    texts: tuple[str, ...] = ()


def read_magic_numbers(own: Sequence[str] = (), given: Sequence[Path] = ()) -> MagicNumbers:
    """Return the literals of the paths given by --hints, and of the files that the target loaded.

    Every bound is a count and none is a time, so the same source always gives the same hints.
    """
    paths = (*_given(given), *_own(own))
    found = dict.fromkeys(each for path in paths for each in literals(_text(path), path.suffix))
    numbers = [literal for literal in found if isinstance(literal, Fraction)]
    texts = [literal for literal in found if isinstance(literal, str)]
    return MagicNumbers(tuple(sorted(numbers[:_MOST_NUMBERS])), tuple(sorted(texts[:_MOST_TEXTS])))


def _own(files: Sequence[str]) -> Iterator[Path]:
    """Yield the target's files, passing over one that is gone or too large."""
    room = _MOST_OWN_BYTES
    for path in filter(_is_readable, map(Path, dict.fromkeys(files))):
        if (size := path.stat().st_size) <= room:
            room -= size
            yield path


def _given(paths: Sequence[Path]) -> Iterator[Path]:
    room = _MOST_GIVEN_BYTES
    for named in paths:
        files = list(_sources(named)) if named.is_dir() else [named]
        if not files:
            raise CannotRun(f"--hints {named} holds no source file. Name the files themselves.")
        for path in files:
            if not _is_readable(path):
                raise CannotRun(f"--hints {path} is not a file or a folder that can be read.")
            if (room := room - path.stat().st_size) < 0:
                raise CannotRun(
                    f"--hints names more than {_MOST_GIVEN_BYTES >> 20} MB of source. "
                    "Name only the files that work out money."
                )
            if "\0" in _text(path):
                raise CannotRun(f"--hints {path} is not text. Name the source, not its build.")
            yield path


def _is_readable(path: Path) -> bool:
    return os.path.isfile(path) and os.access(path, os.R_OK)


def _sources(top: Path) -> Iterator[Path]:
    for count, (folder, folders, names) in enumerate(os.walk(top)):
        if count == _MOST_FOLDERS:
            raise CannotRun(f"--hints {top} holds too many folders. Name one inside it.")
        folders[:] = sorted(
            name for name in folders if name[0] != "." and name not in _NOT_SOURCE_FOLDERS
        )
        paths = (Path(folder, name) for name in sorted(names))
        yield from (path for path in paths if path.suffix in _SOURCE_SUFFIXES and path.is_file())


def _text(path: Path) -> str:
    data = path.read_bytes()
    return data.decode(json.detect_encoding(data), errors="replace")
