"""What a target is held to: one contract under the declared rules, limits and allowances."""

import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from inspect import getattr_static
from typing import Any

import msgspec

from lastcent.oracles import InvalidInput, Law, Oracle
from lastcent.oracles._internal import Case, OracleMistake
from lastcent.strategies import Generator
from lastcent.strategies._internal import NothingToGenerate, Sweep

from .._io.values import match
from .allowed_errors import AllowedError, allowed_error
from .contract import Contract
from .registry import registry
from .sections import Section
from .variants import Deviation, deviations_of

_CASES_WATCHED = 300


@dataclass(frozen=True)
class BoundContract:
    contract: Contract
    oracle: Oracle[Any]
    generator: Generator[Any, Any]
    fields: tuple[str, ...]
    """The answer's fields that are compared."""
    allowed: tuple[Deviation, ...] = ()
    allowed_errors: tuple[AllowedError, ...] = ()
    laws_only: bool = False
    """An answer fails only if it breaks one of the contract's laws."""

    def laws(self, case: Case, answer: dict[str, Any]) -> list[Law]:
        """Return the laws that speak only of fields that are compared."""
        laws = self.oracle.laws(case, answer)
        return [law for law in laws if set(law.fields) <= set(self.fields)]

    def values(self, section: Section) -> dict[str, Any]:
        if section == "rules":
            return dict(msgspec.to_builtins(self.oracle.rules))
        limits = msgspec.structs.asdict(self.generator.limits)
        del limits["fields"]
        limits["fields"] = self.fields
        return {
            key: list(limit) if type(limit) is tuple else limit for key, limit in limits.items()
        }

    def hinted(self, numbers: Iterable[Fraction], texts: Iterable[str]) -> "BoundContract":
        """Return a copy whose cases also try the literals of the target's own source."""
        return replace(self, generator=self.generator.with_hints(numbers, texts))

    def declared(self, section: Section) -> dict[str, Any]:
        """Return the values that are not the defaults."""
        defaults = bind(self.contract, {}, {}).values(section)
        return {key: value for key, value in self.values(section).items() if value != defaults[key]}

    def oracle_runs(self, file: str, line: int, name: str) -> bool:
        """Return whether the oracle is seen to call the function that starts at this line."""
        path, outer, files = os.path.realpath(file), sys.getprofile(), set[str]()
        loaded = (getattr_static(module, "__file__", None) for module in [*sys.modules.values()])
        if not self.contract.files or path not in map(os.path.realpath, filter(None, loaded)):
            return False

        def note(frame: Any, event: str, argument: Any) -> None:
            if frame.f_code.co_firstlineno == line and frame.f_code.co_name == name:
                files.add(frame.f_code.co_filename)

        with suppress(OracleMistake, NothingToGenerate):
            for solved in Sweep(self.generator, 0).cases(_CASES_WATCHED):
                sys.setprofile(note)
                try:
                    self.oracle.solve(solved.case)
                finally:
                    sys.setprofile(outer)
        return path in map(os.path.realpath, files)


def declaring_type(contract: Contract, section: Section) -> Any:
    return getattr(contract.oracle if section == "rules" else contract.generator, f"{section}_type")


def bind(
    contract: Contract,
    rules: dict[str, Any],
    limits: dict[str, Any],
    allow: Sequence[str] = (),
    laws_only: bool = False,
) -> BoundContract:
    oracle = contract.oracle.under(rules)
    for name in sorted(oracle.unread_rules):
        if getattr(oracle.rules, name) != getattr(oracle.under({}).rules, name):
            raise InvalidInput(
                f"the oracle never reads its house rule {name}, so declaring it would change "
                "nothing. Use it in the oracle, or do not declare it"
            )
    generator = contract.generator(
        oracle, msgspec.convert(limits, declaring_type(contract, "limits"))
    )
    fields = tuple(name for name in oracle.fields if name in limits.get("fields", oracle.fields))
    deviations = deviations_of(contract, oracle)
    allowed = [c for c in deviations if any(match(name, c.names(contract)) for name in allow)]
    errors = filter(None, (allowed_error(_unqualified(name, contract)) for name in allow))
    return BoundContract(
        contract, oracle, generator, fields, tuple(allowed), tuple(errors), laws_only
    )


def _unqualified(name: str, contract: Contract) -> str:
    """Return an allowance less its `CONTRACT.`, or nothing if it is for another contract."""
    prefix, _, rest = name.partition(".")
    if "@" in prefix or not match(prefix, [contract.name, *registry().contracts]):
        return name
    return rest if match(prefix, [contract.name]) else ""
