"""From an address to a target."""

import json
import os
import shlex
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from .._clock import Clock
from .._contracts.registry import registry
from .._errors import CannotRun
from .._io.values import fields_of
from .._settings.address import Address
from .._settings.settings import Settings
from .program import Program
from .target import Target


def open_target(address: Address, asked: Sequence[str], clock: Clock) -> Target:
    if address.kind == "url":
        from .service import Service

        return Service(address, asked, clock)
    if address.kind == "exec":
        advice = 'It must answer the hello with one line, {"id": 0, "contracts": [...]}, and flush.'
        return Program(address, _words(address.text or ""), advice, clock)
    arguments = {
        name: list(fields_of(contract.oracle.input_type)) if contract.oracle.spread else None
        for name, contract in registry().contracts.items()
    }
    order = json.dumps({"target": address.text, "asked": list(asked), "arguments": arguments})
    command = [address.python or sys.executable, str(Path(__file__).with_name("worker.py")), order]
    return Program(address, command, "Check that it imports under Python 3.9 or later.", clock)


def installed(address: Address, settings: Settings, clock: Clock) -> list[Address]:
    """The entry points, as the interpreter that would run them sees them."""
    lister = open_target(replace(address, text=None), (), clock)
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
