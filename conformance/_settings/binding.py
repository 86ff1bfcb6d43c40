"""Binds each contract to the rules, limits and allowances that the user wrote."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from itertools import chain
from typing import Any

from lastcent.oracles import InvalidInput
from lastcent.strategies._internal import NothingToGenerate, Sweep

from .._contracts import SECTIONS, Section
from .._contracts.allowed_errors import allowed_error
from .._contracts.bound import BoundContract, bind, declaring_type, deviations_of
from .._contracts.contract import Contract
from .._contracts.registry import find_contract, load_oracles, registry
from .._errors import CannotRun
from .._io.values import BadValue, fields_of, match, pick, read
from .config import Declaration
from .settings import Settings


def check_names(settings: Settings) -> None:
    """Refuse a slip in any setting, even of a contract that this run leaves out."""
    load_oracles(settings.oracles)
    for name, source in settings.tables.items():
        find_contract(name, source)
    for declaration in settings.declarations:
        if declaration.contract:
            _read(declaration, ())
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
        name, key, value = _read(declaration, checked)
        place = name, declaration.section, key
        if declaration.by_flag and flagged.setdefault(place, value) != value:
            raise CannotRun(f"{declaration.source} is given twice, with two values. Keep one.")
        values[name, declaration.section][key] = value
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


def _read(declaration: Declaration, checked: Sequence[Contract]) -> tuple[str, str, Any]:
    """Return the name of the contract that a declaration is for, with its key and its value."""
    section, name, given, value, source = declaration
    contracts = [find_contract(name, source)] if name else checked
    fields = {contract: fields_of(declaring_type(contract, section)) for contract in contracts}
    try:
        pick(given, dict.fromkeys(chain(*fields.values())), section[:-1], source)
    except BadValue as error:
        other: Section = "limits" if section == "rules" else "rules"
        is_other = any(match(given, fields_of(declaring_type(c, other))) for c in contracts)
        hint = f" It is a {other[:-1]}: declare it as one." if is_other else ""
        raise CannotRun(f"{error}{hint}") from None
    owners = {contract: key for contract in contracts if (key := match(given, fields[contract]))}
    if len(owners) > 1:
        spelt = " or ".join(f"{owner.name}.{given}" for owner in owners)
        raise CannotRun(f"{source}: several contracts have this key. Write {spelt}.")
    owner, key = owners.popitem()
    value = read(value, fields[owner][key].type, source, setting=True)
    if key == "fields" and value is not None:
        value = [pick(field, owner.oracle.fields, "field", source) for field in value]
    return owner.name, key, list(dict.fromkeys(value)) if isinstance(value, list) else value
