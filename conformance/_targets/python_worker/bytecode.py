"""Bytecode is keyed by size and whole seconds, so after a quick edit a stale copy could run."""

from __future__ import annotations

import os
import sys
from importlib.machinery import SourceFileLoader
from typing import Any

from .origin import is_installed, is_standard


def distrust_old_bytecode() -> None:
    """Write none, and read none of the user's that is older than its source."""
    sys.dont_write_bytecode = True
    loader: Any = SourceFileLoader
    read = loader.get_data

    def get_data(self: SourceFileLoader, path: str) -> bytes:
        is_own = path != self.path and not (is_installed(self.path) or is_standard(self.path))
        if is_own and str(path).endswith(".pyc") and _changed(path) <= _changed(self.path):
            # Python then compiles the source, as it does when there is no bytecode.
            raise OSError(path)
        data: bytes = read(self, path)
        return data

    loader.get_data = get_data


def _changed(path: str) -> int:
    status = os.stat(path)
    return max(status.st_mtime_ns, status.st_ctime_ns)
