"""Settings and saved cases that the user may take to be in force, and that this run did not use."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from .._errors import CannotRun
from .._io.files import shown
from .._settings.config import NAMING, Config, folders_above, load_config
from .._settings.settings import Settings, top_level_only
from .._targets.target import Caveat

_RULES_OR_LIMITS = re.compile(r"^[ \t]*\[((?!tool\.)[\w-]+\.(?:rules|limits))\]", re.MULTILINE)


def passed_over(settings: Settings) -> Iterator[Caveat]:
    if not settings.files:
        yield from _saved_elsewhere(settings)
    if unnamed := top_level_only(settings):
        yield Caveat(*unnamed)
    yield from _stray_tables(settings.config_file)
    if settings.flags.keys().isdisjoint(NAMING):
        return
    own = _config_beside(settings.flags.get("target", ""))
    used = settings.config_file.path
    if own and "config" not in settings.flags and not (used and own.samefile(used)):
        yield Caveat(
            f"{shown(own)} not used",
            f"The config nearest to {settings.address.label} is {shown(own)}, but a config is "
            f"looked for from the current folder. To use that one, add --config {shown(own)}.",
        )


def _stray_tables(config: Config) -> Iterator[Caveat]:
    for table in _RULES_OR_LIMITS.findall(config.text) if config.prefix else ():
        yield Caveat(
            f"[{table}] not used",
            f"[{table}] is outside lastcent's table of the config, so it was not used. "
            f"Write [{config.prefix}{table}].",
        )


def _saved_elsewhere(settings: Settings) -> Iterator[Caveat]:
    project = settings.config_file.folder
    advice = {
        folder: "It is named for no target of the config. Rename it, or remove it."
        for folder in (project / ".lastcent" / "targets").glob("*")
        if folder.name not in settings.target_names
    }
    if not settings.config_file.path:
        advice |= {
            folder / ".lastcent": "With no config, only the current folder's are. Run from there."
            for folder in folders_above(project)
            if folder != project
        }
    for folder, text in advice.items():
        if any(folder.glob("**/*.json*")):
            yield Caveat(
                f"{shown(folder)} not replayed",
                f"The saved cases in {shown(folder)} were not replayed. {text}",
            )


def _config_beside(target: str) -> Path | None:
    """The config nearest to a target that is a file, with or without `:function`."""
    for path in map(Path, (target, target.rpartition(":")[0])):
        # A config that this run does not use must not be able to stop it.
        with suppress(CannotRun, OSError):
            if path.is_file():
                return load_config(None, path.resolve().parent).path
    return None
