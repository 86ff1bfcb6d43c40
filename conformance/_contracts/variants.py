"""Variants of an oracle: what it would answer with a known fault, or under another house rule."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import Any

import msgspec

from lastcent.oracles import Oracle
from lastcent.reports._internal import setting

from .contract import Contract, Fault


@dataclass(frozen=True)
class Deviation:
    """One way to differ from an oracle: a known fault, or another value of a rule."""

    fault: Fault | None = None
    key: str = ""
    value: Any = None

    @property
    def label(self) -> str:
        return self.fault.name if self.fault else f"{self.key}={setting(self.value)}"

    def names(self, contract: Contract) -> tuple[str, str]:
        return self.label, f"{contract.name}.{self.label}"


def deviations_of(contract: Contract, oracle: Oracle[Any] | None) -> list[Deviation]:
    """Return each single deviation from this oracle. House rules come first, being no fault."""
    rules = [
        Deviation(key=key, value=value)
        for key, values in contract.oracle.alternatives.items()
        for value in values
        if oracle is None or value != getattr(oracle.rules, key)
    ]
    return [*rules, *(Deviation(fault) for fault in contract.faults)]


def combined(deviations: Sequence[Deviation], size: int) -> Iterator[tuple[Deviation, ...]]:
    """Yield the sets of that many deviations that give no rule two values."""
    for some in combinations(deviations, size):
        if len({deviation.key or deviation.label for deviation in some}) == size:
            yield some


def variant(oracle: Oracle[Any], deviations: Sequence[Deviation]) -> Oracle[Any]:
    faults = tuple(deviation.fault.variant for deviation in deviations if deviation.fault)
    rules = {deviation.key: deviation.value for deviation in deviations if deviation.key}
    kind = _with_all(faults) if faults else type(oracle)
    return kind(msgspec.structs.replace(oracle.rules, **rules))


@cache
def _with_all(faults: tuple[type[Oracle[Any]], ...]) -> type[Oracle[Any]]:
    # Later faults may extend earlier ones, and a subclass must come before its base.
    return type("Variant", faults[::-1], {})
