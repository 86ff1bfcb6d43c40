"""From an address to a target."""

import json
import os
import shlex
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from .._errors import CannotRun
from .._registry import registry
from .._settings import Settings
from .._values import fields_of
from .address import Address
from .program import Program
from .target import Target


def open_target(address: Address, asked: Sequence[str]) -> Target:
    if address.kind == "url":
        from .service import Service

        return Service(address.text or "", address.headers, asked)
    if address.kind == "exec":
        advice = 'It must answer the hello with one line, {"id": 0, "contracts": [...]}, and flush.'
        return Program(_words(address.text or ""), address.folder, advice)
    arguments = {
        name: list(fields_of(contract.oracle.input_type)) if contract.oracle.spread else None
        for name, contract in registry().contracts.items()
    }
    order = json.dumps({"target": address.text, "asked": list(asked), "arguments": arguments})
    command = [address.python or sys.executable, str(Path(__file__).with_name("worker.py")), order]
    return Program(command, address.folder, "Check that it imports under Python 3.9 or later.")


def installed(address: Address, settings: Settings) -> list[Address]:
    """The entry points, as the interpreter that would run them sees them."""
    lister = open_target(replace(address, text=None), ())
    try:
        return [replace(address, text=name) for name in lister.start(settings.start_timeout)]
    finally:
        lister.stop()


def _words(command: str) -> Sequence[str] | str:
    """No shell takes part. Windows splits a command line by itself."""
    if os.name == "nt":
        return command
    try:
        return shlex.split(command)
    except ValueError as error:
        raise CannotRun(f"Cannot split --exec into words: {error}. Check its quotes.") from None
