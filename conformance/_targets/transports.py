"""Opens the target that an address names."""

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
from .command_line import words_of
from .modules import Module
from .program import Program
from .retrying import Retrying
from .signatures import Signature, signature_of
from .target import Target, Transport
from .waiting import Pace


def open_target(address: Address, asked: Sequence[str], settings: Settings, clock: Clock) -> Target:
    pace = Pace(settings.rate and settings.rate / settings.jobs, clock)
    transport: Transport
    if address.kind == "url":
        transport = _service(address, asked, settings, pace, clock)
    elif address.kind == "exec":
        transport = Program(address, words_of(address.text or ""), pace, clock)
    else:
        watch = not (settings.no_watch or address.environment)
        transport = Module(address, asked, registry().contracts, pace, clock, watch)
    return Retrying(transport, pace, clock)


def installed(address: Address, settings: Settings, clock: Clock) -> list[Address]:
    """Return the entry points, as the interpreter that would run them sees them."""
    lister = open_target(replace(address, text=None), (), settings, clock)
    try:
        return [replace(address, text=name) for name in lister.start(settings.start_timeout)]
    finally:
        lister.stop()


def read_signature(address: Address, settings: Settings, clock: Clock) -> Signature:
    """Return the kinds that suit the function that the address names. It is not called."""
    module = Module(address, (), {}, Pace(None, clock), clock, describe=True)
    try:
        contents = module.load(settings.start_timeout)
    finally:
        module.stop()
    if not (contents.single and contents.parameters):
        raise CannotRun(f"Name one function of it, as in {address.label}:FUNCTION.")
    return signature_of(contents.single.rpartition(".")[2], contents.parameters)


def _service(
    address: Address, asked: Sequence[str], settings: Settings, pace: Pace, clock: Clock
) -> Transport:
    # urllib3 is slow to import, and most runs have no need of it.
    from .service import Service

    contracts = [find_contract(name) for name in asked]

    @cache
    def spare_inputs(contract: str) -> list[bytes]:
        """Return a few small inputs within the user's limits."""
        cases = Sweep(bind_contracts(settings, contracts)[contract].generator, 0).cases()
        bodies = dict.fromkeys(encode(solved.case) for solved in islice(cases, 40))
        return sorted(bodies, key=len)[:12:3]

    raced = [contract.name for contract in contracts if contract.oracle.raced]
    return Service(address, asked, raced, spare_inputs, pace, clock)
