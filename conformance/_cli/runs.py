"""The commands that give a verdict: check, replay and compare."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from lastcent.reports import Report

from .. import _api
from .._errors import CannotRun
from .._settings.address import Address
from .._settings.settings import Settings, settle
from . import options
from .output import show_report

SKIP_COMMIT = 125


@click.command()
@click.argument("name", metavar="[TARGET]", required=False)
@options.together(options.naming, options.searching, options.running, options.bisect)
def check(name: str | None, bisect: bool, **flags: Any) -> int:
    """Search for inputs on which a target is wrong.

    With no TARGET, check the config's, or else every installed entry point.
    """
    if name is not None and flags["target"] is not None:
        raise CannotRun("The target is named twice. Give the argument or --target, not both.")
    if name is not None:
        flags["target"] = name
    return _finish(_api.check(**_options(flags, bisect)), bisect)


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@options.together(options.naming, options.running, options.declared("seed"), options.bisect)
@options.reading
def replay(files: tuple[str, ...], bisect: bool, **flags: Any) -> int:
    """Run recorded cases, and shrink what fails.

    FILE is a saved case, a JSON report, your own inputs as JSON, JSON Lines or CSV, or a folder.
    """
    return _finish(_api.replay(files, settle(_options(flags, bisect))), bisect)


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
    sides = [
        {key: flags.pop(f"{side}_{key}") for key in ("python", "exec", "url")}
        for side in ("old", "new")
    ]
    settings = settle(_options(flags, False))
    settings = replace(settings, flags={**settings.flags, "header": header})
    in_python = [side for side in sides if side["exec"] is None and side["url"] is None]
    if len(names) < len(in_python) == 2 and any(side["python"] for side in sides):
        names = (names or (settings.address.text or "",)) * 2
    if len(names) != len(in_python) or not all(names):
        raise CannotRun(
            "Name two targets: OLD NEW, or --old-exec, --old-url and their --new- twins."
        )
    for side, name in zip(in_python, names, strict=True):
        side["target"] = name
    old, new = (_address(side, header, settings) for side in sides)
    return _finish(_api.compare(old, new, settings), False)


def _address(side: dict[str, Any], headers: tuple[str, ...], settings: Settings) -> Address:
    kinds = [kind for kind in ("target", "exec", "url") if side.get(kind) is not None]
    if len(kinds) > 1:
        raise CannotRun("One side is named both as a program and as a service. Keep one.")
    kind = kinds[0]
    python = side["python"] or (settings.address.python if kind == "target" else None)
    return Address(kind, side[kind], Path.cwd(), python, headers if kind == "url" else ())


def _options(flags: dict[str, Any], bisect: bool) -> dict[str, Any]:
    # A case saved at one commit would change what the later ones are judged on.
    return options.as_options({**flags, "no_save": flags["no_save"] or bisect, "progress": True})


def _finish(report: Report, bisect: bool) -> int:
    show_report(report)
    return SKIP_COMMIT if bisect and report.exit_status in (2, 3) else report.exit_status
