"""The list of commands, and the two that check one version: check and replay."""

from typing import Any

import click

from .. import _api
from .._errors import CannotRun
from .._settings.settings import resolve_each_target
from . import options
from .audit import audit
from .compare import compare
from .learn import explain, list_
from .output import show_report
from .write import export, init, render

_BISECT = "For `git bisect run`: exit 125 to skip a commit, 128 for a bad flag."
_bisect = click.option("--bisect", is_flag=True, help=_BISECT)


@click.group(
    context_settings={"help_option_names": ["-h", "--help"]},
    invoke_without_command=True,
    subcommand_metavar="COMMAND [ARGS]...",
)
@click.version_option(package_name="lastcent", message="lastcent %(version)s")
@click.pass_context
def lastcent(context: click.Context) -> None:
    """Check code that handles money against exact oracles.

    Exit status: 0 pass, 1 fail, 2 could not run, 3 inconclusive, 130 interrupted.
    """
    # Some versions of click end a bare command with status 0, which a gate would take for a pass.
    if context.invoked_subcommand is None:
        raise click.UsageError(f"Name a command.\n\n{context.get_help().partition(chr(10) * 2)[2]}")


@lastcent.command()
@click.argument("name", metavar="[TARGET]", required=False)
@options.together(options.naming, options.searching, options.running, _bisect)
def check(name: str | None, bisect: bool, **flags: Any) -> int:
    """Search for inputs on which a target is wrong.

    TARGET is a file, a module, an entry point or one of the config's named targets. With none,
    check all that the config names, or else every installed entry point.
    """
    if name is not None and flags["target"] is not None:
        raise CannotRun("The target is named twice. Give the argument or --target, not both.")
    if name is not None:
        flags["target"] = name
    return show_report(_api.check(**_options(flags, bisect)))


@lastcent.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@options.together(options.naming, options.running, options.declared("seed"), _bisect)
@options.reading
def replay(files: tuple[str, ...], bisect: bool, **flags: Any) -> int:
    """Run recorded cases, and shrink what fails.

    FILE is a saved case, a JSON report, your own inputs as JSON, JSON Lines or CSV, or a folder.
    """
    settings, *others = resolve_each_target(_options(flags, bisect))
    if others:
        names = ", ".join(settings.target_names)
        raise CannotRun(f"The config has several targets. Choose one of {names}, with --target.")
    return show_report(_api.replay(files, settings))


def _options(flags: dict[str, Any], bisect: bool) -> dict[str, Any]:
    # A case saved at one commit would change what the later ones are judged on.
    return options.as_options({**flags, "no_save": flags["no_save"] or bisect, "progress": True})


for _command in (compare, audit, list_, explain, init, export, render):
    lastcent.add_command(_command)
