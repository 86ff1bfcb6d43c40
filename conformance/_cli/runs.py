"""The commands that give a verdict: check, replay and compare."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from lastcent.reports import Report

from .. import _api
from .._errors import CannotRun
from .._io.values import match
from .._settings.address import Address, is_same_url
from .._settings.config import NAMING
from .._settings.layers import overlaid
from .._settings.settings import (
    Settings,
    python_for,
    require_nearest_config,
    resolve_each_target,
    resolve_settings,
)
from . import options
from .output import show_report


@click.command()
@click.argument("name", metavar="[TARGET]", required=False)
@options.together(options.naming, options.searching, options.running, options.bisect)
def check(name: str | None, bisect: bool, **flags: Any) -> int:
    """Search for inputs on which a target is wrong.

    TARGET is a file, a module, an entry point or one of the config's named targets. With none,
    check all that the config names, or else every installed entry point.
    """
    if name is not None and flags["target"] is not None:
        raise CannotRun("The target is named twice. Give the argument or --target, not both.")
    if name is not None:
        flags["target"] = name
    return _finish(_api.check(**_options(flags, bisect)))


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@options.together(options.naming, options.running, options.declared("seed"), options.bisect)
@options.reading
def replay(files: tuple[str, ...], bisect: bool, **flags: Any) -> int:
    """Run recorded cases, and shrink what fails.

    FILE is a saved case, a JSON report, your own inputs as JSON, JSON Lines or CSV, or a folder.
    """
    settings, *others = resolve_each_target(_options(flags, bisect))
    if others:
        names = ", ".join(settings.target_names)
        raise CannotRun(f"The config has several targets. Choose one of {names}, with --target.")
    return _finish(_api.replay(files, settings))


def _side_flags(side: str) -> Any:
    return options.together(
        options.flag(f"{side}-python", "PATH", f"Run {side.upper()} under this interpreter."),
        options.flag(f"{side}-exec", "COMMAND", f"{side.upper()} is this program."),
        options.flag(f"{side}-url", "URL", f"{side.upper()} is this service."),
    )


@click.command()
@click.argument("names", metavar="[OLD] [NEW]", nargs=-1)
@options.together(
    _side_flags("old"), _side_flags("new"), options.declared("python"), options.declared("header")
)
@options.together(options.searching, options.running)
def compare(names: tuple[str, ...], header: tuple[str, ...], **flags: Any) -> int:
    """Find the inputs on which two targets differ.

    Each is a regression, a fix, or wrong in both. The status is 1 if there is a regression.
    One name serves both sides when they differ by --old-python or --new-python.
    """
    python = flags.pop("python")
    sides = [
        {key: flags.pop(f"{side}_{key}") for key in ("python", "exec", "url")}
        for side in ("old", "new")
    ]
    given = _options(flags, False)
    top = resolve_settings(given)
    unnamed = [side for side in sides if side["exec"] is None and side["url"] is None]
    if len(names) < len(unnamed) == 2 and any(side["python"] for side in sides):
        names *= 2
        if not names and top.address.kind == "target" and top.address.text:
            unnamed = []
    if len(names) != len(unnamed) or not all(names):
        raise CannotRun(
            "Name two targets: OLD NEW, or --old-exec, --old-url and their --new- twins."
        )
    settings = top
    for side, name in zip(unnamed, names, strict=True):
        side["target"] = name
    addresses = []
    for side in sides:
        own = top
        if match(side.get("target"), top.target_names):
            # Both sides are held to one set of rules, and those of NEW come last.
            own = settings = resolve_settings(given | {"target": side.pop("target")})
        addresses.append(_address(side, python, header, own))
    if settings.config is None and addresses[1].text != settings.address.text:
        require_nearest_config(addresses[1], settings.config_file)
    settings = replace(settings, flags={**settings.flags, "header": header})
    return _finish(_api.compare(addresses[0], addresses[1], settings))


def _address(
    side: dict[str, Any], python: str | None, headers: tuple[str, ...], settings: Settings
) -> Address:
    """A side that names no target is the one of its settings."""
    kinds = [kind for kind in NAMING if side.get(kind) is not None]
    if len(kinds) > 1:
        raise CannotRun("One side is named both as a program and as a service. Keep one.")
    address = Address(kinds[0], side[kinds[0]], Path.cwd()) if kinds else settings.address
    if address.kind == "target":
        return replace(
            address,
            python=python_for(python if side["python"] is None else side["python"], settings),
        )
    # The config's headers go only to the config's own URL.
    filed = settings.address.headers if is_same_url(address.text, settings.address.text) else ()
    headers = overlaid({"header": headers}, {"header": filed})["header"]
    return replace(address, python=side["python"], headers=headers if address.kind == "url" else ())


def _options(flags: dict[str, Any], bisect: bool) -> dict[str, Any]:
    # A case saved at one commit would change what the later ones are judged on.
    return options.as_options({**flags, "no_save": flags["no_save"] or bisect, "progress": True})


def _finish(report: Report) -> int:
    show_report(report)
    return report.exit_status
