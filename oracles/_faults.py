"""Known faults: ways to be wrong, each a subclass of an oracle that overrides one step."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from ._oracle import Oracle

VariantT = TypeVar("VariantT", bound=type[Oracle[Any]])


@dataclass(frozen=True)
class Fault:
    """One known way to be wrong. Configs store its name."""

    name: str
    description: str
    mend: str
    variant: type[Oracle[Any]]


class Catalogue(list[Fault]):
    """The known faults of one oracle. What a house rule can express is not among them."""

    def __init__(self, oracle: type[Oracle[Any]]) -> None:
        self.oracle = oracle

    def add(self, name: str, description: str, mend: str) -> Callable[[VariantT], VariantT]:
        """Return a decorator that adds a subclass of the oracle to this catalogue."""
        return adding_to(self, name, description, mend)


def adding_to(
    faults: list[Fault], name: str, description: str, mend: str
) -> Callable[[VariantT], VariantT]:
    """Return a class decorator that appends its class to `faults`, as the named fault."""

    def add(variant: VariantT) -> VariantT:
        faults.append(Fault(name, description, mend, variant))
        return variant

    return add
