"""The contracts that are installed: ours, and those of other packages."""

from functools import cache
from importlib.metadata import entry_points
from typing import Any, NamedTuple

from .._errors import CannotRun
from .._io.values import BadValue, match, pick
from .contract import Contract
from .faults import BUILT_IN

GROUP = "lastcent.contracts"


class Registry(NamedTuple):
    contracts: dict[str, Contract]
    broken: dict[str, str]
    """For each entry point that would not load, a sentence that says so."""


@cache
def registry() -> Registry:
    found = Registry({contract.name: contract for contract in BUILT_IN}, {})
    for point in entry_points(group=GROUP):
        try:
            contract = point.load()
            if not isinstance(contract, Contract):
                raise TypeError("it is not a lastcent.conformance.Contract")
            if match(contract.name, found.contracts):
                raise ValueError(f"the name {contract.name} is taken")
            # What every command relies on is tried now, while the blame is clear.
            oracle = contract.oracle.under({})
            oracle.validate(oracle.example)
            generator: Any = contract.generator
            generator(oracle, generator.limits_type())
            found.contracts[contract.name] = contract
        except (Exception, SystemExit) as error:
            found.broken[point.name] = (
                f"The contract plugin {point.name} ({point.value}) did not load: "
                f"{type(error).__name__}: {error}. Mend or uninstall it."
            )
    return found


def find_contract(name: object, source: str = "") -> Contract:
    contracts, broken = registry()
    if not match(name, contracts) and (plugin := match(name, broken)):
        raise CannotRun(broken[plugin])
    try:
        return contracts[pick(name, contracts, "contract", source)]
    except BadValue as error:
        raise CannotRun(str(error)) from None
