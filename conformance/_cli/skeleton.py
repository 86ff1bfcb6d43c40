"""The adapter and the config that `lastcent init` writes."""

import json
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

from .._contracts.contract import Contract
from .._errors import CannotRun
from .._io.files import shown, unwritable
from .._settings.config import load_config
from .._targets.offers import call_of, camel_case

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

_ABOUT = "Connects your code to lastcent. `lastcent explain CONTRACT` gives each rule."
_INTEGERS = "An integer arrives as a Number, or as a BigInt beyond 2^53. You may return either."


def write_skeleton(
    language: str, contracts: list[Contract], oracles: Sequence[str] = ()
) -> Iterator[str]:
    """Write what is missing, and say what was done."""
    if language == "python":
        adapter = Path("lastcent_adapter.py")
        text = f'"""{_ABOUT}"""\n'
    else:
        adapter = Path("lastcent_adapter.mjs")
        text = f"// {_ABOUT}\n// {_INTEGERS}\n"
    text += "".join(_function(language, contract) for contract in contracts)
    naming = f'target = "{adapter}"'
    keys = f"{naming}\ncontracts = {json.dumps([contract.name for contract in contracts])}\n"
    if oracles:
        keys += f"oracles = {json.dumps(list(oracles), ensure_ascii=False)}\n"
    existing = load_config(None)
    configured = existing.path is not None and existing.folder == Path.cwd()
    if configured and adapter.exists():
        raise CannotRun(f"{adapter} and a config are already here. Move them to start afresh.")
    yield _create(adapter, text)
    if existing.path and configured:
        yield f"Kept {shown(existing.path)}. To use the adapter, set these keys there:"
        yield from (f"    {line}" for line in keys.splitlines())
    else:
        hint = "# Declare house rules and limits in [CONTRACT.rules] and [CONTRACT.limits] tables."
        yield _create(Path("lastcent.toml"), f"{keys}\n{hint}\n")
    yield f"Next: call your code from {adapter}, then run `lastcent check`."


def _function(language: str, contract: Contract) -> str:
    oracle, call = contract.oracle.under({}), call_of(contract)
    example = f"{json.dumps(oracle.example)} gives {json.dumps(oracle.answer(oracle.example))}"
    if oracle.raced:
        example = "Run one command on the book of that name. Calls arrive several at a time."
    fields = ", ".join(call.fields)
    if language == "python":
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
