"""The flags that several commands share. Their values are read where the config's are."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from .._errors import CannotRun
from .._io.values import folded
from .._settings.config import NAMING
from .._settings.options import OPTIONS, Group, help_of
from .._settings.settings import Settings, resolve_settings
from .output import complain

F = TypeVar("F", bound=Callable[..., Any])


def flag(name: str, metavar: str, help: str, *, repeats: bool = False) -> Callable[[F], F]:
    callback = None if repeats else _only_one
    return click.option(f"--{name}", metavar=metavar, help=help, multiple=True, callback=callback)


def _only_one(_: click.Context, option: click.Parameter, values: tuple[str, ...]) -> str | None:
    """The last value wins, except where the flag chooses the code that is checked."""
    if len(set(values)) > 1 and (option.name or "").endswith((*NAMING, "python", "config")):
        raise CannotRun(
            f"{option.opts[0]} is given twice. Keep one, or give each target a table "
            "[targets.NAME] in the config."
        )
    return values[-1] if values else None


def together(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def apply(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def declared(key: str) -> Callable[[Any], Any]:
    """The flag of the option with this config key."""
    option = OPTIONS[key]
    if option.kind is bool:
        return click.option(f"--{key}", is_flag=True, help=help_of(key))
    return flag(option.flag or key, option.metavar, help_of(key), repeats=option.many)


def _group(group: Group) -> Callable[[Any], Any]:
    return together(*(declared(key) for key, option in OPTIONS.items() if option.group == group))


bisect = click.option(
    "--bisect", is_flag=True, help="For `git bisect run`: exit 125 unless it passes or fails."
)
naming = _group("target")
searching = _group("search")
reading = _group("csv")
configuring = _group("config")
rules_and_limits = together(
    flag("rule", "[CONTRACT.]KEY=VALUE", "Declare a house rule.", repeats=True),
    flag("limit", "[CONTRACT.]KEY=VALUE", "Declare a limit on the inputs tried.", repeats=True),
    configuring,
)
named = flag("target", "NAME", "Use the settings of this named target of the config.")
running = together(rules_and_limits, _group("run"))


def as_options(flags: dict[str, Any]) -> dict[str, Any]:
    """Flags, as the keyword arguments of `check`. One that was not given leaves the config's."""
    options = {key: value for key, value in flags.items() if value not in (None, (), False)}
    if "contract" in options:
        options["contracts"] = ",".join(options.pop("contract"))
    if "oracle" in options:
        options["oracles"] = options.pop("oracle")
    for name in ("rule", "limit"):
        options[f"{name}s"] = _pairs(name, options.pop(name, ()))
    return options


def rules_settings(flags: dict[str, Any]) -> Settings:
    """The settings of a command that runs no target, and so takes only a target's name."""
    settings = resolve_settings(as_options(flags))
    names = ", ".join(settings.target_names)
    if flags.get("target") is not None and not settings.address.name:
        raise CannotRun(
            f"--target {flags['target']}: the config has no target of that name. "
            f"Its named targets: {names or 'none'}."
        )
    if names and not settings.address.name:
        complain(f"Using the config's top level. For the settings of {names}, add --target NAME.")
    return settings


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
