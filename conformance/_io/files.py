"""Reads text in whichever encoding an editor chose, and writes files whole or not at all."""

import io
import json
import math
import os
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import TextIO

from .._errors import CannotRun, encodable

_ENCODINGS = ["utf_8", "cp1252"]
_BLOCK = 2**16


def open_text(path: Path, errors: str = "strict") -> TextIO:
    """Open a text file for streaming: UTF-8, UTF-16 or Windows-1252, with any line ends."""
    raw = path.open("rb")
    encoding: str = json.detect_encoding(raw.peek(4)[:4])
    if encoding == "utf-8" and (sample := _beyond_ascii(path)):
        from charset_normalizer import from_bytes

        # Its own ranking takes a few UTF-8 signs, such as ₹, for Windows-1252.
        matches = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=math.inf)
        encoding = min((match.encoding for match in matches), key=_ENCODINGS.index, default="utf_8")
    return io.TextIOWrapper(raw, encoding=encoding, errors=errors)


def _beyond_ascii(path: Path) -> bytes:
    """Return the first stretch of a file that is not ASCII. A pipe cannot be read ahead."""
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        blocks = iter(partial(file.read, _BLOCK), b"")
        first = next((block for block in blocks if not block.isascii()), b"")
        # A block may end in the middle of a UTF-8 character.
        return first + bytes(takewhile(range(0x80, 0xC0).__contains__, file.read(3)))


def read_text(path: Path, most: int) -> str:
    try:
        with open_text(path) as file:
            text = file.read(most + 1)
    except (OSError, UnicodeError) as error:
        raise unreadable(path, error) from None
    if len(text) > most:
        raise CannotRun(f"{shown(path)} is larger than {most >> 20} MB. Is it the right file?")
    return text


def unreadable(path: Path, error: OSError | UnicodeError) -> CannotRun:
    if isinstance(error, OSError):
        return CannotRun(f"Cannot read {shown(path)}: {error.strerror}. Check the path.")
    return CannotRun(f"{shown(path)} is not text in one encoding. Save it as UTF-8.")


def write_whole(path: Path, parts: Iterable[bytes]) -> None:
    """Write a file so that a reader, or a kill, finds the old one or the new one, never a part."""
    path = Path(os.path.realpath(path))
    with _draft(path) as draft:
        with draft.open("wb") as file:
            file.writelines(parts)
        draft.replace(path)


def require_replaceable(path: Path, is_ours: Callable[[Path], bool]) -> None:
    """Refuse a path that cannot be written, or that holds anything but an earlier output."""
    try:
        is_free = not path.exists() or (path.is_file() and not path.stat().st_size)
        if not is_free and not (path.is_file() and is_ours(path)):
            raise unwritable(path, "it holds something that lastcent did not write")
        with _draft(Path(os.path.realpath(path))) as draft:
            draft.touch()
    except OSError as error:
        raise unwritable(path, error.strerror) from None


def unwritable(path: Path, why: str | None) -> CannotRun:
    return CannotRun(f"Cannot write {shown(path)}: {why}. Choose another path.")


def shown(path: Path) -> str:
    """Return the path as the user would type it from here."""
    try:
        relative = os.path.relpath(path)
    except ValueError:  # Another drive, on Windows.
        relative = str(path)
    return encodable(str(path) if relative.startswith(os.path.join("..", "..", "..")) else relative)


@contextmanager
def _draft(path: Path) -> Iterator[Path]:
    """Yield a hidden name beside a path, and remove whatever is left there."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)
