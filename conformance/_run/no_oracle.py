"""Plans the comparison of a function that is no contract's, from its annotations."""

import os
from dataclasses import replace

from .._clock import Clock
from .._contracts.registry import add_signature, load_oracles, registry
from .._io.values import match
from .._settings.address import Address, split_target
from .._settings.settings import Settings
from .._targets.offers import camel_case, function_name
from .._targets.transports import read_signature


def prepared(
    settings: Settings, addresses: tuple[Address, ...], clock: Clock
) -> tuple[Settings, tuple[Address, ...]]:
    """Return the settings and the sides of a comparison, with a contract for NEW's function."""
    # With two orders for a set of text, the very same code could seem to differ.
    seed = () if os.environ.get("PYTHONHASHSEED") else (("PYTHONHASHSEED", "0"),)
    addresses = tuple(replace(side, environment=(*seed, *side.environment)) for side in addresses)
    new = addresses[-1]
    function = split_target(new.text)[1].rpartition(".")[2] if new.kind == "target" else ""
    if not function or _is_named_by_the_user(function, settings):
        return settings, addresses
    load_oracles(settings.oracles)
    for name in registry().contracts:
        if function in (function_name(name), camel_case(function_name(name))):
            return replace(settings, contracts=(name,)), addresses
    name = function.replace("_", "-")
    limits = {
        limit.key: limit.value
        for limit in settings.declarations
        if limit.section == "limits" and match(limit.contract or name, [name])
    }
    add_signature(function, read_signature(new, settings, clock).input_kinds(limits))
    return replace(settings, contracts=(name,)), addresses


def _is_named_by_the_user(function: str, settings: Settings) -> bool:
    """Return whether a flag or the config says which contract this function implements."""
    configured = split_target(settings.target if "target" in settings.sources else None)
    is_the_configs = not configured[0] or configured[1].rpartition(".")[2] == function
    return "contracts" in settings.flags or (len(settings.contracts) == 1 and is_the_configs)
