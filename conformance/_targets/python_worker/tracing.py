"""Writes an error of the target's as text."""

import os

_WORKER = os.path.dirname(__file__)


def trace(error: BaseException) -> str:
    """Return the traceback, from the target's own first frame."""
    import traceback

    frame = error.__traceback__
    while frame and (
        os.path.dirname(frame.tb_frame.f_code.co_filename) == _WORKER
        or frame.tb_frame.f_globals.get("__name__", "").startswith(("importlib", "asyncio"))
    ):
        frame = frame.tb_next
    parts = traceback.format_exception(type(error), error, frame, limit=-12)
    return "".join(part[:2000] for part in parts[-40:]).encode(errors="backslashreplace").decode()
