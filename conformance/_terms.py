"""The terms of a check: one contract under the declared rules, limits and allowances."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from lastcent.oracles import Oracle
from lastcent.strategies import Generator
from lastcent.strategies._generator import NothingToGenerate
from lastcent.strategies._sweep import Sweep

from ._contract import Contract
from ._errors import CannotRun
from ._registry import find_contract, registry
from ._settings import SECTIONS, Declaration, Section, Settings
from ._values import BadValue, fields_of, match, pick, read
from ._variants import Change, changes_of


@dataclass(frozen=True)
class Terms:
    contract: Contract
    oracle: Oracle[Any]
    generator: Generator[Any, Any]
    fields: tuple[str, ...]
    """The answer's fields that are compared."""
    allowed: tuple[Change, ...] = ()

    def values(self, section: Section) -> dict[str, Any]:
        if section == "rules":
            return dict(msgspec.to_builtins(self.oracle.rules))
        limits = msgspec.structs.asdict(self.generator.limits)
        del limits["fields"]
        limits["fields"] = self.fields
        return {key: list(one) if isinstance(one, tuple) else one for key, one in limits.items()}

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
) -> Terms:
    oracle = contract.oracle.under(rules)
    generator = contract.generator(
        oracle, msgspec.convert(limits, declaring_type(contract, "limits"))
    )
    fields = tuple(one for one in oracle.fields if one in limits.get("fields", oracle.fields))
    changes = changes_of(contract, oracle)
    allowed = [c for c in changes if any(match(name, c.names(contract)) for name in allow)]
    return Terms(contract, oracle, generator, fields, tuple(allowed))


def check_names(settings: Settings) -> None:
    """Refuse a slip in any setting, even of a contract that this run leaves out."""
    for name, source in settings.tables.items():
        find_contract(name, source)
    for declaration in settings.declarations:
        if declaration.contract:
            _read(declaration, find_contract(declaration.contract, declaration.source))
    contracts = registry().contracts.values()
    changes = [(one, change) for one in contracts for change in changes_of(one, None)]
    for name in settings.allow:
        if not any(match(name, change.names(contract)) for contract, change in changes):
            faults = [change.label for _, change in changes if change.fault]
            try:
                pick(name, faults, "fault", settings.sources.get("allow", "--allow"))
            except BadValue as error:
                problem = str(error).partition(" Valid choices")[0]
                raise CannotRun(f"{problem} `lastcent explain CONTRACT` lists them.") from None


def terms_for(settings: Settings, checked: Sequence[Contract]) -> dict[str, Terms]:
    """Later declarations win, so flags beat the config."""
    values: dict[tuple[str, Section], dict[str, Any]] = {
        (name, section): {} for name in registry().contracts for section in SECTIONS
    }
    for declaration in settings.declarations:
        contract = _owner(declaration, checked)
        key, value = _read(declaration, contract)
        values[contract.name, declaration.section][key] = value
    found = {}
    for contract in checked:
        rules, limits = (values[contract.name, section] for section in SECTIONS)
        limits = {key: one for key, one in limits.items() if (key, one) != ("fields", None)}
        try:
            terms = found[contract.name] = bind(contract, rules, limits, settings.allow)
            if rules or limits:
                next(Sweep(terms.generator, 0).cases())
        except NothingToGenerate as error:
            raise nothing_to_generate(contract, error) from None
    return found


def terms_of(name: str, settings: Settings) -> Terms:
    contract = find_contract(name)
    check_names(settings)
    return terms_for(settings, [contract])[contract.name]


def nothing_to_generate(contract: Contract, error: NothingToGenerate) -> CannotRun:
    return CannotRun(f"The limits of {contract.name} leave nothing to try: {error}. Widen them.")


def _owner(declaration: Declaration, checked: Sequence[Contract]) -> Contract:
    if declaration.contract:
        return find_contract(declaration.contract, declaration.source)
    keys = {one: fields_of(declaring_type(one, declaration.section)) for one in checked}
    owners = [contract for contract in checked if match(declaration.key, keys[contract])]
    if len(owners) > 1:
        spelt = " or ".join(f"{owner.name}.{declaration.key}" for owner in owners)
        raise CannotRun(f"{declaration.source}: several contracts have this key. Write {spelt}.")
    if not owners:
        known = dict.fromkeys(key for some in keys.values() for key in some)
        _key(declaration, known, checked)
    return owners[0]


def _key(declaration: Declaration, keys: Iterable[str], contracts: Sequence[Contract]) -> str:
    try:
        return pick(declaration.key, list(keys), declaration.section[:-1], declaration.source)
    except BadValue as error:
        other: Section = "limits" if declaration.section == "rules" else "rules"
        misfiled = any(
            match(declaration.key, fields_of(declaring_type(c, other))) for c in contracts
        )
        hint = f" It is a {other[:-1]}: declare it as one." if misfiled else ""
        raise CannotRun(f"{error}{hint}") from None


def _read(declaration: Declaration, contract: Contract) -> tuple[str, Any]:
    fields = fields_of(declaring_type(contract, declaration.section))
    key = _key(declaration, fields, [contract])
    try:
        value = read(declaration.value, fields[key].type, declaration.source, setting=True)
        if key == "fields" and value is not None:
            value = [
                pick(one, contract.oracle.fields, "field", declaration.source) for one in value
            ]
    except BadValue as error:
        raise CannotRun(str(error)) from None
    return key, list(dict.fromkeys(value)) if isinstance(value, list) else value
