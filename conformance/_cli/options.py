"""The flags that several commands share. Their values are read where the config's are."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from .._errors import CannotRun
from .._values import folded

F = TypeVar("F", bound=Callable[..., Any])


def flag(name: str, metavar: str, help: str, *, repeats: bool = False) -> Callable[[F], F]:
    callback = None if repeats else _only_one
    return click.option(f"--{name}", metavar=metavar, help=help, multiple=True, callback=callback)


def _only_one(_: click.Context, option: click.Parameter, values: tuple[str, ...]) -> str | None:
    """Of two targets, the last must not silently win."""
    if len(set(values)) > 1 and (option.name or "").endswith(("target", "exec", "url")):
        raise CannotRun(f"{option.opts[0]} is given twice. Check one target at a time.")
    return values[-1] if values else None


def together(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def apply(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


python = flag("python", "PATH", "Run a Python target under this interpreter (3.9 or later).")
header = flag(
    "header", "'NAME: VALUE'", "Send with each request; $NAME reads the environment.", repeats=True
)
seed = flag("seed", "N", "Make the same cases again.  [default: random]")
report = flag("report", "PATH", "Write a report: .json, .xml (JUnit), .md or .html.", repeats=True)
bisect = click.option(
    "--bisect", is_flag=True, help="For `git bisect run`: exit 125 unless it passes or fails."
)

naming = together(
    flag("target", "TARGET", "An entry point, a module, a file, or one function of either."),
    flag("exec", "COMMAND", "A program that speaks the line protocol."),
    flag("url", "URL", "A service that answers POST URL/CONTRACT."),
    python,
    header,
)
terms = together(
    flag("rule", "[CONTRACT.]KEY=VALUE", "Declare a house rule.", repeats=True),
    flag("limit", "[CONTRACT.]KEY=VALUE", "Declare a limit on the inputs tried.", repeats=True),
    flag("config", "FILE", "Use this config, not the nearest one."),
)
running = together(
    flag("contract", "NAME", "Check only this contract, which must be offered.", repeats=True),
    terms,
    flag("allow", "FAULT", "Tolerate exactly this known fault's answers.", repeats=True),
    flag("timeout", "SECONDS", "The time for one call.  [default: 10]"),
    flag("start-timeout", "SECONDS", "The time for a target to start.  [default: 60]"),
    flag("shrink-time", "SECONDS", "The time to shrink and diagnose.  [default: 60]"),
    click.option("--no-save", is_flag=True, help="Do not save failing cases in .lastcent/."),
    report,
)
searching = together(
    seed,
    flag("cases", "N", "Cases for each contract.  [default: 20000, or no cap with --time]"),
    flag("time", "SECONDS", "Time for each contract.  [default: 60, or no cap with --cases]"),
    flag("jobs", "N", "Search in this many processes.  [default: 1]"),
)


def as_options(flags: dict[str, Any]) -> dict[str, Any]:
    """Flags, as the keyword arguments of `check`. One that was not given leaves the config's."""
    options = {key: value for key, value in flags.items() if value not in (None, (), False)}
    if "contract" in options:
        options["contracts"] = ",".join(options.pop("contract"))
    for name in ("rule", "limit"):
        options[f"{name}s"] = _pairs(name, options.pop(name, ()))
    return options


def _pairs(name: str, given: tuple[str, ...]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for pair in given:
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not equals:
            raise CannotRun(f"--{name} {pair}: a value is missing. Write --{name} KEY=VALUE.")
        if any(folded(key) == folded(other) and value != pairs[other] for other in pairs):
            raise CannotRun(f"--{name} {key} is given twice, with different values. Keep one.")
        pairs[key] = value
    return pairs
