"""What the project's files declare for lastcent in a place or a form that it does not read.

Each finding is a few words for the last line of the output, and a sentence for a warning.
"""

import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from .._contracts.registry import is_meant_for_us, registry
from .._contracts.sections import SECTIONS
from .._errors import CannotRun
from .._io.files import read_text, shown
from .._io.values import folded, match
from .config import MAX_BYTES, Config, folders_above, names_a_target
from .settings import Settings

_MISNAMED = (".lastcent.toml", ".lastcent/*.toml", "lastcent.toml.txt", "lastcent.y*ml")


def stray_config(settings: Settings) -> Iterator[tuple[str, str]]:
    for folder in searched(settings.config_file):
        for table in _stray_tables(pyproject(folder), ()):
            yield (
                f"[{table}] not used",
                f"[{table}] in {shown(folder / 'pyproject.toml')} is outside lastcent's table, so "
                "it was not used. Start its name with tool.lastcent, as in "
                "[tool.lastcent.CONTRACT.rules].",
            )
        for pattern in () if settings.config_file.path else _MISNAMED:
            for path in sorted(folder.glob(pattern)):
                yield (
                    f"{shown(path)} not used",
                    f"{shown(path)} was not used. A config is a file called lastcent.toml.",
                )


def searched(config: Config) -> Iterator[Path]:
    """The folders in which a config was looked for."""
    for folder in folders_above(Path.cwd()):
        yield folder
        if config.path and not folder.parent.is_relative_to(config.folder):
            return


def pyproject(folder: Path) -> dict[str, Any]:
    # A file that this run does not use must not be able to stop it.
    with suppress(CannotRun, OSError, ValueError, RecursionError):
        if (path := folder / "pyproject.toml").is_file():
            return tomllib.loads(read_text(path, MAX_BYTES))
    return {}


def table_at(table: dict[str, Any], *keys: str) -> dict[str, Any]:
    for key in keys:
        inner = table.get(key)
        table = inner if isinstance(inner, dict) else {}
    return table


def _stray_tables(table: dict[str, Any], path: tuple[str, ...]) -> Iterator[str]:
    for key in table:
        inner, here = table_at(table, key), (*path, key)
        if tuple(map(folded, here)) == ("tool", "lastcent") or not inner:
            continue
        is_section = folded(key) in SECTIONS and path and match(path[-1], registry().contracts)
        has_targets = key == "targets" and any(map(names_a_target, inner.values()))
        if is_section or (len(here) < 3 and (has_targets or is_meant_for_us(key))):
            yield ".".join(here)
        elif len(here) < 4:
            yield from _stray_tables(inner, here)
