"""Opens the target that an address names."""

from collections.abc import Sequence
from dataclasses import replace

from .._clock import Clock
from .._errors import CannotRun
from .._settings.address import Address
from .._settings.settings import Settings
from .modules import Contents, Module
from .program import Program, words_of
from .signatures import Signature
from .target import Transport


def open_target(
    address: Address, asked: Sequence[str], settings: Settings, clock: Clock
) -> Transport:
    if address.kind == "url":
        # urllib3 is slow to import, and most runs have no need of it.
        from .service import Service

        return Service(address, asked, settings, clock)
    rate = settings.rate and settings.rate / settings.jobs
    if address.kind == "exec":
        return Program(address, words_of(address.text or ""), clock, rate)
    watch = not (settings.no_watch or address.environment)
    return Module(address, asked, clock, rate, watch=watch)


def installed(address: Address, settings: Settings, clock: Clock) -> list[Address]:
    """Return the entry points, as the interpreter that would run them sees them."""
    contents = _contents(replace(address, text=None), settings, clock)
    return [replace(address, text=name) for name in contents.functions]


def read_signature(address: Address, settings: Settings, clock: Clock) -> Signature:
    """Return the kinds that suit the function that the address names. It is not called."""
    contents = _contents(address, settings, clock)
    if not (contents.single and contents.parameters):
        raise CannotRun(f"Name one function of it, as in {address.label}:FUNCTION.")
    return Signature(contents.single.rpartition(".")[2], contents.parameters)


def _contents(address: Address, settings: Settings, clock: Clock) -> Contents:
    module = Module(address, (), clock, None, describe=True)
    try:
        return module.load(settings.start_timeout)
    finally:
        module.stop()
