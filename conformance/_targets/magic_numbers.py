"""Reads the numbers that the target's source spells out, for the generator to try."""

import codecs
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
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
    found: dict[Fraction | str, None] = {}
    for path, data in (*_given(given), *_own(own)):
        found |= dict.fromkeys(literals(_decoded(data), path.suffix))
    numbers = [literal for literal in found if isinstance(literal, Fraction)]
    texts = [literal for literal in found if isinstance(literal, str)]
    return MagicNumbers(tuple(sorted(numbers[:_MOST_NUMBERS])), tuple(sorted(texts[:_MOST_TEXTS])))


def _own(files: Sequence[str]) -> Iterator[tuple[Path, bytes]]:
    """Yield the target's files, passing over one that is gone or too large."""
    room = _MOST_OWN_BYTES
    for path in map(Path, dict.fromkeys(files)):
        with suppress(OSError):
            if path.is_file() and path.stat().st_size <= room:
                data = path.read_bytes()
                room -= len(data)
                yield path, data


def _given(paths: Sequence[Path]) -> Iterator[tuple[Path, bytes]]:
    room = _MOST_GIVEN_BYTES
    for named in paths:
        files = list(_sources(named)) if named.is_dir() else [named]
        if not files:
            raise CannotRun(f"--hints {named} holds no source file. Name the files themselves.")
        for path in files:
            if not (path.is_file() and os.access(path, os.R_OK)):
                raise CannotRun(f"--hints {path} is not a file or a folder that can be read.")
            room -= path.stat().st_size
            if room < 0:
                raise CannotRun(
                    f"--hints names more than {_MOST_GIVEN_BYTES >> 20} MB of source. "
                    "Name only the files that work out money."
                )
            if "\0" in _decoded(data := path.read_bytes()):
                raise CannotRun(f"--hints {path} is not text. Name the source, not its build.")
            yield path, data


def _sources(top: Path) -> Iterator[Path]:
    for count, (folder, folders, names) in enumerate(os.walk(top)):
        if count == _MOST_FOLDERS:
            raise CannotRun(f"--hints {top} holds too many folders. Name one inside it.")
        folders[:] = sorted(
            name for name in folders if name[0] != "." and name not in _NOT_SOURCE_FOLDERS
        )
        paths = (Path(folder, name) for name in sorted(names))
        yield from (path for path in paths if path.suffix in _SOURCE_SUFFIXES and path.is_file())


def _decoded(data: bytes) -> str:
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if wide else "utf-8-sig", errors="replace")
