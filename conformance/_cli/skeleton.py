"""Writes the files of `lastcent init`: an adapter or a rule to fill in, and a config."""

import json
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

from lastcent.reports._internal import as_json

from .._clock import Clock
from .._contracts.contract import Contract
from .._errors import CannotRun
from .._io.files import shown, unwritable
from .._settings.config import load_config
from .._settings.settings import Settings
from .._targets.offers import call_of, camel_case
from .._targets.transports import read_signature

_PYTHON_FUNCTION = """

def {function}({arguments}):
{example}
    raise NotImplementedError("call your own {name} code here")
"""

_JAVASCRIPT_FUNCTION = """
{example}
export async function {camel_case}({arguments}) {{
  throw new Error("call your own {name} code here");
}}
"""

_ABOUT_A_RULE = '''"""A rule for lastcent. Each kind below says which values are tried."""

'''
_RULE_BODY = '''    """State the rule here, in the words of your terms."""
    # Work the answer out from those terms, and do not call the code under check.
    # Arithmetic here is exact. lastcent.oracles has `rounded(x, "half-up", places=2)`,
    # `require(condition)` for inputs that are not valid, and `@law` for a rule with no one answer.
    raise NotImplementedError("write the right answer here")
'''

_ABOUT = "Connects your code to lastcent. `lastcent explain CONTRACT` gives each rule."
_INTEGERS = "An integer arrives as a Number, or as a BigInt beyond 2^53. You may return either."


def write_skeleton(
    language: str, contracts: list[Contract], oracles: Sequence[str] = ()
) -> Iterator[str]:
    """Write what is missing, and say what was done."""
    is_python = language == "python"
    adapter = Path("lastcent_adapter.py" if is_python else "lastcent_adapter.mjs")
    text = f'"""{_ABOUT}"""\n' if is_python else f"// {_ABOUT}\n// {_INTEGERS}\n"
    text += "".join(_function(contract, is_python) for contract in contracts)
    names = [contract.name for contract in contracts]
    yield from _write(adapter, text, target=str(adapter), contracts=names, oracles=oracles)
    yield f"Next: call your code from {adapter}, then run `lastcent check`."


def write_rule(settings: Settings) -> Iterator[str]:
    """Write a rule for the function that the settings name, and say what was done."""
    address = settings.address
    signature = read_signature(address, settings, Clock())
    if not signature.chosen:
        raise CannotRun(f"{signature.name} takes no arguments, so there is nothing to vary.")
    rule = Path(f"{signature.name}_rule.py")
    text = _ABOUT_A_RULE + signature.skeleton("oracle") + _RULE_BODY
    names, python = [signature.name.replace("_", "-")], str(settings.flags.get("python", ""))
    yield from _write(
        rule, text, target=address.text, contracts=names, oracles=[str(rule)], python=python
    )
    yield f"Next: write the right answer in {rule}, check its kinds, then run `lastcent check`."


def _write(path: Path, text: str, **keys: object) -> Iterator[str]:
    """Write a file, and a config with those keys that have a value, unless there is one."""
    lines = [f"{key} = {json.dumps(keys[key], ensure_ascii=False)}" for key in keys if keys[key]]
    existing = load_config(None)
    configured = existing.path is not None and existing.folder == Path.cwd()
    if configured and path.exists():
        raise CannotRun(f"{path} and a config are already here. Move them to start afresh.")
    yield _create(path, text)
    if existing.path and configured:
        yield f"Kept {shown(existing.path)}. To use {path}, set these keys there:"
        yield from (f"    {line}" for line in lines)
    else:
        hint = "# Declare house rules and limits in [CONTRACT.rules] and [CONTRACT.limits] tables."
        yield _create(Path("lastcent.toml"), "\n".join([*lines, "", hint, ""]))


def _function(contract: Contract, is_python: bool) -> str:
    oracle, call = contract.oracle.under({}), call_of(contract)
    if oracle.raced:
        pairs = zip(oracle.example["steps"], oracle.answer(oracle.example), strict=True)
        calls = (f"{as_json(step[0])} gives {as_json(results[0])}" for step, results in pairs)
        example = f"Run one command on the book of that name. In turn, {'; '.join(calls)}."
    else:
        example = f"{json.dumps(oracle.example)} gives {json.dumps(oracle.answer(oracle.example))}"
    fields = ", ".join(call.fields)
    if is_python:
        template, comment, whole = _PYTHON_FUNCTION, "    # ", "x"
    else:
        template, comment, whole = _JAVASCRIPT_FUNCTION, "// ", f"{{ {fields} }}"
    return template.format(
        name=contract.name,
        function=call.function,
        camel_case=camel_case(call.function),
        arguments=fields if call.spread else whole,
        example=textwrap.fill(example, 88, initial_indent=comment, subsequent_indent=comment),
    )


def _create(path: Path, text: str) -> str:
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        return f"Kept {path}, which was already here."
    except OSError as error:
        raise unwritable(path, error.strerror) from None
    return f"Wrote {path}."
