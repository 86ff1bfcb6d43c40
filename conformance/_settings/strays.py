"""What the project's files declare for lastcent in a place or a form that it does not read.

Each finding is a few words for the last line of the output, and a sentence for a warning.
"""

import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from .._contracts.registry import GROUP, TARGETS_GROUP, is_meant_for_us, registry
from .._contracts.sections import SECTIONS
from .._errors import CannotRun
from .._io.files import read_text, shown
from .._io.values import folded, match
from .config import MAX_BYTES, Config, folders_above
from .settings import Settings

_MISNAMED = (".lastcent.toml", ".lastcent/*.toml", "lastcent.toml.txt", "lastcent.y*ml")


def stray_config(settings: Settings) -> Iterator[tuple[str, str]]:
    for folder in _searched(settings.config_file):
        for table in _stray_tables(_pyproject(folder), ()):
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


def stale_entry_points(settings: Settings) -> Iterator[tuple[str, str]]:
    """An edit to an entry point takes effect only when its package is installed again."""
    for folder in _searched(settings.config_file):
        tables = _table(_table(_pyproject(folder), "project"), "entry-points")
        for group in (GROUP, TARGETS_GROUP):
            for name, value in _table(tables, group).items():
                if _is_stale(group, name, str(value), settings):
                    yield (
                        f"the entry point {name} is not installed as declared",
                        f"{shown(folder / 'pyproject.toml')} declares {name} as {value}, which is "
                        "not what is installed. Install the project again.",
                    )


def _is_stale(group: str, name: str, value: str, settings: Settings) -> bool:
    address = settings.address
    is_named = address.kind == "target" and address.text in (None, name)
    # What another interpreter has installed cannot be seen from here.
    if group == TARGETS_GROUP and (address.python or not is_named):
        return False
    installed = {point.value.replace(" ", "") for point in entry_points(group=group, name=name)}
    if not installed:
        return address.text is None if group == TARGETS_GROUP else not settings.contracts
    return value.replace(" ", "") not in installed


def _searched(config: Config) -> Iterator[Path]:
    """The folders in which a config was looked for."""
    for folder in folders_above(Path.cwd()):
        yield folder
        if config.path and not folder.parent.is_relative_to(config.folder):
            return


def _pyproject(folder: Path) -> dict[str, Any]:
    # A file that this run does not use must not be able to stop it.
    with suppress(CannotRun, ValueError, RecursionError):
        if (path := folder / "pyproject.toml").is_file():
            return tomllib.loads(read_text(path, MAX_BYTES))
    return {}


def _table(outer: Mapping[str, Any], key: str) -> dict[str, Any]:
    inner = outer.get(key)
    return inner if isinstance(inner, dict) else {}


def _stray_tables(table: Mapping[str, Any], path: tuple[str, ...]) -> Iterator[str]:
    for key in table:
        inner, here = _table(table, key), (*path, key)
        if tuple(map(folded, here)) == ("tool", "lastcent") or not inner:
            continue
        if (
            folded(key) in SECTIONS
            and path
            and match(path[-1], registry().contracts)
            or path in ((), ("tool",))
            and len(key) < 11
            and is_meant_for_us(key)
        ):
            yield ".".join(here)
        elif len(here) < 4:
            yield from _stray_tables(inner, here)
