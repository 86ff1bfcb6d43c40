"""The commands that check one version: check and replay."""

from typing import Any

import click

from lastcent.reports import Report

from .. import _api
from .._errors import CannotRun
from .._settings.settings import (
    resolve_each_target,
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


def _options(flags: dict[str, Any], bisect: bool) -> dict[str, Any]:
    # A case saved at one commit would change what the later ones are judged on.
    return options.as_options({**flags, "no_save": flags["no_save"] or bisect, "progress": True})


def _finish(report: Report) -> int:
    show_report(report)
    return report.exit_status
