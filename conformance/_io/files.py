"""Reads text in whichever encoding an editor chose, and writes files whole or not at all."""

import io
import os
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from .._errors import CannotRun, encodable

_ENCODINGS = "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"
_BLOCK = 2**16


def open_text(path: Path, errors: str = "strict") -> TextIO:
    """Open a text file for streaming: UTF-8, UTF-16 or Windows-1252, with any line ends."""
    raw, encoding = path.open("rb"), None
    sample = raw.peek()
    if raw.seekable():
        # Plain ASCII says nothing of the encoding, and a large file is never held whole.
        blocks = iter(lambda: raw.read(_BLOCK), b"")
        sample = next((block for block in blocks if not block.isascii() or 0 in block), b"")
        sample += raw.read(_BLOCK)
        raw.seek(0)
    if sample:
        from chardet import detect

        encoding = detect(sample, include_encodings=_ENCODINGS, no_match_encoding=None)["encoding"]
    return io.TextIOWrapper(raw, encoding or "utf-8", errors)


@contextmanager
def reading(path: Path) -> Iterator[TextIO]:
    """Open a text file, and raise CannotRun if it cannot be read."""
    try:
        with open_text(path) as file:
            yield file
    except OSError as error:
        raise CannotRun(f"Cannot read {shown(path)}: {error.strerror}. Check the path.") from None
    except UnicodeError:
        raise CannotRun(f"{shown(path)} is not text in one encoding. Save it as UTF-8.") from None


def read_text(path: Path, most: int) -> str:
    with reading(path) as file:
        text = file.read(most + 1)
    if len(text) > most:
        raise CannotRun(f"{shown(path)} is larger than {most >> 20} MB. Is it the right file?")
    return text


def read_source(path: str | Path) -> str:
    """Return the text of a file of a target or a package, or nothing if it cannot be read."""
    with suppress(OSError):
        return Path(path).read_text(encoding="utf-8-sig", errors="replace")
    return ""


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
