"""Binds each contract to the rules, limits and allowances that the user wrote."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from typing import Any

from lastcent.oracles import InvalidInput
from lastcent.strategies._internal import NothingToGenerate, Sweep

from .._contracts.allowed_errors import allowed_error
from .._contracts.bound import BoundContract, bind, declaring_type
from .._contracts.contract import Contract
from .._contracts.registry import find_contract, load_oracles, registry
from .._contracts.sections import SECTIONS, Section
from .._contracts.variants import deviations_of
from .._errors import CannotRun
from .._io.values import BadValue, fields_of, match, pick, read
from .layers import Declaration
from .settings import Settings


def check_names(settings: Settings) -> None:
    """Refuse a slip in any setting, even of a contract that this run leaves out."""
    load_oracles(settings.oracles)
    for name, source in settings.tables.items():
        find_contract(name, source)
    for declaration in settings.declarations:
        if declaration.contract:
            _read(declaration, find_contract(declaration.contract, declaration.source))
    # Listing the contracts builds the built-in models, which is slow.
    contracts = registry().contracts.values() if settings.allow else ()
    names = [name for c in contracts for found in deviations_of(c, None) for name in found.names(c)]
    for name in settings.allow:
        if not (allowed_error(name) if "@" in name else match(name, names)):
            near = get_close_matches(name, names, 1)
            raise CannotRun(
                f"{settings.sources.get('allow', '--allow')}: unknown fault {name[:60]!r}. "
                + "".join(f"Did you mean {other!r}? " for other in near)
                + "`lastcent explain CONTRACT` lists them. An error is written TYPE@PLACE, as in "
                "KeyError@ledger.py:close_day."
            )


def bind_contracts(
    settings: Settings, checked: Sequence[Contract], tick: Callable[[], None] = lambda: None
) -> dict[str, BoundContract]:
    """Bind each checked contract. Later declarations win, so flags beat the config."""
    values: dict[tuple[str, Section], dict[str, Any]] = defaultdict(dict)
    flagged: dict[tuple[str, Section, str], Any] = {}
    for declaration in settings.declarations:
        contract = _owner(declaration, checked)
        key, value = _read(declaration, contract)
        place = contract.name, declaration.section, key
        if declaration.by_flag and flagged.setdefault(place, value) != value:
            raise CannotRun(f"{declaration.source} is given twice, with two values. Keep one.")
        values[contract.name, declaration.section][key] = value
    found = {}
    for contract in checked:
        name = contract.name
        rules, limits = (values[name, section] for section in SECTIONS)
        limits = dict(pair for pair in limits.items() if pair != ("fields", None))
        try:
            found[name] = bind(contract, rules, limits, settings.allow, settings.laws_only)
            if rules or limits:
                next(Sweep(found[name].generator, 0, tick).cases())
        except NothingToGenerate as error:
            raise nothing_to_generate(contract, error) from None
        except InvalidInput as error:
            raise CannotRun(f"The rules and limits of {name} do not fit: {error}.") from None
    return found


def bind_named(name: str, settings: Settings) -> BoundContract:
    check_names(settings)
    contract = find_contract(name)
    return bind_contracts(settings, [contract])[contract.name]


def nothing_to_generate(contract: Contract, error: NothingToGenerate) -> CannotRun:
    return CannotRun(f"The limits of {contract.name} leave nothing to try: {error}. Widen them.")


def _owner(declaration: Declaration, checked: Sequence[Contract]) -> Contract:
    if declaration.contract:
        return find_contract(declaration.contract, declaration.source)
    keys = {c: fields_of(declaring_type(c, declaration.section)) for c in checked}
    owners = [contract for contract in checked if match(declaration.key, keys[contract])]
    if len(owners) > 1:
        spelt = " or ".join(f"{owner.name}.{declaration.key}" for owner in owners)
        raise CannotRun(f"{declaration.source}: several contracts have this key. Write {spelt}.")
    if not owners:
        _key(declaration, {key: None for some in keys.values() for key in some}, checked)
    return owners[0]


def _key(declaration: Declaration, keys: Iterable[str], contracts: Sequence[Contract]) -> str:
    try:
        return pick(declaration.key, list(keys), declaration.section[:-1], declaration.source)
    except BadValue as error:
        other: Section = "limits" if declaration.section == "rules" else "rules"
        others = [key for found in contracts for key in fields_of(declaring_type(found, other))]
        hint = f" It is a {other[:-1]}: declare it as one." * bool(match(declaration.key, others))
        raise CannotRun(f"{error}{hint}") from None


def _read(declaration: Declaration, contract: Contract) -> tuple[str, Any]:
    fields = fields_of(declaring_type(contract, declaration.section))
    key = _key(declaration, fields, [contract])
    value = read(declaration.value, fields[key].type, declaration.source, setting=True)
    if key == "fields" and value is not None:
        value = [pick(name, contract.oracle.fields, "field", declaration.source) for name in value]
    return key, list(dict.fromkeys(value)) if isinstance(value, list) else value
