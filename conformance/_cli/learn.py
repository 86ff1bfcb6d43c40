"""The commands that describe: list and explain."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from lastcent.reports._sections import Section, code, prose
from lastcent.reports._text import as_json, setting

from .._settings import SECTIONS, settle
from .._values import choices_of, fields_of
from . import options
from .output import say, show_sections

if TYPE_CHECKING:
    from .._terms import Terms


@click.command("list")
@options.python
def list_(python: str | None) -> None:
    """Show the contracts and the installed targets."""
    from .._registry import registry
    from .._targets.address import Address
    from .._targets.opening import installed

    contracts, broken = registry()
    calls = [f"{name:<20} {_signature(contract.oracle)}" for name, contract in contracts.items()]
    show_sections(
        "Contracts", [code("", *calls), *(prose("Warning", why) for why in broken.values())]
    )
    settings = settle({"python": python})
    here = Address("target", None, settings.address.folder, settings.address.python)
    names = [address.label for address in installed(here, settings)]
    none = "None. Add an entry point to the group lastcent.implementations, or check a file."
    show_sections("\nInstalled targets", [prose("", *names or [none])])


@click.command()
@click.argument("contract")
@options.terms
def explain(contract: str, **flags: Any) -> None:
    """Show a contract's rule, a worked example, its house rules, limits and known faults."""
    from .._terms import terms_of

    terms = terms_of(contract, settle(options.as_options(flags)))
    show_sections(terms.contract.name, _explanation(terms))
    say(
        "\nThe defaults are stipulated rules, not any operator's terms or an accounting standard.\n"
    )


def _explanation(terms: "Terms") -> Iterator[Section]:
    from lastcent.strategies._sweep import Sweep

    from .._answers import named
    from .._terms import declaring_type

    oracle, generator = terms.oracle, terms.generator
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
        fields = fields_of(declaring_type(terms.contract, section))
        lines = []
        for key, value in terms.values(section).items():
            notes = getattr(fields[key].type, "extra_json_schema", None) or {}
            choices = choices_of(fields[key].type)
            lines.append(
                f"{key}={setting(value)}: {notes.get('description', '')}"
                + (f" ({choices})" if choices else "")
            )
        yield prose(section.capitalize(), *lines)
    yield prose("Faults", *(f"{one.name}: {one.description}" for one in terms.contract.faults))


def _signature(oracle: Any) -> str:
    arguments = ", ".join(fields_of(oracle.input_type)) if oracle.spread else "x"
    return f"{oracle.name.replace('-', '_')}({arguments})"
