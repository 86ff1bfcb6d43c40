"""Declares the flags that several commands share. Their values are read where the config's are."""

from collections.abc import Callable
from functools import reduce
from typing import Any, TypeVar

import click

from .._errors import CannotRun
from .._settings.config import NAMING
from .._settings.layers import pairs_of
from .._settings.options import KEYS_BY_FLAG, OPTIONS, Group
from .._settings.settings import Settings, resolve_settings

F = TypeVar("F", bound=Callable[..., Any])


def flag(name: str, metavar: str, help: str, *, repeats: bool = False) -> Callable[[F], F]:
    callback = None if repeats else _only_one
    return click.option(f"--{name}", metavar=metavar, help=help, multiple=True, callback=callback)


def _only_one(_: click.Context, option: click.Parameter, values: tuple[str, ...]) -> str | None:
    """Return the last value. Refuse two where the flag chooses the code that is checked."""
    if len(set(values)) > 1 and (option.name or "").endswith((*NAMING, "python", "config")):
        raise CannotRun(
            f"{option.opts[0]} is given twice. Keep one, or give each target a table "
            "[targets.NAME] in the config."
        )
    return values[-1] if values else None


def together(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    return lambda command: reduce(lambda inner, outer: outer(inner), decorators[::-1], command)


def declared(key: str) -> Callable[[Any], Any]:
    """Return the flag of the option with this config key."""
    option = OPTIONS[key]
    if option.kind is bool:
        return click.option(f"--{key}", is_flag=True, help=option.help)
    default = f"  [default: {option.default}]" if option.default else ""
    return flag(option.flag, option.metavar, option.help + default, repeats=option.many)


def _group(group: Group) -> Callable[[Any], Any]:
    return together(*(declared(key) for key, option in OPTIONS.items() if option.group == group))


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
    """Return the flags that were given, as the keyword arguments of `check`."""
    given = {key: value for key, value in flags.items() if value not in (None, (), False)}
    options = {KEYS_BY_FLAG.get(key, key): value for key, value in given.items()}
    if "contracts" in options:
        options["contracts"] = ",".join(options["contracts"])
    for name in ("rule", "limit"):
        options[f"{name}s"] = pairs_of(f"--{name}", "KEY=VALUE", options.pop(name, ()))
    return options


def rules_settings(flags: dict[str, Any]) -> Settings:
    """Return the settings of a command that runs no target, and so takes only a target's name."""
    settings = resolve_settings(as_options(flags))
    names = ", ".join(settings.target_names)
    if "target" in settings.flags:
        raise CannotRun(
            f"--target {settings.target}: the config has no target of that name. "
            f"Its named targets: {names or 'none'}."
        )
    return settings
