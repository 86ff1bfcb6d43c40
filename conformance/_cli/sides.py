"""Works out the two sides of `compare` from its names and flags."""

from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

from .._errors import CannotRun
from .._settings.address import Address
from .._settings.options import Words
from .._settings.settings import Settings, require_fitting, require_nearest_config, resolve_settings

_Side = dict[str, str]
"""The flags of one side: its `python`, and its `exec`, `url` or `target`."""


def sides_of(names: Words, since: bool, flags: dict[str, Any]) -> tuple[Address, Address, Settings]:
    """Return OLD, NEW and the settings that both are held to. With `since`, OLD is NEW for now."""
    sides: dict[str, _Side] = {"old": {}, "new": {}}
    words = ["--python", flags["python"]] if flags["python"] else []
    for side, key in product(sides, ("python", "exec", "url")):
        if (value := flags.pop(f"{side}_{key}")) is not None:
            sides[side][key] = value
            words += [f"--{side}-{key}", Address(key, value, Path()).shown_text]
    top = resolve_settings(flags)
    _give_names(sides["old"], sides["new"], names, since, top)
    old, new = (resolve_settings(flags | side) for side in sides.values())
    require_fitting(old.address, sides["old"])
    require_fitting(new.address, sides["new"])
    if top.config is None:
        require_nearest_config(new)
    held = next((settings for settings in (new, old) if settings.address.name), top)
    return replace(old.address, is_old=True), new.address, replace(held, compared=(*words, *names))


def _give_names(old: _Side, new: _Side, names: Words, since: bool, top: Settings) -> None:
    """Give a name to each side that is no program or service. A side with none is the config's."""
    if since and (old.keys() - {"python"} or names[1:]):
        raise CannotRun("--since takes OLD from git, so it needs one target.")
    if since:
        old |= {key: new[key] for key in new.keys() - {"python"}}
    unnamed = [side for side in (old, new) if side.keys() <= {"python"}]
    if unnamed[1:] and not names[1:] and (since or old or new):
        names = 2 * (names or top.target_names)
        unnamed = unnamed if names or not top.address.text else []
    if len(names) != len(unnamed):
        choices = f" The config has {', '.join(top.target_names)}." if top.target_names else ""
        raise CannotRun(
            "Name two targets: OLD NEW, or --old-exec, --old-url and their --new- twins. "
            f"Or name one, with --since REF.{choices}"
        )
    for side, name in zip(unnamed, names, strict=True):
        side["target"] = name
