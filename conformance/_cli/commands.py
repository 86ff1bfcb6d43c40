"""The commands and their flags. A flag's value is read where the config's is.

A command imports the contracts only when it needs them, since they are slow to load.
"""

import re
import sys
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

import click

from lastcent.reports._internal import encode

from .. import _api
from .._clock import Clock
from .._errors import CannotRun
from .._io.files import require_replaceable, unwritable, write_whole
from .._settings.options import NAMING, OPTIONS, Words
from .._settings.settings import Settings, resolve_each_target, resolve_settings, resolve_sides
from .._stored.report_files import check_paths, read_report, write_reports
from .output import say_lines, show_report

_Decorator = Callable[[Callable[..., Any]], Any]

_LANGUAGES = click.Choice(["python", "javascript"], case_sensitive=False)
_EXPORTED = 1000
_EXPORTED_LINE = rb'\{"contract":"[^"]+","rules":\{.*\},"input":\{.*\},"expected":.*\}\s*'


def _flag(flag: str, metavar: str, help: str, key: str = "") -> _Decorator:
    """Declare a flag whose value is None if it is not given. With no metavar, it is a switch."""
    names = f"--{flag}", (key or flag).replace("-", "_")
    if not metavar:
        return click.option(*names, help=help, is_flag=True, callback=lambda _, __, on: on or None)
    return click.option(*names, help=help, metavar=metavar, multiple=True, callback=_value)


def _value(_: click.Context, flag: click.Parameter, values: Words) -> Words | str | None:
    """Return all the values of a flag that takes many, else the last. Two targets are refused."""
    key = flag.name or ""
    if values and key in OPTIONS and OPTIONS[key].many:
        return ",".join(values) if key == "contracts" else values
    if len(set(values)) > 1 and key.endswith((*NAMING, "python", "config")):
        advice = "Keep one, or give each target a table [targets.NAME] in the config."
        raise CannotRun(f"{flag.opts[0]} is given twice. {advice}")
    return values[-1] if values else None


def _command(*names: str) -> _Decorator:
    """Declare a command, with the flags of these groups and those that are named with dashes."""

    def declare(function: Callable[..., Any]) -> Any:
        command = lastcent.command(function.__name__.rstrip("_"))(function)
        for key, option in OPTIONS.items():
            if option.group in names or f"--{option.flag}" in names:
                default = f"  [default: {option.default}]" if option.default else ""
                _flag(option.flag, option.metavar, option.help + default, key)(command)
        return command

    return declare


_bisect = _flag("bisect", "", "For `git bisect run`: 125 skips a commit, 128 means a bad flag.")
_named = _flag("target", "NAME", "Use the settings of this named target of the config.")


def _without_target(flags: dict[str, Any]) -> Settings:
    """Return the settings of a command that runs no target, and so takes only a target's name."""
    settings = resolve_settings(flags)
    if "target" in settings.flags:
        names = f"Its named targets: {', '.join(settings.target_names) or 'none'}."
        raise CannotRun(f"--target {settings.target}: the config has no such target. {names}")
    return settings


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


@_command("target", "search", "config", "term", "run")
@click.argument("name", metavar="[TARGET]", required=False)
@_bisect
def check(name: str | None, target: str | None, bisect: bool | None, **flags: Any) -> int:
    """Search for inputs on which a target is wrong.

    TARGET is a file, a module, an entry point or one of the config's named targets. With none,
    check all that the config names, or else every installed entry point.
    """
    if name is not None and target is not None:
        raise CannotRun("The target is named twice. Give the argument or --target, not both.")
    # A case saved at one commit of a bisection would change what the later ones are judged on.
    flags |= {"no_save": flags["no_save"] or bisect, "progress": True}
    return show_report(_api.check(target if name is None else name, **flags))


@_command("target", "--seed", "config", "term", "run", "csv")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@_bisect
def replay(files: Words, bisect: bool | None, **flags: Any) -> int:
    """Run recorded cases, and shrink what fails.

    FILE is a saved case, a JSON report, your own inputs as JSON, JSON Lines or CSV, or a folder.
    """
    flags |= {"no_save": flags["no_save"] or bisect, "progress": True}
    settings, *others = resolve_each_target(flags)
    if others:
        names = ", ".join(settings.target_names)
        raise CannotRun(f"The config has several targets. Choose one of {names}, with --target.")
    return show_report(_api.replay(files, settings))


@_command("--python", "--header", "search", "config", "term", "run")
@click.argument("names", metavar="[OLD] [NEW]", nargs=-1)
@_flag("since", "REF", "OLD is the same target at this git revision.")
@_flag("old-python", "PATH", "Run OLD under this interpreter.")
@_flag("old-exec", "COMMAND", "OLD is this program.")
@_flag("old-url", "URL", "OLD is this service.")
@_flag("new-python", "PATH", "Run NEW under this interpreter.")
@_flag("new-exec", "COMMAND", "NEW is this program.")
@_flag("new-url", "URL", "NEW is this service.")
def compare(names: Words, since: str | None, **flags: Any) -> int:
    """Find the inputs on which two versions differ.

    With no oracle, any difference fails. With one, each is a regression, a fix, or wrong in both,
    and only a regression fails. One name serves both sides with --since, --old-python or
    --new-python.
    """
    old, new, settings = resolve_sides(names, since is not None, flags | {"progress": True})
    return show_report(_api.compare(old, new, settings, since))


@_command("config", "term", "--report", "csv", "audit")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@_named
@_flag("contract", "NAME", "The contract of the records. CSV needs it.", "contracts")
def audit(files: Words, **flags: Any) -> int:
    """Hold recorded answers against the oracle, with no target.

    FILE is CSV, a workbook, a case file, or a folder. A column is named for a field of the input
    (total), of a list's records (lines.price) or of the answer (expected.tax).

    Exit status: 0 if every record agrees, 1 if any differs, 2 if nothing could be compared, 3 if
    fewer than half of the records have an answer.
    """
    from .._audit.audit import audit as run_audit

    return show_report(run_audit(files, _without_target(flags), Clock()))


@_command("--python", "config")
@_named
def list_(**flags: Any) -> None:
    """Show what each contract is for, and the targets that are configured or installed."""
    from .learn import show_list

    show_list(_without_target(flags))


@_command("config", "term")
@click.argument("contract")
@_named
def explain(contract: str, **flags: Any) -> None:
    """Show a contract's rule, a worked example, its house rules, limits and known faults."""
    from .learn import show_explanation

    show_explanation(contract, _without_target(flags))


@_command("--oracle", "--python")
@click.argument("target", metavar="[FILE:FUNCTION]", required=False)
@click.option("--language", type=_LANGUAGES, default="python", help="The adapter's language.")
@_flag("contract", "NAME", "A contract to implement, if not the --oracle's.", "contracts")
def init(language: str, **flags: Any) -> None:
    """Write an adapter to fill in, and a config. No file is overwritten.

    Given a function of yours, write a rule for it to fill in, from its signature.
    """
    from .skeleton import write_adapter, write_rule

    if flags["target"] is None:
        write_adapter(resolve_settings(flags), is_python=language == "python")
    else:
        write_rule(resolve_settings(flags))


@_command("--seed", "config", "term")
@click.argument("contract")
@_named
@_flag("cases", "N", f"How many cases.  [default: {_EXPORTED}]")
@_flag("output", "FILE", "Write here, not to standard output.")
def export(contract: str, output: str | None, **flags: Any) -> None:
    """Write hard cases with their answers, as JSON Lines."""
    from lastcent.strategies._internal import Sweep

    from .._settings.binding import bind_named

    settings = _without_target(flags)
    bound = bind_named(contract, settings)
    head = {"contract": bound.contract.name, "rules": bound.values("rules")}
    hard = Sweep(bound.generator, settings.seed).cases()
    cases = islice(hard, settings.flags.get("cases", _EXPORTED))
    lines = (encode({**head, "input": case, "expected": right}) + b"\n" for case, right, _ in cases)
    if output:
        require_replaceable(Path(output), _is_export)
        try:
            write_whole(Path(output), lines)
        except OSError as error:
            raise unwritable(Path(output), error.strerror) from None
    else:
        say_lines(lines)
    print(f"seed {settings.seed}", file=sys.stderr)


def _is_export(path: Path) -> bool:
    with path.open("rb") as file:
        return all(re.fullmatch(_EXPORTED_LINE, line) for line in file)


@_command("--report")
@click.argument("source", metavar="REPORT.json", type=click.Path(path_type=Path))
def render(source: Path, report: Words | None) -> None:
    """Make other formats from a JSON report. With no --report, print it as text."""
    stored, paths = read_report(source), list(map(Path, report or ()))
    check_paths(paths)
    if problems := write_reports(stored, paths):
        raise CannotRun(problems[0])
    if not paths:
        show_report(stored)
