"""The commands that describe: list and explain."""

import re
import textwrap
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import click
from msgspec import inspect as types

from lastcent.reports._internal import Section, as_json, code, prose, setting

from .._clock import Clock
from .._contracts.sections import SECTIONS
from .._io.values import fields_of
from .._settings.settings import python_for, resolve_settings
from . import options
from .output import say, show_sections

if TYPE_CHECKING:
    from .._contracts.bound import BoundContract


@click.command("list")
@options.together(options.declared("python"), options.configuring, options.named)
def list_(python: str | None, **flags: Any) -> None:
    """Show what each contract is for, and the targets that are configured or installed."""
    from .._contracts.registry import load_oracles, registry
    from .._settings.address import Address
    from .._targets.transports import installed

    settings = options.rules_settings(flags)
    load_oracles(settings.oracles)
    contracts, broken = registry()
    rows = _rows({name: _purpose(contract.oracle) for name, contract in contracts.items()})
    show_sections("Contracts", [rows, *(prose("Warning", why) for why in broken.values())])
    say("\n`lastcent explain CONTRACT` shows how one is called, with an example.\n")
    if settings.target_names:
        given = ({"config": settings.config, "target": name} for name in settings.target_names)
        named = {own.address.name: own.address.shown_text for own in map(resolve_settings, given)}
        show_sections("\nTargets in the config", [_rows(named)])
    here = Address("target", None, settings.address.folder, python_for(python, settings))
    names = [address.label for address in installed(here, settings, Clock())]
    none = "None. Add an entry point to the group lastcent.implementations, or check a file."
    show_sections("\nInstalled targets", [prose("", *names or [none])])


def _rows(texts: Mapping[str, str | None]) -> Section:
    width = max(map(len, texts))
    return code("", *(f"{name:<{width}}  {text}" for name, text in texts.items()))


def _purpose(oracle: Any) -> str:
    first_sentence = re.split(r"(?<=[.!?])\s", oracle.statement.strip())[0]
    return textwrap.shorten(str(oracle.purpose or first_sentence), 100, placeholder=" ...")


@click.command()
@click.argument("contract")
@options.together(options.rules_and_limits, options.named)
def explain(contract: str, **flags: Any) -> None:
    """Show a contract's rule, a worked example, its house rules, limits and known faults."""
    from .._settings.binding import bind_named

    bound = bind_named(contract, options.rules_settings(flags))
    show_sections(bound.contract.name, _explanation(bound))
    say("\nThe defaults are stipulated rules, not an operator's terms or an accounting standard.\n")


def _explanation(bound: "BoundContract") -> Iterator[Section]:
    from lastcent.strategies._internal import Sweep

    from .._contracts.answers import named
    from .._contracts.bound import declaring_type

    oracle, generator = bound.oracle, bound.generator
    example = generator.admit_changed(oracle.example) or next(Sweep(generator, 0).cases())
    yield prose("Default", oracle.statement)
    yield code("Call", _signature(type(oracle)))
    yield prose("Example", as_json(example.case))
    yield prose("Working", *(step.text for step in oracle.explain(example.case)))
    if oracle.basis == "oracle":
        yield prose("Answer", as_json(example.answer))
    laws = oracle.laws(example.case, named(oracle, example.answer))
    yield prose("Laws", *(law.text for law in laws))
    for section in SECTIONS:
        fields = fields_of(declaring_type(bound.contract, section))
        values = bound.values(section).items()
        lines = (f"{key}={setting(value)}: {_about(fields[key].type)}" for key, value in values)
        yield prose(section.capitalize(), *lines)
    faults = bound.contract.faults
    yield prose("Faults", *(f"{fault.name}: {fault.description}" for fault in faults))


def _about(kind: Any) -> str:
    """Return a setting's description, with the values that it may take if they are few."""
    text = (getattr(kind, "extra_json_schema", None) or {}).get("description", "")
    while isinstance(kind, types.Metadata | types.CollectionType):
        kind = kind.type if isinstance(kind, types.Metadata) else kind.item_type
    choices = kind.values if isinstance(kind, types.LiteralType) else ()
    return f"{text} ({', '.join(map(str, choices))})" if choices else text


def _signature(oracle: Any) -> str:
    called_with = oracle.call_type if oracle.raced else oracle.input_type
    arguments = ", ".join(fields_of(called_with)) if oracle.spread or oracle.raced else "x"
    return f"{oracle.name.replace('-', '_')}({arguments})"
