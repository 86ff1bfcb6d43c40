"""What a target is held to: one contract under the declared rules, limits and allowances."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Literal

import msgspec

from lastcent.oracles import Oracle
from lastcent.strategies import Generator

from .._io.values import match
from .contract import Contract
from .variants import Deviation, deviations_of

Section = Literal["rules", "limits"]
SECTIONS: tuple[Section, ...] = ("rules", "limits")


@dataclass(frozen=True)
class Spec:
    contract: Contract
    oracle: Oracle[Any]
    generator: Generator[Any, Any]
    fields: tuple[str, ...]
    """The answer's fields that are compared."""
    allowed: tuple[Deviation, ...] = ()

    def values(self, section: Section) -> dict[str, Any]:
        if section == "rules":
            return dict(msgspec.to_builtins(self.oracle.rules))
        limits = msgspec.structs.asdict(self.generator.limits)
        del limits["fields"]
        limits["fields"] = self.fields
        return {key: list(one) if isinstance(one, tuple) else one for key, one in limits.items()}

    def hinted(self, numbers: Iterable[Fraction], texts: Iterable[str]) -> "Spec":
        """The same, with cases that also try the literals of the target's own source."""
        return replace(self, generator=self.generator.with_hints(numbers, texts))

    def declared(self, section: Section) -> dict[str, Any]:
        """The values that are not the defaults."""
        defaults = bind(self.contract, {}, {}).values(section)
        return {key: one for key, one in self.values(section).items() if one != defaults[key]}


def declaring_type(contract: Contract, section: Section) -> type:
    # mypy cannot tell that subclasses set these generic attributes on the class.
    owner: Any = contract.oracle if section == "rules" else contract.generator
    kind: type = getattr(owner, f"{section}_type")
    return kind


def bind(
    contract: Contract, rules: dict[str, Any], limits: dict[str, Any], allow: Iterable[str] = ()
) -> Spec:
    oracle = contract.oracle.under(rules)
    generator = contract.generator(
        oracle, msgspec.convert(limits, declaring_type(contract, "limits"))
    )
    fields = tuple(one for one in oracle.fields if one in limits.get("fields", oracle.fields))
    deviations = deviations_of(contract, oracle)
    allowed = [c for c in deviations if any(match(name, c.names(contract)) for name in allow)]
    return Spec(contract, oracle, generator, fields, tuple(allowed))
