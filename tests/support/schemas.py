"""Writes docs/schemas from the types that the kit itself validates with: `make schemas`."""

import json
from pathlib import Path

import msgspec

from lastcent.conformance._contracts.faults import BUILT_IN
from lastcent.conformance._targets.protocol import Hello, Reply, Request

DIALECT = "https://json-schema.org/draft/2020-12/schema"


def every():
    types = {"hello": Hello, "request": Request, "reply": Reply}
    for contract in BUILT_IN:
        types[f"{contract.name}.input"] = contract.oracle.input_type
        types[f"{contract.name}.answer"] = contract.oracle.answer_type
    return {
        f"{name}.json": {"$schema": DIALECT, **msgspec.json.schema(kind)}
        for name, kind in types.items()
    }


if __name__ == "__main__":
    folder = Path(__file__).parents[2] / "docs" / "schemas"
    folder.mkdir(exist_ok=True)
    for name, schema in every().items():
        (folder / name).write_text(json.dumps(schema, indent=1) + "\n")
