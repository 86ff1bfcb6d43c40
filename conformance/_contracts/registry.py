"""The contracts that are installed: ours, those of other packages, and own rules."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, NamedTuple

from .._errors import CannotRun
from .._io.files import shown
from .._io.values import BadValue, match, pick
from .built_in import BUILT_IN
from .contract import Contract
from .imports import IMPORTED, noting_imports
from .own_rules import contracts_in

GROUP = "lastcent.contracts"
TARGETS_GROUP = "lastcent.implementations"


class Registry(NamedTuple):
    contracts: dict[str, Contract]
    broken: dict[str, str]
    """For each entry point that would not load, a sentence that says so."""


_own: dict[str, Contract] = {}


def registry() -> Registry:
    """An own rule may take any name: whoever names its file means that one."""
    installed = _installed()
    return Registry(installed.contracts | _own, installed.broken) if _own else installed


def load_oracles(paths: Iterable[Path]) -> None:
    """Make the rules in these files this process's own rules, in place of any before."""
    _own.clear()
    homes: dict[str, Path] = {}
    for path in dict.fromkeys(path.resolve() for path in paths):
        for contract in contracts_in(path):
            if other := match(contract.name, homes):
                if homes[other] == path:
                    raise CannotRun(f"{shown(path)} defines the oracle {other} twice. Rename one.")
                raise CannotRun(
                    f"Both {shown(homes[other])} and {shown(path)} define the oracle "
                    f"{contract.name}. Rename one, or leave a file out."
                )
            homes[contract.name], _own[contract.name] = path, contract


@cache
def _installed() -> Registry:
    found = Registry({contract.name: contract for contract in BUILT_IN}, {})
    points = entry_points()
    for group in sorted(points.groups - {GROUP, TARGETS_GROUP}):
        for point in points.select(group=group) if is_meant_for_us(group) else ():
            found.broken[point.name] = (
                f"The entry point {point.name} ({point.value}) is in the group {group}, and was "
                f"not used. Put a contract in {GROUP}, or a target in {TARGETS_GROUP}."
            )
    for point in points.select(group=GROUP):
        try:
            with noting_imports() as files:
                contract = point.load()
            if not isinstance(contract, Contract):
                raise TypeError("it is not a lastcent.conformance.Contract")
            # A plugin that was written before the kit had a contract of its name keeps the name.
            rival = found.contracts.get(match(contract.name, found.contracts) or "")
            if rival and not rival.on_request:
                raise ValueError(f"the name {contract.name} is taken")
            # What every command relies on is tried now, while the blame is clear.
            oracle = contract.oracle.under({})
            oracle.validate(oracle.example)
            generator: Any = contract.generator
            generator(oracle, generator.limits_type())
            found.contracts.pop(rival.name if rival else "", None)
            found.contracts[contract.name], IMPORTED[contract] = contract, files
        except (Exception, SystemExit) as error:
            found.broken[point.name] = (
                f"The contract plugin {point.name} ({point.value}) did not load: "
                f"{type(error).__name__}: {error}. Fix or uninstall it."
            )
    return found


def is_meant_for_us(name: str) -> bool:
    start = re.sub(r"[._-]", "", name.lower())[: len("lastcent")]
    return bool(get_close_matches(start, ["lastcent"], cutoff=0.85))


def find_contract(name: object, source: str = "") -> Contract:
    contracts, broken = registry()
    if not match(name, contracts) and (plugin := match(name, broken)):
        raise CannotRun(broken[plugin])
    try:
        return contracts[pick(name, contracts, "contract", source)]
    except BadValue as error:
        raise CannotRun(str(error)) from None
