"""Variants of an oracle. A known fault and another house rule are the same thing here: a change."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import Any

import msgspec

from lastcent.oracles import Oracle
from lastcent.reports._text import setting

from ._contract import Contract, Fault


@dataclass(frozen=True)
class Change:
    fault: Fault | None = None
    key: str = ""
    value: Any = None

    @property
    def label(self) -> str:
        return self.fault.name if self.fault else f"{self.key}={setting(self.value)}"

    def names(self, contract: Contract) -> tuple[str, str]:
        return self.label, f"{contract.name}.{self.label}"


def changes_of(contract: Contract, oracle: Oracle[Any] | None) -> list[Change]:
    """Every single change to this oracle: house rules first, since they are no fault."""
    rules = [
        Change(key=key, value=value)
        for key, values in contract.oracle.alternatives.items()
        for value in values
        if oracle is None or value != getattr(oracle.rules, key)
    ]
    return [*rules, *(Change(fault) for fault in contract.faults)]


def combined(changes: Sequence[Change], size: int) -> Iterator[tuple[Change, ...]]:
    """The sets of that many changes that give no rule two values."""
    for some in combinations(changes, size):
        if len({change.key or change.label for change in some}) == size:
            yield some


def variant(oracle: Oracle[Any], changes: Sequence[Change]) -> Oracle[Any]:
    faults = tuple(change.fault.variant for change in changes if change.fault)
    rules = {change.key: change.value for change in changes if change.key}
    kind = _with_all(faults) if faults else type(oracle)
    return kind(msgspec.structs.replace(oracle.rules, **rules))


@cache
def _with_all(faults: tuple[type[Oracle[Any]], ...]) -> type[Oracle[Any]]:
    # Later faults may extend earlier ones, and a subclass must come before its base.
    return type("Variant", faults[::-1], {})
