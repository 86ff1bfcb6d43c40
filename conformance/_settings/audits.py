"""Reads the config's tables [audits.NAME]. Each holds the flags for one kind of export."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from .._contracts.sections import SECTIONS
from .._io.files import shown
from .._io.values import BadValue, match, pick, read, type_of
from .config import Config
from .layers import Declaration, Layer, overlaid, pairs_of, table_layer
from .options import KEYS_BY_FLAG, OPTIONS

_KEYS = [
    *(key for key, option in OPTIONS.items() if option.group == "csv" and key != "audit"),
    *("contracts", "oracles", "target", "report", "mismatches"),
]


def with_audit_table(flags: Layer, config: Config) -> Layer:
    """Return the flags as if those of the table that --as names had been typed before them."""
    tables = config.table.get(match("audits", config.table) or "", {})
    with config.placing_errors():
        if not isinstance(tables, dict) or not all(isinstance(t, dict) for t in tables.values()):
            raise BadValue("audits", "expected named tables, as in [audits.NAME].")
        layers = {name: _audit_layer(config, table, name) for name, table in tables.items()}
    if "audit" not in flags.options:
        return flags
    layer = layers[pick(flags.options["audit"], layers, "table [audits.NAME]", "--as")]
    options = overlaid(flags.options, layer.options)
    return Layer(options, layer.declarations + flags.declarations, layer.tables)


def _audit_layer(config: Config, table: dict[str, Any], name: str) -> Layer:
    prefix = f"audits.{name}."
    given: dict[str, Any] = {}
    declarations: list[Declaration] = []
    for key, value in table.items():
        if section := match(f"{key}s", SECTIONS):
            declarations += _declarations(section, value, prefix + key, config)
        elif isinstance(value, dict) and match(key, ("column", "set", "unit", "value")):
            given[key] = list(_flattened(value))
        elif given.setdefault(KEYS_BY_FLAG.get(key, key), value) is not value:
            raise BadValue(prefix + key, "this key is given twice. Keep one.")
    layer = table_layer(config, given, prefix, _KEYS)
    options = dict(layer.options)
    # A flag's path starts from the current folder, and a table's from the config.
    for key in options.keys() & {"oracles", "report"}:
        options[key] = tuple(shown(config.folder / path) for path in options[key])
    if "mismatches" in options:
        options["mismatches"] = shown(config.folder / options["mismatches"])
    return replace(layer, options=options, declarations=(*layer.declarations, *declarations))


def _declarations(section: Any, value: Any, place: str, config: Config) -> Iterator[Declaration]:
    words = read([value] if isinstance(value, str) else value, type_of(list[str]), place)
    source = f"{config.where(place)}: {place}"
    for name, setting in pairs_of(source, "KEY=VALUE", words).items():
        contract, _, key = name.rpartition(".")
        yield Declaration(section, contract or None, key, setting, source)


def _flattened(table: dict[str, Any], prefix: str = "") -> Iterator[str]:
    """Yield NAME=VALUE for each value of a table, with dots between the names of nested ones."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            for item in value if isinstance(value, list) else [value]:
                yield f"{prefix}{key}={str(item).lower() if isinstance(item, bool) else item}"
