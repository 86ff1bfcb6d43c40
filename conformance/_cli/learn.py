"""Introduces the contracts: the text of `list` and `explain`, and the files that `init` writes."""

import json
import re
import textwrap
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from msgspec import inspect as types

from lastcent.reports._internal import Section, as_json, code, prose, setting, visible
from lastcent.strategies._internal import Sweep

from .._clock import Clock
from .._contracts.answers import named
from .._contracts.bound import BoundContract, declaring_type
from .._contracts.contract import Contract
from .._contracts.own_rules import contracts_in
from .._contracts.registry import find_contract, load_oracles, registry
from .._contracts.sections import SECTIONS
from .._errors import CannotRun
from .._io.files import shown, unwritable
from .._io.values import fields_of
from .._settings.address import Address
from .._settings.binding import bind_named
from .._settings.config import load_config
from .._settings.settings import Settings, resolve_settings
from .._targets.modules import call_of, camel_case
from .._targets.transports import installed, read_signature
from .output import say, show_sections

_ABOUT_A_RULE = '"""A rule for lastcent. Each kind below says which values are tried."""\n\n'
_RULE_BODY = '''    """State the rule here, in the words of your terms."""
    # Work the answer out from those terms, and do not call the code under check.
    # Arithmetic here is exact. lastcent.oracles has `rounded(x, "half-up", places=2)`,
    # `require(condition)` for inputs that are not valid, and `@law` for a rule with no one answer.
    raise NotImplementedError("write the right answer here")
'''

_ABOUT = "Connects your code to lastcent. `lastcent explain CONTRACT` gives each rule."
_INTEGERS = "An integer arrives as a Number, or as a BigInt beyond 2^53. You may return either."
_HINT = "# Declare house rules and limits in [CONTRACT.rules] and [CONTRACT.limits] tables."
_DEFAULT = "refund-clawback"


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


def write_adapter(settings: Settings, is_python: bool) -> None:
    """Write an adapter for the contracts that are asked for, or else those of the rules' files."""
    if "python" in settings.flags:
        raise CannotRun("--python is for `lastcent init FILE:FUNCTION`. Remove it.")
    load_oracles(settings.oracles)
    files = (Path(path).resolve() for path in settings.flags.get("oracles", ()))
    names = settings.flags.get("contracts") or [own.name for f in files for own in contracts_in(f)]
    contracts = dict.fromkeys(find_contract(name, "--contract") for name in names or [_DEFAULT])
    adapter = Path("lastcent_adapter.py" if is_python else "lastcent_adapter.mjs")
    text = f'"""{_ABOUT}"""\n' if is_python else f"// {_ABOUT}\n// {_INTEGERS}\n"
    text += "".join(_function(contract, is_python) for contract in contracts)
    names, oracles = [contract.name for contract in contracts], list(map(shown, settings.oracles))
    _write(adapter, text, target=str(adapter), contracts=names, oracles=oracles)
    _tell(f"Next: call your code from {adapter}, then run `lastcent check`.")


def write_rule(settings: Settings) -> None:
    """Write a rule for the function that the settings name."""
    if settings.flags.keys() & {"contracts", "oracles"}:
        raise CannotRun("A function gets a new rule. Leave out --contract and --oracle.")
    signature = read_signature(settings.address, settings, Clock())
    if not signature.chosen:
        raise CannotRun(f"{signature.name} takes no arguments, so there is nothing to vary.")
    rule = Path(f"{signature.name}_rule.py")
    text = _ABOUT_A_RULE + signature.skeleton("oracle") + _RULE_BODY
    names, python = [signature.name.replace("_", "-")], settings.flags.get("python")
    _write(rule, text, target=settings.target, contracts=names, oracles=[str(rule)], python=python)
    _tell(f"Next: write the right answer in {rule}, check its kinds, then run `lastcent check`.")


def _write(path: Path, text: str, **keys: object) -> None:
    """Write a file, and a config with those keys that have a value, unless there is one."""
    lines = [f"{key} = {json.dumps(keys[key], ensure_ascii=False)}" for key in keys if keys[key]]
    config = load_config(None).path
    if not config or config.parent != Path.cwd():
        _create(path, text)
        _create(Path("lastcent.toml"), "\n".join([*lines, "", _HINT, ""]))
    elif path.exists():
        raise CannotRun(f"{path} and a config are already here. Move them to start afresh.")
    else:
        _create(path, text)
        _tell(f"Kept {shown(config)}. To use {path}, set these keys there:", *lines)


def _function(contract: Contract, is_python: bool) -> str:
    oracle, call = contract.oracle.under({}), call_of(contract)
    if oracle.raced:
        pairs = zip(oracle.example["steps"], oracle.answer(oracle.example), strict=True)
        calls = (f"{as_json(step[0])} gives {as_json(results[0])}" for step, results in pairs)
        example = f"Run one command on the book of that name. In turn, {'; '.join(calls)}."
    else:
        example = f"{json.dumps(oracle.example)} gives {json.dumps(oracle.answer(oracle.example))}"
    fields, comment = ", ".join(call.fields), "    # " if is_python else "// "
    example = textwrap.fill(example, 88, initial_indent=comment, subsequent_indent=comment)
    arguments = fields if call.spread else "x" if is_python else f"{{ {fields} }}"
    to_do = f'("call your own {contract.name} code here")'
    if is_python:
        head = f"def {call.function}({arguments}):"
        return f"\n\n{head}\n{example}\n    raise NotImplementedError{to_do}\n"
    head = f"export async function {camel_case(call.function)}({arguments})"
    return f"\n{example}\n{head} {{\n  throw new Error{to_do};\n}}\n"


def _create(path: Path, text: str) -> None:
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
        _tell(f"Wrote {path}.")
    except FileExistsError:
        _tell(f"Kept {path}, which was already here.")
    except OSError as error:
        raise unwritable(path, error.strerror) from None


def _tell(*lines: str) -> None:
    say("\n    ".join(map(visible, lines)) + "\n")
