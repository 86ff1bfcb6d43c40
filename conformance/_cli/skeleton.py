"""The adapter and the config that `lastcent init` writes."""

import json
import textwrap
from collections.abc import Iterator
from pathlib import Path

from .._contracts.contract import Contract
from .._errors import CannotRun
from .._io.files import shown, unwritable
from .._io.values import fields_of
from .._settings.config import load_config

_PYTHON_FUNCTION = """

def {function}({arguments}):
{example}
    raise NotImplementedError("call your own {name} code here")
"""

_JAVASCRIPT_FUNCTION = """\
{example}
  "{name}": async ({{ {fields} }}) => {{
    throw new Error("call your own {name} code here");
  }},
"""

_JAVASCRIPT = """\
// Connects your code to lastcent. `lastcent explain CONTRACT` gives each rule.
import {{ createInterface }} from "node:readline";

const contracts = {{
{functions}}};

// JSON has no BigInt, and lastcent reads a string of digits as an integer.
const digits = (_, value) => (typeof value === "bigint" ? String(value) : value);
const send = (reply) => process.stdout.write(JSON.stringify(reply, digits) + "\\n");

for await (const line of createInterface({{ input: process.stdin }})) {{
  const {{ id, hello, contract, input }} = JSON.parse(line);
  try {{
    if (hello) send({{ id, contracts: Object.keys(contracts) }});
    else send({{ id, output: (await contracts[contract](input)) ?? null }});
  }} catch (error) {{
    send({{ id, error: String(error?.stack ?? error) }});
  }}
}}
"""


def write_skeleton(language: str, contracts: list[Contract]) -> Iterator[str]:
    """Write what is missing, and say what was done."""
    if language == "python":
        adapter, naming = Path("lastcent_adapter.py"), 'target = "lastcent_adapter.py"'
        text = (
            '"""Connects your code to lastcent. `lastcent explain CONTRACT` gives each rule."""\n'
        )
        text += "".join(_function(_PYTHON_FUNCTION, one, "    # ") for one in contracts)
    else:
        adapter, naming = Path("lastcent_adapter.mjs"), 'exec = "node lastcent_adapter.mjs"'
        functions = "".join(_function(_JAVASCRIPT_FUNCTION, one, "  // ") for one in contracts)
        text = _JAVASCRIPT.format(functions=functions)
    keys = f"{naming}\ncontracts = {json.dumps([one.name for one in contracts])}\n"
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


def _function(template: str, contract: Contract, comment: str) -> str:
    oracle = contract.oracle.under({})
    fields = ", ".join(fields_of(oracle.input_type))
    example = f"{json.dumps(oracle.example)} gives {json.dumps(oracle.answer(oracle.example))}"
    return template.format(
        name=contract.name,
        function=contract.name.replace("-", "_"),
        arguments=fields if oracle.spread else "x",
        fields=fields,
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
