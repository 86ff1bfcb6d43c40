"""The commands that write files: init, export and render."""

import re
import sys
from itertools import islice
from pathlib import Path
from typing import Any

import click

from lastcent.reports._internal import encode, visible

from .._errors import CannotRun
from .._io.files import require_replaceable, shown, unwritable, write_whole
from .._settings.options import Words
from .._settings.settings import resolve_settings
from .._stored.report_files import check_paths, read_report, write_reports
from . import options
from .output import say, say_lines, show_report

_LANGUAGES = click.Choice(["python", "javascript"], case_sensitive=False)
_EXPORTED = 1000
_EXPORTED_LINE = re.compile(
    rb'\{"contract":"[^"]+","rules":\{.*\},"input":\{.*\},"expected":.*\}\s*'
)


@click.command()
@click.argument("function", metavar="[FILE:FUNCTION]", required=False)
@click.option("--language", type=_LANGUAGES, default="python", help="The adapter's language.")
@options.flag("contract", "NAME", "A contract to implement, if not the --oracle's.", repeats=True)
@options.together(options.declared("oracles"), options.declared("python"))
def init(
    function: str | None, language: str, contract: Words, oracle: Words, python: str | None
) -> None:
    """Write an adapter to fill in, and a config. No file is overwritten.

    Given a function of yours, write a rule for it to fill in, from its signature.
    """
    from .._contracts.own_rules import contracts_in
    from .._contracts.registry import find_contract, load_oracles
    from .skeleton import write_rule, write_skeleton

    if function is not None:
        if contract or oracle:
            raise CannotRun("A function gets a new rule. Leave out --contract and --oracle.")
        for line in write_rule(resolve_settings({"target": function, "python": python})):
            say(f"{visible(line)}\n")
        return
    if python is not None:
        raise CannotRun("--python is for `lastcent init FILE:FUNCTION`. Remove it.")
    files = resolve_settings({"oracles": oracle}).oracles
    load_oracles(files)
    own = [found.name for path in oracle for found in contracts_in(Path(path).resolve())]
    names = contract or own or ["refund-clawback"]
    contracts = dict.fromkeys(find_contract(name, "--contract") for name in names)
    for line in write_skeleton(language, list(contracts), [shown(path) for path in files]):
        say(f"{visible(line)}\n")


@click.command()
@click.argument("contract")
@options.flag("cases", "N", f"How many cases.  [default: {_EXPORTED}]")
@options.flag("output", "FILE", "Write here, not to standard output.")
@options.together(options.declared("seed"), options.rules_and_limits, options.named)
def export(contract: str, output: str | None, **flags: Any) -> None:
    """Write hard cases with their answers, as JSON Lines."""
    from lastcent.strategies._internal import Sweep

    from .._settings.binding import bind_named

    settings = options.rules_settings(flags)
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
        return all(map(_EXPORTED_LINE.fullmatch, file))


@click.command()
@click.argument("source", metavar="REPORT.json", type=click.Path(path_type=Path))
@options.declared("report")
def render(source: Path, report: Words) -> None:
    """Make other formats from a JSON report. With no --report, print it as text."""
    paths = list(map(Path, report))
    stored = read_report(source)
    check_paths(paths)
    if problems := write_reports(stored, paths):
        raise CannotRun(problems[0])
    if not paths:
        show_report(stored)
