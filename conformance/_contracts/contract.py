"""A contract: its oracle, its generator of cases and its catalogue of known faults."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from lastcent.oracles import Oracle
from lastcent.oracles._internal import Fault
from lastcent.strategies import Generator

VariantT = TypeVar("VariantT", bound=type[Oracle[Any]])


@dataclass(frozen=True, eq=False)
class Contract:
    oracle: type[Oracle[Any]]
    generator: type[Generator[Any, Any]]
    vectors: Sequence[dict[str, Any]] = ()
    """Published `{"input", "expected"}` pairs, under the default rules."""
    faults: list[Fault] = field(default_factory=list)
    guessed_faults: bool = False
    """The faults were derived from the oracle, so many of them may be unable to show."""
    files: tuple[str, ...] = ()
    """The user's files that were loaded for it, its own first. The kit fills this in."""

    @property
    def name(self) -> str:
        return self.oracle.name

    def fault(self, name: str, description: str, mend: str) -> Callable[[VariantT], VariantT]:
        """Add the decorated subclass of the oracle to the catalogue."""

        def add(variant: VariantT) -> VariantT:
            self.faults.append(Fault(name, description, mend, variant))
            return variant

        return add
