"""From an address to a target."""

import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import islice

from lastcent.reports._internal import encode
from lastcent.strategies._internal import Sweep

from .._clock import Clock
from .._contracts.registry import find_contract, registry
from .._errors import CannotRun
from .._settings.address import Address
from .._settings.binding import bind_contracts
from .._settings.settings import Settings
from .modules import Module
from .program import Program
from .racing import Racing
from .retrying import Retrying
from .target import Target, Transport
from .waiting import Pace


def open_target(address: Address, asked: Sequence[str], settings: Settings, clock: Clock) -> Target:
    pace = Pace(settings.rate and settings.rate / settings.jobs, clock)
    transport: Transport
    if address.kind == "url":
        transport = _service(address, asked, settings, pace, clock)
    elif address.kind == "exec":
        transport = Program(address, _words(address.text or ""), pace, clock)
    else:
        transport = Module(address, asked, registry().contracts, pace, clock)
    raced = [name for name, contract in registry().contracts.items() if contract.oracle.raced]
    return Retrying(Racing(transport, raced, settings.seed), pace, clock)


def installed(address: Address, settings: Settings, clock: Clock) -> list[Address]:
    """The entry points, as the interpreter that would run them sees them."""
    lister = open_target(replace(address, text=None), (), settings, clock)
    try:
        return [replace(address, text=name) for name in lister.start(settings.start_timeout)]
    finally:
        lister.stop()


def _service(
    address: Address, asked: Sequence[str], settings: Settings, pace: Pace, clock: Clock
) -> Transport:
    # urllib3 is slow to import, and most runs have no need of it.
    from .service import Service

    contracts = [find_contract(name) for name in asked]

    @cache
    def spare_inputs(contract: str) -> list[bytes]:
        """A few small inputs within the user's limits."""
        cases = Sweep(bind_contracts(settings, contracts)[contract].generator, 0).cases()
        bodies = dict.fromkeys(encode(solved.case) for solved in islice(cases, 40))
        return sorted(bodies, key=len)[:12:3]

    raced = [contract.name for contract in contracts if contract.oracle.raced]
    return Service(address, asked, raced, spare_inputs, pace, clock)


def _words(command: str) -> Sequence[str] | str:
    """No shell takes part. Windows splits a command line by itself."""
    if os.name == "nt":
        return command
    try:
        return shlex.split(one_line(command))
    except ValueError as error:
        raise CannotRun(f"Cannot split --exec into words: {error}. Check its quotes.") from None


def one_line(command: str) -> str:
    """As in a shell, a backslash at a line's end joins it to the next, but not in single quotes."""
    return re.sub(r"('[^']*'|\\\\)|\\\r?\n", r"\1", command)
