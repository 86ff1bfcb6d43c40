"""Finds a config, a file or a module as the test file would, wherever pytest was started."""

import os
import sys
import sysconfig
from itertools import takewhile
from pathlib import Path
from typing import Any

from .._io.files import shown
from .._settings.address import split_target
from .._settings.config import Config, folders_above, load_config
from .._settings.options import PATH_KEYS
from .._settings.settings import require_nearest_config, resolve_settings


def located(options: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Return the options of a test file in that folder, with the nearest config and paths."""
    found = dict(options)
    for key in ("config", "target", "python", *PATH_KEYS):
        value = options.get(key)
        if isinstance(value, list | tuple):
            found[key] = [_nearest(os.fspath(path), folder) for path in value]
        elif isinstance(value, str | os.PathLike):
            found[key] = _located(key, os.fspath(value), folder)
    return found if found.get("config") else with_config(found, load_config(None, folder))


def with_config(options: dict[str, Any], config: Config) -> dict[str, Any]:
    """Return the options with the config that was found for them, unless the target has another."""
    options = options | {"config": config.path}
    settings = resolve_settings(options)
    if settings.is_named_by_flag:
        require_nearest_config(settings.address, settings.config_file)
    return options


def _located(key: str, text: str, folder: Path) -> str:
    if key == "python" and not os.path.dirname(text):
        return text
    path = split_target(text)[0] if key == "target" else text
    # A bare word is a module, an entry point or one of the config's names.
    is_path = key != "target" or os.path.dirname(path) or Path(path).suffix
    return _nearest(path, folder) + text[len(path) :] if is_path else text


def _nearest(text: str, folder: Path) -> str:
    path = next((above / text for above in folders_above(folder) if (above / text).exists()), None)
    return text if path is None or (os.path.exists(text) and path.samefile(text)) else shown(path)


def import_paths() -> tuple[str, ...]:
    """Return what pytest, a conftest or the test file has added to the path of this process.

    The installed packages are left out, since the target may run under another interpreter.
    """
    # pytest applies its `pythonpath` before it loads plugins, ahead of the standard library.
    ahead = takewhile(lambda entry: entry != os.path.dirname(os.__file__), sys.path)
    at_start = sys.modules[__name__.rpartition(".")[0]].PATH_AT_START
    added = [*ahead, *(entry for entry in sys.path if entry not in at_start)]
    folders = dict.fromkeys(map(os.path.abspath, added))
    return tuple(f for f in folders if os.path.isdir(f) and f != sysconfig.get_path("scripts"))
