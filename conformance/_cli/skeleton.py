"""Writes the files of `lastcent init`: an adapter or a rule to fill in, and a config."""

import json
import textwrap
from pathlib import Path

from lastcent.reports._internal import as_json, visible

from .._clock import Clock
from .._contracts.contract import Contract
from .._contracts.own_rules import contracts_in
from .._contracts.registry import find_contract, load_oracles
from .._errors import CannotRun
from .._io.files import shown, unwritable
from .._settings.config import load_config
from .._settings.settings import Settings
from .._targets.modules import call_of, camel_case
from .._targets.transports import read_signature
from .output import say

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
