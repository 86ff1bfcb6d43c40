"""Imports that found nothing. Code that catches one takes a path that production may not take."""

from __future__ import annotations

import os
import sys
from typing import Any


class Absent:
    """The last finder, which is asked only for what the others could not find."""

    def __init__(self) -> None:
        self.asked: dict[tuple[str, str], None] = {}
        """Each package, with the file that wanted it."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> None:
        frame = sys._getframe(1)
        while frame.f_back and "importlib" in str(frame.f_globals.get("__name__")):
            frame = frame.f_back
        # The standard library differs between systems and versions, and --python would not add it.
        if path is None and name not in getattr(sys, "stdlib_module_names", ()):
            self.asked[name, os.path.abspath(frame.f_code.co_filename)] = None

    def wanted_by(self, files: list[str]) -> list[str]:
        names = (name for name, file in list(self.asked) if file in files)
        return [name for name in dict.fromkeys(names) if name not in sys.modules]
