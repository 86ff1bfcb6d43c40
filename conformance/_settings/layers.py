"""Reads options from each place: the config's top level, a named target's table, and flags."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, cast

from .._contracts.sections import SECTIONS, Section
from .._errors import CannotRun
from .._io.values import BadValue, folded, keyed, match, pick, read, type_of
from .config import NAMING, Config
from .options import OPTIONS, Lines

_CONFIG_KEYS = [key for key, option in OPTIONS.items() if option.in_config]
_FOR_THE_WHOLE_RUN = ("seed", "report")
# A name becomes a folder of saved cases, and must not look like a file or a dotted module.
_NAME = re.compile(r"\w[\w-]{0,63}")
_HOW = "Give each target a table of its own, as in [targets.NAME]."


@dataclass(frozen=True)
class Declaration:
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

    def over(self, defaults: "Layer") -> "Layer":
        """Return this layer, with the values of `defaults` for what it leaves out."""
        replaced = {*NAMING} if self.naming else set()
        if self.naming and defaults.naming:
            # These are for the top level's own service, and its headers are secrets.
            replaced |= {"header", "restart"}
        options = {key: value for key, value in defaults.options.items() if key not in replaced}
        options = overlaid(self.options, options)
        sources = defaults.sources | self.sources
        return Layer(
            options,
            defaults.declarations + self.declarations,
            defaults.tables | self.tables,
            {key: sources[key] for key in options},
        )


def overlaid(above: dict[str, Any], below: dict[str, Any]) -> dict[str, Any]:
    """Return the options of both. Those above win, except in the lists that add up."""
    options = below | above
    for key in above.keys() & below.keys():
        option = OPTIONS[key]
        if option.files or option.named_by:
            named = {_name_of(value, option.named_by) for value in above[key]}
            kept = (
                v for v in below[key] if option.files or _name_of(v, option.named_by) not in named
            )
            options[key] = (*kept, *above[key])
    return options


def _name_of(value: str, pattern: str) -> str:
    return folded(re.findall(pattern, value)[0])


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
    options = _options({k: v for k, v in given.items() if k not in SECTIONS}, "--", OPTIONS)
    declarations = []
    for section in SECTIONS:
        values = given.get(section, {})
        if not isinstance(values, Mapping):
            raise CannotRun(f"{section}: expected a mapping, such as {{'CONTRACT.KEY': value}}.")
        for name, value in values.items():
            contract, _, key = name.rpartition(".")
            source = f"--{section[:-1]} {name}"
            declarations.append(Declaration(section, contract or None, key, value, source))
    return Layer(options, tuple(declarations))


def config_layers(config: Config) -> tuple[Layer, dict[str, Layer]]:
    """Return the config's top level, and each named target laid over it."""
    keys = [key for key in config.table if folded(key) == "targets"]
    with config.placing_errors():
        others = {k: v for k, v in config.table.items() if folded(k) not in ("targets", "audits")}
        top = table_layer(config, others, "")
        named: dict[str, Layer] = {}
        for key in keys:
            for name, table in _target_tables(key, config.table[key]):
                if match(name, named):
                    raise BadValue(f"{key}.{name}", "this name is given twice. Keep one.")
                named[name] = _target_layer(config, table, f"{key}.{name}", top)
        if named and top.naming and all(layer.naming for layer in named.values()):
            raise BadValue(top.naming, f"beside named targets, this would never be checked. {_HOW}")
    return top, {name: layer.over(top) for name, layer in named.items()}


def _target_tables(key: str, tables: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    if not isinstance(tables, dict) or not tables:
        raise BadValue(key, f"expected named tables. {_HOW}")
    for name, table in tables.items():
        if not isinstance(table, dict):
            raise BadValue(f"{key}.{name}", f"expected a table. {_HOW}")
        if not _NAME.fullmatch(name):
            raise BadValue(f"{key}.{name}", "a name may hold only letters, digits, - and _.")
        yield name, table


def _target_layer(config: Config, table: dict[str, Any], place: str, top: Layer) -> Layer:
    layer = table_layer(config, table, f"{place}.")
    for key in _FOR_THE_WHOLE_RUN:
        if key in layer.options:
            raise BadValue(f"{place}.{key}", f"a run has one {key}. Move this to the top level.")
    if not layer.naming and not top.naming:
        raise BadValue(place, "nothing says what to check. Add the key target, exec or url.")
    return layer


def table_layer(
    config: Config, table: dict[str, Any], prefix: str, keys: Collection[str] = _CONFIG_KEYS
) -> Layer:
    """Read one table of the config, which stands at `prefix` and may hold these keys."""
    tables = {k: v for k, v in table.items() if isinstance(v, dict) and not match(k, OPTIONS)}
    options = _options({k: v for k, v in table.items() if k not in tables}, prefix, keys)
    return Layer(
        options,
        tuple(_declarations(config, tables, prefix)),
        {name: config.where(prefix + name) for name in tables},
        {key: config.where(prefix + key) for key in options},
    )


def _options(given: Mapping[str, Any], prefix: str, keys: Collection[str]) -> dict[str, Any]:
    """Read each option as its type. `prefix` is "--" for flags, else their place in the config."""
    options = {}
    for key, value in keyed(given, keys, prefix.strip("-.")).items():
        kind = OPTIONS[key].kind
        if kind is Lines:
            many = value if isinstance(value, list | tuple) else [value]
            value = [os.fspath(item) if isinstance(item, os.PathLike) else item for item in many]
        elif isinstance(value, os.PathLike):
            value = os.fspath(value)
        if any("\0" in str(item) for item in (value if isinstance(value, list) else [value])):
            raise BadValue(prefix + key, "it holds a NUL character. Remove it.")
        value = read(value, type_of(kind), prefix + key, setting=True)
        options[key] = tuple(value) if isinstance(value, list) else value
    named = [prefix + key for key in NAMING if key in options]
    if len(named) > 1:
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
            section = pick(name, SECTIONS, "key", heading)
            if not isinstance(values, dict):
                raise BadValue(heading, "expected a table of keys and values.")
            for key, value in values.items():
                place = f"{heading}.{key}"
                if folded(place) in seen:
                    raise BadValue(place, "this key is given twice. Keep one.")
                seen.add(folded(place))
                source = f"{config.where(place)}: {place}"
                yield Declaration(cast(Section, section), contract, key, value, source)
