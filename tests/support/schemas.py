"""Writes docs/schemas from the types that the kit itself validates with: `make schemas`."""

import json
from pathlib import Path
from typing import get_args

import msgspec

from lastcent.conformance._contracts.built_in import BuiltIns
from lastcent.conformance._io.strict_json import MAX_DIGITS
from lastcent.conformance._targets.protocol import Hello, Reply, Request

DIALECT = "https://json-schema.org/draft/2020-12/schema"
DIGITS = {"type": "string", "pattern": f"^-?[0-9]{{1,{MAX_DIGITS}}}$"}


def every():
    schemas = {"hello": schema_of(Hello), "request": schema_of(Request), "reply": reply()}
    for contract in BuiltIns().values():
        # The target of a raced contract sees one command at a time, and gives one result.
        oracle = contract.oracle
        given = getattr(oracle, "call_type", oracle.input_type)
        answer = oracle.answer_type
        answer = get_args(get_args(answer)[0])[0] if oracle.raced else answer
        schemas[f"{contract.name}.input"] = schema_of(given)
        schemas[f"{contract.name}.answer"] = changed(schema_of(answer), with_digit_strings)
    return {f"{name}.json": {"$schema": DIALECT, **schema} for name, schema in schemas.items()}


def schema_of(kind):
    return changed(msgspec.json.schema(kind), without_discriminator)


def reply():
    schema = schema_of(Reply)
    schema["$defs"]["Reply"]["anyOf"] = [
        {"required": [key], "properties": {key: kind}}
        for key, kind in (
            ("output", {}),
            ("error", {"type": "string"}),
            ("contracts", {"type": "array"}),
        )
    ]
    return schema


def changed(node, change):
    """The schema, with a change made to each of its objects, from the inside out."""
    if isinstance(node, dict):
        return change({key: changed(value, change) for key, value in node.items()})
    return [changed(item, change) for item in node] if isinstance(node, list) else node


def without_discriminator(node):
    """That keyword is OpenAPI's, and a strict validator refuses it."""
    return {key: value for key, value in node.items() if key != "discriminator"}


def with_digit_strings(node):
    return {"anyOf": [node, DIGITS]} if node.get("type") == "integer" else node


if __name__ == "__main__":
    folder = Path(__file__).parents[2] / "docs" / "schemas"
    folder.mkdir(exist_ok=True)
    for name, schema in every().items():
        (folder / name).write_text(json.dumps(schema, indent=1) + "\n")
