"""The commands that describe: list and explain."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from lastcent.reports._internal import Section, as_json, code, prose, setting

from .._clock import Clock
from .._contracts.spec import SECTIONS
from .._io.values import choices_of, fields_of
from .._settings.settings import settle
from . import options
from .output import say, show_sections

if TYPE_CHECKING:
    from .._contracts.spec import Spec


@click.command("list")
@options.declared("python")
def list_(python: str | None) -> None:
    """Show the contracts and the installed targets."""
    from .._contracts.registry import registry
    from .._settings.address import Address
    from .._targets.opening import installed

    contracts, broken = registry()
    calls = [f"{name:<20} {_signature(contract.oracle)}" for name, contract in contracts.items()]
    show_sections(
        "Contracts", [code("", *calls), *(prose("Warning", why) for why in broken.values())]
    )
    settings = settle({"python": python})
    here = Address("target", None, settings.address.folder, settings.address.python)
    names = [address.label for address in installed(here, settings, Clock())]
    none = "None. Add an entry point to the group lastcent.implementations, or check a file."
    show_sections("\nInstalled targets", [prose("", *names or [none])])


@click.command()
@click.argument("contract")
@options.rules_and_limits
def explain(contract: str, **flags: Any) -> None:
    """Show a contract's rule, a worked example, its house rules, limits and known faults."""
    from .._settings.specs import spec_of

    spec = spec_of(contract, settle(options.as_options(flags)))
    show_sections(spec.contract.name, _explanation(spec))
    say(
        "\nThe defaults are stipulated rules, not any operator's terms or an accounting standard.\n"
    )


def _explanation(spec: "Spec") -> Iterator[Section]:
    from lastcent.strategies._internal import Sweep

    from .._contracts.answers import named
    from .._contracts.spec import declaring_type

    oracle, generator = spec.oracle, spec.generator
    example = generator.admit_changed(oracle.example) or next(Sweep(generator, 0).cases())
    yield prose("Default", oracle.statement)
    yield code("Call", _signature(type(oracle)))
    yield prose("Example", as_json(example.case))
    yield prose("Working", *(step.text for step in oracle.explain(example.case)))
    yield prose("Answer", as_json(example.answer))
    yield prose(
        "Laws", *(law.text for law in oracle.laws(example.case, named(oracle, example.answer)))
    )
    for section in SECTIONS:
        fields = fields_of(declaring_type(spec.contract, section))
        lines = []
        for key, value in spec.values(section).items():
            notes = getattr(fields[key].type, "extra_json_schema", None) or {}
            choices = choices_of(fields[key].type)
            lines.append(
                f"{key}={setting(value)}: {notes.get('description', '')}"
                + (f" ({choices})" if choices else "")
            )
        yield prose(section.capitalize(), *lines)
    yield prose("Faults", *(f"{one.name}: {one.description}" for one in spec.contract.faults))


def _signature(oracle: Any) -> str:
    arguments = ", ".join(fields_of(oracle.input_type)) if oracle.spread else "x"
    return f"{oracle.name.replace('-', '_')}({arguments})"
