"""Settings and saved cases that the user may take to be in force, and that this run did not use."""

import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from .._errors import CannotRun
from .._io.files import shown
from .._io.values import folded
from .._settings.address import Address
from .._settings.config import folders_above, load_config
from .._settings.entry_points import stale_entry_points
from .._settings.layers import config_layers
from .._settings.settings import Settings, top_level_only
from .._settings.strays import stray_config, table_at
from .._targets.opening import one_line
from .._targets.python_worker.origin import is_installed
from .._targets.target import Caveat, Target

_QUOTED = re.compile(r"\"[^\"]*\"|'[^']*'")
_JOINED = re.compile(r"&&|\s[|&]|;(\s|$)")


def passed_over(settings: Settings, targets: Sequence[Target]) -> Iterator[Caveat]:
    """`targets` are those that were checked, but for the old side of a comparison."""
    if not settings.files:
        yield from _saved_elsewhere(settings)
    if unnamed := top_level_only(settings):
        yield Caveat(*unnamed)
    yield from (Caveat(*one) for one in (*stray_config(settings), *stale_entry_points(settings)))
    yield from _lost_to_flags(settings)
    yield from _copied_tables(settings)
    yield from _second_command(settings.address)
    used = settings.config_file.path
    for target in () if "config" in settings.flags else dict.fromkeys(targets):
        own = _config_beside(target)
        if own and not (used and own.samefile(used)):
            yield Caveat(
                f"{shown(own)} not used",
                f"The config nearest to {target.address.label} is {shown(own)}, but a config is "
                f"looked for from the current folder. To use that one, add --config {shown(own)}.",
            )


def _lost_to_flags(settings: Settings) -> Iterator[Caveat]:
    flags, address = settings.flags, settings.address
    if flags.get("python") == "":
        yield Caveat(
            "--python is empty",
            "--python is empty, so it chose no interpreter. Give one, or leave the flag out.",
        )
    top, named = config_layers(settings.config_file)
    filed = named.get(address.name, top).options
    displaced = filed.get("exec") or filed.get("url")
    if displaced and flags.get("hints") and flags.get("target"):
        yield Caveat(
            "the config's own target not checked",
            f"{address.label} was checked in place of the config's target. If it was meant for "
            "--hints, which takes one path, name its folder there.",
        )
    if address.kind == "url" and _host(filed.get("url")) == _host(address.text):
        sent = {folded(header.partition(":")[0]) for header in address.headers}
        for name in (header.partition(":")[0] for header in filed.get("header", ())):
            # A line with no name may be a secret, from end to end.
            if folded(name) not in sent and name not in filed["header"]:
                yield Caveat(
                    f"the config's header {name} not sent",
                    f"The config's header {name} was not sent, since --header or --url replaces "
                    "the config's headers. If the service needs it, give it with --header.",
                )


def _copied_tables(settings: Settings) -> Iterator[Caveat]:
    tables, own = table_at(settings.config_file.table, "targets"), settings.address.name
    first = next((name for name, table in tables.items() if table == tables.get(own)), own)
    if first != own:
        yield Caveat(
            f"{first} and {own} are the same target",
            f"The config's tables for {first} and {own} are the same, so one target was checked "
            "twice. Have each name its own code.",
        )


def _host(url: str | None) -> list[str]:
    return (url or "").lower().split("/")[:3]


def _second_command(address: Address) -> Iterator[Caveat]:
    bare = _QUOTED.sub("''", address.text or "").strip() if address.kind == "exec" else ""
    starts = [line.split()[0] for line in one_line(bare).splitlines() if line.strip()]
    if (
        _JOINED.search(bare)
        or any(map(shutil.which, starts[1:]))
        or starts[1:2] == starts[:1] != []
    ):
        yield Caveat(
            "only the first command was run",
            "--exec uses no shell, so all that follows the first program went to it as arguments. "
            "Check each program by itself, or put a build step before the check.",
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


def _config_beside(target: Target) -> Path | None:
    """The config nearest to a module's file, or to the last file that a command names."""
    address = target.address
    words = (address.text or "").split()[:0:-1] if address.kind == "exec" else ()
    for path in (address.folder / name for name in (*target.loaded.files[:1], *words)):
        # A config that this run does not use must not be able to stop it.
        with suppress(CannotRun, OSError):
            if path.is_file() and not is_installed(str(path)):
                return load_config(None, path.resolve().parent).path
    return None
