"""Reads options from each place: the flags, and the config's top level and tables."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from .._contracts.sections import SECTIONS, Section
from .._errors import CannotRun
from .._io.files import shown
from .._io.values import BadValue, folded, keyed, match, pick, read, type_of
from .config import NAMING, Config
from .options import KEYS_BY_FLAG, OPTIONS, PATH_KEYS, Lines, Paths

_CONFIG_KEYS = [key for key, option in OPTIONS.items() if option.in_config]
_AUDIT_KEYS = [
    *(key for key, option in OPTIONS.items() if option.group == "csv" and key != "audit"),
    *("contracts", "oracles", "target", "report", "mismatches"),
]
_PAIRED = ("column", "set", "unit", "value")
_NAME_IN = dict.fromkeys(_PAIRED, "[^=]*")
_NAME_IN |= {"header": "[^:]*", "value": ".*(?=:)|.*", "blank": ".*"}
"""For each list whose entries replace those of the same name, a pattern for an entry's name."""
_TWICE = "this key is given twice. Keep one."


class Declaration(NamedTuple):
    """One rule or limit as it was given. Only the contract can say whether it is valid."""

    section: Section
    contract: str | None
    key: str
    value: Any
    source: str

    @property
    def by_flag(self) -> bool:
        return self.source.startswith("--")


@dataclass(frozen=True)
class Layer:
    options: dict[str, Any]
    declarations: tuple[Declaration, ...] = ()
    tables: dict[str, str] = field(default_factory=dict)
    """Its tables, which should be named for contracts, and where each stands."""
    sources: dict[str, str] = field(default_factory=dict)
    """Where each option stands, for error messages."""

    @property
    def naming(self) -> str | None:
        return next((key for key in NAMING if key in self.options), None)

    def without(self, *keys: str) -> "Layer":
        return replace(self, options={k: v for k, v in self.options.items() if k not in keys})

    def over(self, below: "Layer") -> "Layer":
        """Return this layer, with the values of the one below for what it leaves out."""
        if self.naming and below.naming:
            # The rest are for the service that is named below, and its headers are secrets.
            below = below.without(*NAMING, "header", "restart")
        options = overlaid(self.options, below.options)
        sources = {k: v for k, v in (below.sources | self.sources).items() if k in options}
        declarations = below.declarations + self.declarations
        return Layer(options, declarations, below.tables | self.tables, sources)


def overlaid(above: dict[str, Any], below: dict[str, Any]) -> dict[str, Any]:
    """Return the options of both. Those above win, except in the lists that add up."""
    options = below | above
    for key in above.keys() & below.keys() & {*PATH_KEYS, *_NAME_IN}:
        named = {_name_in(key, value) for value in above[key]}
        options[key] = (*(v for v in below[key] if _name_in(key, v) not in named), *above[key])
    return options


def _name_in(key: str, value: str) -> str:
    return folded(re.findall(_NAME_IN[key], value)[0]) if key in _NAME_IN else value


def pairs_of(flag: str, form: str, given: Iterable[str]) -> dict[str, str]:
    """Return the NAME=VALUE words of one flag as a mapping. `form` shows how one is written."""
    pairs: dict[str, str] = {}
    for pair in given:
        name, equals, value = (part.strip() for part in pair.partition("="))
        if not equals:
            raise CannotRun(f"{flag} {pair}: a value is missing. Write {flag} {form}.")
        if pairs.setdefault(match(name, pairs) or name, value) != value:
            raise CannotRun(f"{flag} {name} is given twice, with different values. Keep one.")
    return pairs


def flag_layer(given: Mapping[str, Any]) -> Layer:
    """Read the flags, or the keyword arguments of `check`."""
    options = _options({k: v for k, v in given.items() if k not in SECTIONS}, "--", OPTIONS)
    declarations: list[Declaration] = []
    for section in SECTIONS:
        values = given.get(section, {})
        if not isinstance(values, Mapping):
            raise CannotRun(f"{section}: expected a mapping, such as {{'CONTRACT.KEY': value}}.")
        declarations += _dotted(section, values)
    return Layer(options, tuple(declarations))


def _dotted(section: Any, values: Mapping[str, Any], source: str = "") -> Iterator[Declaration]:
    for name, value in values.items():
        contract, _, key = name.rpartition(".")
        place = source or f"--{section[:-1]} {name}"
        yield Declaration(section, contract or None, key, value, place)


def config_layers(config: Config) -> tuple[Layer, dict[str, Layer], dict[str, Layer]]:
    """Return the config's top level, each named target laid over it, and each [audits.NAME]."""
    with config.placing_errors():
        others = {k: v for k, v in config.table.items() if folded(k) not in ("targets", "audits")}
        top = _table_layer(config, others, "", _CONFIG_KEYS)
        targets = {n: _target_layer(config, t, p, top) for n, t, p in _named(config, "targets")}
        audits = {n: _audit_layer(config, t, p) for n, t, p in _named(config, "audits")}
        if targets and top.naming and all(layer.naming for layer in targets.values()):
            advice = "Give it a table of its own, as in [targets.NAME]."
            raise BadValue(top.naming, f"beside named targets, this would never run. {advice}")
    return top, {name: layer.over(top) for name, layer in targets.items()}, audits


def _named(config: Config, kind: str) -> Iterator[tuple[str, dict[str, Any], str]]:
    """Yield the name, the keys and the place of each table [KIND.NAME]."""
    names: list[str] = []
    for key, tables in config.table.items():
        if folded(key) != kind:
            continue
        if not isinstance(tables, dict) or not tables:
            raise BadValue(key, f"expected named tables, as in [{kind}.NAME].")
        for name, table in tables.items():
            if not isinstance(table, dict):
                raise BadValue(f"{key}.{name}", f"expected a table, as in [{kind}.NAME].")
            if match(name, names):
                raise BadValue(f"{key}.{name}", "this name is given twice. Keep one.")
            names.append(name)
            yield name, table, f"{key}.{name}"


def _target_layer(config: Config, table: dict[str, Any], place: str, top: Layer) -> Layer:
    # A name becomes a folder of saved cases, and must not look like a file or a dotted module.
    if not re.fullmatch(r"\w[\w-]{0,63}", place.partition(".")[2]):
        raise BadValue(place, "a name may hold only letters, digits, - and _.")
    layer = _table_layer(config, table, f"{place}.", _CONFIG_KEYS)
    for key in sorted(layer.options.keys() & {"seed", "report"}):
        raise BadValue(f"{place}.{key}", f"a run has one {key}. Move this to the top level.")
    if not layer.naming and not top.naming:
        raise BadValue(place, "nothing says what to check. Add the key target, exec or url.")
    return layer


def _audit_layer(config: Config, table: dict[str, Any], place: str) -> Layer:
    """Read a table that holds the flags for one kind of export, as if they had been typed."""
    given: dict[str, Any] = {}
    declarations: list[Declaration] = []
    for key, value in table.items():
        own = f"{place}.{key}"
        if section := match(f"{key}s", SECTIONS):
            words = read([value] if isinstance(value, str) else value, type_of(list[str]), own)
            source = f"{config.where(own)}: {own}"
            declarations += _dotted(section, pairs_of(source, "KEY=VALUE", words), source)
        elif isinstance(value, dict) and match(key, _PAIRED):
            given[key] = list(_flattened(value))
        elif given.setdefault(KEYS_BY_FLAG.get(key, key), value) is not value:
            raise BadValue(own, _TWICE)
    layer = _table_layer(config, given, f"{place}.", _AUDIT_KEYS)
    # A flag's path starts from the current folder, and a table's from the config.
    for key in layer.options.keys() & {"oracles", "report"}:
        layer.options[key] = tuple(shown(config.folder / path) for path in layer.options[key])
    if "mismatches" in layer.options:
        layer.options["mismatches"] = shown(config.folder / layer.options["mismatches"])
    return Layer(layer.options, (*layer.declarations, *declarations), layer.tables)


def _flattened(table: dict[str, Any], prefix: str = "") -> Iterator[str]:
    """Yield NAME=VALUE for each value of a table, with dots between the names of nested ones."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            for item in value if isinstance(value, list) else [value]:
                yield f"{prefix}{key}={str(item).lower() if isinstance(item, bool) else item}"


def _table_layer(config: Config, table: dict[str, Any], prefix: str, keys: list[str]) -> Layer:
    """Read one table of the config, which stands at `prefix` and may hold these keys."""
    tables = {k: v for k, v in table.items() if isinstance(v, dict) and not match(k, OPTIONS)}
    options = _options({k: v for k, v in table.items() if k not in tables}, prefix, keys)
    places = ({key: config.where(prefix + key) for key in found} for found in (tables, options))
    return Layer(options, tuple(_declarations(config, tables, prefix)), *places)


def _options(given: Mapping[str, Any], prefix: str, keys: Collection[str]) -> dict[str, Any]:
    """Read each option as its type. `prefix` is "--" for flags, else their place in the config."""
    options = {}
    for key, value in keyed(given, keys, prefix.strip("-.")).items():
        kind = OPTIONS[key].kind
        items = value if isinstance(value, list | tuple) else [value]
        if any("\0" in str(item) for item in items):
            raise BadValue(prefix + key, "it holds a NUL character. Remove it.")
        if kind in (Lines, Paths):
            kind, value = list[str], items
        value = read(value, type_of(kind), prefix + key, setting=True)
        options[key] = tuple(value) if isinstance(value, list) else value
    named = [prefix + key for key in NAMING if key in options]
    if named[1:]:
        raise BadValue(named[1], f"{named[0]} already names the target. Give only one of them.")
    return options


def _declarations(config: Config, tables: dict[str, Any], prefix: str) -> Iterator[Declaration]:
    seen = set()
    for contract, table in tables.items():
        if match(contract, SECTIONS):
            heading = f"[{config.prefix}{prefix}CONTRACT.{contract}]"
            raise BadValue(prefix + contract, f"put these under a contract, as in {heading}.")
        for name, values in table.items():
            heading = f"{prefix}{contract}.{name}"
            section: Any = pick(name, SECTIONS, "key", heading)
            if not isinstance(values, dict):
                raise BadValue(heading, "expected a table of keys and values.")
            for key, value in values.items():
                place = f"{heading}.{key}"
                if folded(place) in seen:
                    raise BadValue(place, _TWICE)
                seen.add(folded(place))
                yield Declaration(section, contract, key, value, f"{config.where(place)}: {place}")
