"""The command that compares two versions."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from .. import _api
from .._errors import CannotRun
from .._io.values import match
from .._settings.address import Address, is_same_url
from .._settings.config import NAMING
from .._settings.layers import overlaid
from .._settings.options import Words
from .._settings.settings import Settings, python_for, require_nearest_config, resolve_settings
from . import options
from .output import show_report

_Side = dict[str, Any]
"""What the flags say of one side: its `python`, and its `exec`, `url` or `target`."""


def _side_flags(side: str) -> Any:
    return options.together(
        options.flag(f"{side}-python", "PATH", f"Run {side.upper()} under this interpreter."),
        options.flag(f"{side}-exec", "COMMAND", f"{side.upper()} is this program."),
        options.flag(f"{side}-url", "URL", f"{side.upper()} is this service."),
    )


@click.command()
@click.argument("names", metavar="[OLD] [NEW]", nargs=-1)
@options.flag("since", "REF", "OLD is the same target at this git revision.")
@options.together(_side_flags("old"), _side_flags("new"), options.declared("python"))
@options.together(options.declared("header"), options.searching, options.running)
def compare(names: Words, since: str | None, header: Words, **flags: Any) -> int:
    """Find the inputs on which two versions differ.

    With no oracle, any difference fails. With one, each is a regression, a fix, or wrong in both,
    and only a regression fails. One name serves both sides with --since, --old-python or
    --new-python.
    """
    typed = [word for key, value in flags.items() if value for word in _shown(key, value)]
    python = flags.pop("python")
    old, new = (
        {key: flags.pop(f"{side}_{key}") for key in ("python", "exec", "url")}
        for side in ("old", "new")
    )
    given = options.as_options({**flags, "progress": True})
    settings = top = resolve_settings(given)
    (_name_both if since is None else _name_one)(old, new, names, top)
    addresses = []
    for side in (old, new):
        own = top
        if match(side.get("target"), top.target_names):
            # Both sides are held to one set of rules, and those of NEW come last.
            own = settings = resolve_settings(given | {"target": side.pop("target")})
        addresses.append(_address(side, python, header, own))
    if settings.config is None and addresses[1].text != settings.address.text:
        require_nearest_config(addresses[1], settings.config_file)
    flagged = {**settings.flags, "header": header}
    settings = replace(settings, flags=flagged, compared=(*typed, *names))
    addresses[0] = replace(addresses[0], is_old=True)
    return show_report(_api.compare(addresses[0], addresses[1], settings, since))


def _shown(key: str, value: str) -> list[str]:
    """Return the words of a flag that describes a side, without any secret."""
    if not key.startswith(("old_", "new_", "python")):
        return []
    kind = key.rpartition("_")[2]
    text = value if kind == "python" else Address(kind, value, Path()).shown_text
    return [f"--{key.replace('_', '-')}", text]


def _name_both(old: _Side, new: _Side, names: Words, top: Settings) -> None:
    unnamed = [side for side in (old, new) if side["exec"] is None and side["url"] is None]
    if len(names) < len(unnamed) == 2 and (old["python"] or new["python"]):
        names *= 2
        if not names and top.address.kind == "target" and top.address.text:
            unnamed = []
    if len(names) != len(unnamed) or not all(names):
        raise CannotRun(
            "Name two targets: OLD NEW, or --old-exec, --old-url and their --new- twins. "
            "Or name one, with --since REF."
        )
    for side, name in zip(unnamed, names, strict=True):
        side["target"] = name


def _name_one(old: _Side, new: _Side, names: Words, top: Settings) -> None:
    """Give both sides the one target that is named, or else the config's."""
    is_flagged = new["exec"] or new["url"]
    if not names and not is_flagged:
        names = top.target_names
    if len(names) + bool(is_flagged) > 1 or old["exec"] or old["url"]:
        choices = f" Choose one of {', '.join(names)}." if names[1:] else ""
        raise CannotRun(f"--since takes OLD from git, so it needs one target.{choices}")
    for side in (old, new):
        side |= {"exec": new["exec"], "url": new["url"], "target": names[0] if names else None}


def _address(side: _Side, python: str | None, headers: Words, settings: Settings) -> Address:
    """Return a side's address. One that names no target has that of its settings."""
    kinds = [kind for kind in NAMING if side.get(kind) is not None]
    if len(kinds) > 1:
        raise CannotRun("One side is named both as a program and as a service. Keep one.")
    address = Address(kinds[0], side[kinds[0]], Path.cwd()) if kinds else settings.address
    if address.kind == "target":
        python = python if side["python"] is None else side["python"]
        return replace(address, python=python_for(python, settings))
    # The config's headers go only to the config's own URL.
    filed = settings.address.headers if is_same_url(address.text, settings.address.text) else ()
    headers = overlaid({"header": headers}, {"header": filed})["header"]
    return replace(address, python=side["python"], headers=headers if address.kind == "url" else ())
