"""A contract under the declared rules, limits and allowances, and the ways to deviate from it."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from inspect import getattr_static
from itertools import combinations
from typing import Any

import msgspec

from lastcent.oracles import InvalidInput, Law, Oracle
from lastcent.oracles._internal import Case, Fault, OracleMistake
from lastcent.reports._internal import setting
from lastcent.strategies import Generator
from lastcent.strategies._internal import NothingToGenerate, Sweep

from .._io.values import match
from . import Section
from .allowed_errors import AllowedError, allowed_error
from .contract import Contract
from .registry import registry

_CASES_WATCHED = 300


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
    """Return the oracle with these faults and these values of its rules."""
    faults = tuple(deviation.fault.variant for deviation in deviations if deviation.fault)
    rules = {deviation.key: deviation.value for deviation in deviations if deviation.key}
    kind = _with_all(faults) if faults else type(oracle)
    return kind(msgspec.structs.replace(oracle.rules, **rules))


@cache
def _with_all(faults: tuple[type[Oracle[Any]], ...]) -> type[Oracle[Any]]:
    # Later faults may extend earlier ones, and a subclass must come before its base.
    return type("Variant", faults[::-1], {})
