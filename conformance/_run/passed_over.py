"""Settings and saved cases that the user may take to be in force, and that this run did not use."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from .._errors import CannotRun
from .._io.files import shown
from .._settings.config import folders_above, load_config
from .._settings.entry_points import stale_entry_points
from .._settings.layers import Layer, config_layers
from .._settings.settings import Settings, top_level_only
from .._settings.strays import stray_config
from .._targets.python_worker.origin import is_installed
from .._targets.target import Caveat, Target
from .slipped_flags import slipped_flags

_MOST_FILES = 50


def passed_over(settings: Settings, targets: Sequence[Target]) -> Iterator[Caveat]:
    """`targets` are those that were checked, but for the old side of a comparison."""
    if not settings.files:
        yield from _saved_elsewhere(settings)
    if unnamed := top_level_only(settings):
        yield Caveat(*unnamed)
    yield from (Caveat(*one) for one in (*stray_config(settings), *stale_entry_points(settings)))
    yield from slipped_flags(settings)
    yield from _copied_tables(settings)
    if "config" not in settings.flags:
        yield from _other_configs(settings, targets)


def _other_configs(settings: Settings, targets: Sequence[Target]) -> Iterator[Caveat]:
    used = settings.config_file.path
    files = [*filter(None, map(_file_of, targets)), *settings.oracles]
    # With no config at all, that of a package behind the adapter is likely to be meant.
    behind = [] if used else [file for one in targets for file in one.loaded.files[1:_MOST_FILES]]
    folders = {Path(file).parent: Path(file) for file in behind if not is_installed(file)}
    found = [*map(_nearest, [*files, *folders.values()]), *_configs_below(settings, files)]
    for path in dict.fromkeys(one.resolve() for one in found if one):
        if not (used and path.samefile(used)):
            yield Caveat(
                f"{shown(path)} not used",
                f"The config {shown(path)} was not used, since a config is looked for from the "
                f"current folder upward. To use it, add --config {shown(path)}. To end this note, "
                "name the one that you mean.",
            )


def _configs_below(settings: Settings, files: Sequence[Path]) -> Iterator[Path]:
    """Those that name the checked file. Whoever names no target may mean them all."""
    is_bare = not Layer(settings.flags).naming
    for pattern in ("*/lastcent.toml", "*/*/lastcent.toml"):
        for path in sorted(Path.cwd().glob(pattern)):
            with suppress(CannotRun, OSError):
                top, named = config_layers(load_config(path))
                layers = [layer for layer in (top, *named.values()) if layer.naming]
                names = {(path.parent / one.options.get("target", "")).resolve() for one in layers}
                if (is_bare and layers) or names & {file.resolve() for file in files}:
                    yield path


def _copied_tables(settings: Settings) -> Iterator[Caveat]:
    own = settings.address.name
    tables = {
        name: (layer.options, [replace(one, source="") for one in layer.declarations])
        for name, layer in config_layers(settings.config_file)[1].items()
    }
    first = next((name for name, table in tables.items() if table == tables.get(own)), own)
    if first != own:
        yield Caveat(
            f"{first} and {own} are the same target",
            f"The config's tables for {first} and {own} come to the same, so one target was "
            "checked twice. Have each name its own code.",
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


def _file_of(target: Target) -> Path | None:
    """A module's file, or the last file that a command names."""
    address = target.address
    words = (address.text or "").split()[:0:-1] if address.kind == "exec" else ()
    for path in (address.folder / name for name in (*target.loaded.files[:1], *words)):
        with suppress(OSError):
            if path.is_file() and not is_installed(str(path)):
                return path
    return None


def _nearest(file: Path) -> Path | None:
    # A config that this run does not use must not be able to stop it.
    with suppress(CannotRun, OSError):
        return load_config(None, file.resolve().parent).path
    return None
