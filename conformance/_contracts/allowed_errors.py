"""Errors that the user tolerates for now, written TYPE@PLACE."""

import re
from dataclasses import dataclass

_MOST_READ = 8000
_PYTHON_FRAME = re.compile(r'^ *File "(.+)", line (\d+), in (.+)$', re.MULTILINE)
# JavaScript writes `at f (file:1:2)` or `at file:1:2`, and Java `at a.B.f(B.java:1)`.
_OTHER_FRAME = re.compile(
    r"^\s+at (?:async )?(?:([^\s(]+) ?\()?(.+?):(\d+)(?::\d+)?\)?$", re.MULTILINE
)
_AFTER_FRAMES = re.compile(r"^[A-Za-z_][\w.<>]*(?=:|$)", re.MULTILINE)
_ERROR_NAME = re.compile(r"^(?:HTTP \d+|[\w.]*(?:Error|Exception))(?=:|$)", re.MULTILINE)
_LIBRARY = re.compile(r"/lib/python[\d.]+/(?!site-packages)|^<|^node:", re.IGNORECASE)


@dataclass(frozen=True)
class AllowedError:
    label: str
    type: str
    place: str
    """FUNCTION, FILE, FILE:FUNCTION or FILE:LINE, where FILE is the end of a path."""

    def covers(self, message: str) -> bool:
        """Return whether this is that error. With no traceback, the place is a phrase of it."""
        raised = error_type(message)
        if raised != self.type and not raised.endswith(f".{self.type}"):
            return False
        frames, place = _frames(message), self.place.replace("\\", "/")
        for file, line, function in frames:
            paths = (f"/{file}", f"/{file}:{line}", f"/{file}:{function}")
            if place == function or any(path.endswith(f"/{place}") for path in paths):
                return True
        return not frames and self.place in message


def allowed_error(text: str) -> AllowedError | None:
    """Read TYPE@PLACE, or return None if the text is not that."""
    kind, _, place = (part.strip() for part in text.partition("@"))
    return AllowedError(f"{kind}@{place}", kind, place) if kind and place else None


def error_type(message: str) -> str:
    """Return the type of the last error in a traceback or a message, or nothing."""
    message = message[-_MOST_READ:]
    frames = list(_PYTHON_FRAME.finditer(message))
    if frames and (named := _AFTER_FRAMES.search(message, frames[-1].end())):
        return named[0]
    names = _ERROR_NAME.findall(message)
    return names[-1] if names else ""


def allowance_for(message: str) -> str | None:
    """Return what to give `--allow` to tolerate this error, where its traceback says."""
    kind = error_type(message).rpartition(".")[2]
    frames = [frame for frame in _frames(message) if not _LIBRARY.search(frame[0])]
    if not kind or not frames:
        return None
    file, line, name = frames[0]
    return f"{kind}@{file.rpartition('/')[2]}:{name if name.isidentifier() else line}"


def _frames(message: str) -> list[tuple[str, str, str]]:
    """Return the file, line and function of the calls at the last error, innermost first."""
    last = message[-_MOST_READ:].rpartition("Traceback (most recent call last):")[2]
    found = _PYTHON_FRAME.findall(last)[::-1]
    found = found or [(file, line, name) for name, file, line in _OTHER_FRAME.findall(last)]
    return [(file.replace("\\", "/"), at, name.strip().split(".")[-1]) for file, at, name in found]
