"""Tells the target's code from Python's own, from what is installed, and from this worker's."""

from __future__ import annotations

import os
import re
import sys
from typing import Any

_STANDARD, _WORKER = os.path.dirname(os.__file__), os.path.dirname(__file__)


def members_of(loaded: object) -> dict[str, Any]:
    """Return a module's namespace. Reading an attribute in the usual way would wake a lazy one."""
    is_module = issubclass(type(loaded), type(sys))
    return object.__getattribute__(loaded, "__dict__") if is_module else {}


def sources(named: Any, modules_before: set[str]) -> dict[str, str]:
    """Return the `Sources` of installs.py, in the folder above, without Python's and the kit's."""
    first = getattr(named, "__file__", None)
    found = {os.path.abspath(first): os.path.dirname(os.path.abspath(first))} if first else {"": ""}
    for key, module in list(sys.modules.items()):
        path, name = map(members_of(module).get, ("__file__", "__name__"))
        is_ours = key.partition(".")[0] in ("lastcent", "lastcent_worker", "__mp_main__")
        if isinstance(path, str) and not (key in modules_before or is_ours or is_standard(path)):
            depth = str(name).count(".") + 1 + os.path.basename(path).startswith("__init__.")
            found[os.path.abspath(path)] = os.path.abspath(os.path.join(path, *[".."] * depth))
    return found


def is_installed(path: str) -> bool:
    return bool(re.search(r"[/\\](?:site|dist)-packages[/\\]", path))


def is_standard(path: str) -> bool:
    return is_within(path, _STANDARD) and not is_installed(path)


def is_within(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


def trace(error: BaseException) -> str:
    """Return an error as text: its traceback, from the target's own first frame."""
    import traceback

    frame = error.__traceback__
    while frame and (
        os.path.dirname(frame.tb_frame.f_code.co_filename) == _WORKER
        or frame.tb_frame.f_globals.get("__name__", "").startswith(("importlib", "asyncio"))
    ):
        frame = frame.tb_next
    parts = traceback.format_exception(type(error), error, frame, limit=-12)
    return "".join(part[:2000] for part in parts[-40:]).encode(errors="backslashreplace").decode()
