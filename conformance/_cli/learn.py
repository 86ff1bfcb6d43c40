"""Writes the text of `list` and `explain`."""

import re
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import inspect as types

from lastcent.reports._internal import Section, as_json, code, prose, setting
from lastcent.strategies._internal import Sweep

from .._clock import Clock
from .._contracts import SECTIONS
from .._contracts.answers import named
from .._contracts.bound import BoundContract, declaring_type
from .._contracts.registry import load_oracles, registry
from .._io.values import fields_of
from .._settings.address import Address
from .._settings.binding import bind_named
from .._settings.settings import Settings, resolve_settings
from .._targets.modules import call_of
from .._targets.transports import installed
from .output import say, show_sections


def show_list(settings: Settings) -> None:
    load_oracles(settings.oracles)
    contracts, broken = registry()
    rows = _rows({name: _purpose(contract.oracle) for name, contract in contracts.items()})
    show_sections("Contracts", [rows, *(prose("Warning", why) for why in broken.values())])
    say("\n`lastcent explain CONTRACT` shows how one is called, with an example.\n")
    if settings.target_names:
        given = ({"config": settings.config, "target": name} for name in settings.target_names)
        texts = {own.address.name: own.address.shown_text for own in map(resolve_settings, given)}
        show_sections("\nTargets in the config", [_rows(texts)])
    here = Address("target", None, settings.address.folder, settings.python)
    names = [address.label for address in installed(here, settings, Clock())]
    none = "None. Add an entry point to the group lastcent.implementations, or check a file."
    show_sections("\nInstalled targets", [prose("", *names or [none])])


def _rows(texts: Mapping[str, str | None]) -> Section:
    width = max(map(len, texts))
    return code("", *(f"{name:<{width}}  {text}" for name, text in texts.items()))


def _purpose(oracle: Any) -> str:
    first_sentence = re.split(r"(?<=[.!?])\s", oracle.statement.strip())[0]
    return textwrap.shorten(str(oracle.purpose or first_sentence), 100, placeholder=" ...")


def show_explanation(contract: str, settings: Settings) -> None:
    bound = bind_named(contract, settings)
    show_sections(bound.contract.name, _explanation(bound))
    say("\nThe defaults are stipulated rules, not an operator's terms or an accounting standard.\n")


def _explanation(bound: BoundContract) -> Iterator[Section]:
    oracle, generator = bound.oracle, bound.generator
    example = generator.admit_changed(oracle.example) or next(Sweep(generator, 0).cases())
    call = call_of(bound.contract)
    yield prose("Default", oracle.statement)
    yield code("Call", f"{call.function}({', '.join(call.fields) if call.spread else 'x'})")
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
