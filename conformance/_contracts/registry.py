"""The contracts that are installed: ours, those of other packages, and own rules."""

import sys
from collections import ChainMap
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from inspect import getattr_static
from pathlib import Path
from typing import Any, NamedTuple

from lastcent.oracles._internal import ExactOracle, is_users

from .._errors import CannotRun
from .._io.files import shown
from .._io.values import match, pick
from .built_in import BuiltIns
from .contract import Contract
from .own_rules import contracts_in, inputs_contract, require_usable

GROUP = "lastcent.contracts"


class Registry(NamedTuple):
    contracts: Mapping[str, Contract]
    broken: dict[str, str]
    """For each entry point that would not load, a sentence that says so."""


_own: dict[str, Contract] = {}
_signatures: dict[str, Contract] = {}


def registry() -> Registry:
    """Return every contract. An own rule takes the place of an installed one of its name."""
    contracts, broken = _installed()
    return Registry(ChainMap(_signatures, _own, contracts), broken)


def is_own_rule(name: str) -> bool:
    """Return whether a contract comes from the user's own rule, model or signature."""
    contract = _signatures.get(name) or _own.get(name)
    return bool(contract and issubclass(contract.oracle, ExactOracle))


def add_signature(function: str, kinds: dict[str, Any]) -> None:
    """Add a contract with no oracle, for a function whose arguments have these kinds."""
    contract = inputs_contract(function, kinds)
    _signatures[contract.name] = contract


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
def _installed() -> tuple[BuiltIns, dict[str, str]]:
    contracts, broken = BuiltIns(), {}
    for point in entry_points(group=GROUP):
        try:
            contract = _plugin(point)
            if match(contract.name, contracts):
                raise ValueError(f"the name {contract.name} is taken")
            contracts[contract.name] = contract
        except (Exception, SystemExit) as error:
            broken[point.name] = (
                f"The contract plugin {point.name} ({point.value}) did not load: "
                f"{type(error).__name__}: {error}. Fix or uninstall it."
            )
    return contracts, broken


def _plugin(point: EntryPoint) -> Contract:
    before = set(sys.modules)
    contract = point.load()
    if not isinstance(contract, Contract):
        raise TypeError("it is not a lastcent.conformance.Contract")
    require_usable(contract)
    # Reading an attribute in the usual way would load a module that is lazy.
    names = dict.fromkeys([point.module, *sorted(sys.modules.keys() - before)])
    files = {name: getattr_static(sys.modules[name], "__file__", None) for name in names}
    home = Path(files[point.module] or "").resolve()
    own = (
        file
        for name, file in files.items()
        if file and is_users(Path(file), Path(file).parents[name.count(".")], home)
    )
    return replace(contract, files=tuple(own))


def find_contract(name: object, source: str = "") -> Contract:
    contracts, broken = registry()
    if not match(name, contracts) and (plugin := match(name, broken)):
        raise CannotRun(broken[plugin])
    return contracts[pick(name, contracts, "contract", source)]
