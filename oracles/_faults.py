"""Known faults: ways to be wrong, each a subclass of an oracle that overrides one step."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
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
    assumes: Mapping[str, tuple[Any, ...]] = field(default_factory=dict, hash=False)
    """The values that a house rule must have for `mend` to be enough. Advice names the first."""
    fix: Callable[[Any], str] | None = None
    """Takes the house rules in force, and returns more exact advice than `mend`."""


class Catalogue(list[Fault]):
    """A list of the known faults of one oracle.

    It lists only mistakes. A choice that right code may make, such as rounding half to even, is a
    house rule, and diagnosis tries it from the oracle's `alternatives`.
    """

    def __init__(self, oracle: type[Oracle[Any]]) -> None:
        self.oracle = oracle

    def add(
        self, name: str, description: str, mend: str, **optional: Any
    ) -> Callable[[VariantT], VariantT]:
        """Return a decorator that lists a subclass of the oracle. The arguments are a `Fault`'s."""
        return adding_to(self, name, description, mend, **optional)


def adding_to(
    faults: list[Fault], name: str, description: str, mend: str, **optional: Any
) -> Callable[[VariantT], VariantT]:
    """Return a class decorator that appends its class to `faults`, as the named fault."""

    def add(variant: VariantT) -> VariantT:
        faults.append(Fault(name, description, mend, variant, **optional))
        return variant

    return add
