"""Finds the config, and reads it and the flags into layers of options."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

from .._contracts import SECTIONS, Section
from .._errors import CannotRun
from .._io.files import read_text, shown
from .._io.values import BadValue, folded, keyed, match, pick, read, type_of
from .options import EXPORT_KEYS, FOR_A_SERVICE, NAMING, OPTIONS, PATH_KEYS, Lines, Option, Paths

_MOST_BYTES = 2**20
# Text pasted from a page brings spaces and quotes that look like the plain ones.
_PASTED = re.compile("[\u00a0\u2000-\u200b\u2018\u2019\u201c\u201d\u202f\u3000]")

_Keys = Mapping[str, Option]
"""The options that one place takes, by their spelling there."""
_CONFIG_KEYS = {key: option for key, option in OPTIONS.items() if option.in_config}
_FOR_AUDITS = ["contracts", "oracles", "target", "rule", "limit", "report", "mismatches"]
_AUDIT_KEYS = {OPTIONS[key].flag: OPTIONS[key] for key in EXPORT_KEYS + _FOR_AUDITS}
_PAIRED = ("column", "set", "unit", "value")
_NAME_IN = dict.fromkeys((*_PAIRED, "rule", "limit"), "[^=]*")
_NAME_IN |= {"header": "[^:]*", "value": ".*=.*(?=:)|.*", "blank": ".*"}
"""For each list that adds up, the pattern of an entry's name. It replaces one of that name."""


@dataclass(frozen=True)
class Config:
    path: Path | None = None
    table: dict[str, Any] = field(default_factory=dict)
    text: str = ""
    prefix: str = ""
    """What this file's table headings start with."""
    target: str = ""
    """The named target in whose tables any advised lines belong."""

    @property
    def folder(self) -> Path:
        return self.path.parent if self.path else Path.cwd()

    def where(self, place: str) -> str:
        """Return the file, and the line on which a dotted key is most likely set."""
        assert self.path
        text, position = folded("." + self.text)[1:], 0
        for part in filter(None, folded(self.prefix + place).split(".")):
            found = re.compile(rf"(?m)^[^#\n]*?(?<![\w-]){re.escape(part)}[\"']?\s*[=.\]]")
            for start in (text.rfind("\n", 0, position) + 1, 0):
                if hit := found.search(text, start):
                    position = hit.end()
                    break
        return f"{shown(self.path)}, line {text.count(chr(10), 0, position) + 1}"


def load_config(path: str | Path | None, start: Path | None = None) -> Config:
    """Return the config at this path, else the nearest from here up to the repository's root."""
    if path:
        if config := _parse(Path(path).absolute()):
            return config
        raise CannotRun(f"{shown(Path(path))} has no [tool.lastcent] table. Add one.")
    for folder in folders_above(start or Path.cwd()):
        paths = [folder / "lastcent.toml", folder / "pyproject.toml"]
        found = [config for file in paths if file.is_file() and (config := _parse(file))]
        if found[1:]:
            raise CannotRun(f"Both {' and '.join(map(shown, paths))} configure lastcent. Keep one.")
        if found:
            return found[0]
    return Config()


def folders_above(start: Path) -> Iterator[Path]:
    """Yield this folder and its parents, as far as the repository's root."""
    for folder in (start, *start.parents):
        yield folder
        if (folder / ".git").exists():
            return


def _parse(path: Path) -> Config | None:
    text = read_text(path, _MOST_BYTES)
    shared = path.name == "pyproject.toml"
    if shared and "lastcent" not in text.lower():
        return None
    try:
        table = tomllib.loads(text, parse_float=Decimal)
    except tomllib.TOMLDecodeError as error:
        raise _broken(path, text, str(error)) from None
    except (RecursionError, ValueError, ArithmeticError):
        raise CannotRun(f"{shown(path)}: a value is too deep or too long. Correct it.") from None
    tools = table.get(match("tool", table) or "")
    ours = tools.get(match("lastcent", tools)) if isinstance(tools, dict) else None
    stray = table.get("targets") if shared and ours else None
    strays = stray.values() if isinstance(stray, dict) else ()
    if any(isinstance(own, dict) and match(key, own) for own in strays for key in NAMING):
        raise CannotRun(
            f"{shown(path)}: [targets] is outside lastcent's table, so it would not be checked. "
            "Write [tool.lastcent.targets.NAME]."
        )
    if isinstance(ours, dict) and (shared or len(table) == 1):
        return Config(path, ours, text, "tool.lastcent.")
    if shared and ours is not None:
        raise CannotRun(f"{shown(path)}: tool.lastcent must be a table. Write [tool.lastcent].")
    return None if shared else Config(path, table, text)


def _broken(path: Path, text: str, error: str) -> CannotRun:
    problem, _, where = error.partition(" (at ")
    lines = text.split("\n")
    found = re.match(r"line (\d+)", where)
    number = int(found[1]) if found else len(text.rstrip().split("\n"))
    # The value may be a header's, so only the key is shown.
    key = re.split("[=:]", lines[number - 1])[0].strip()
    if "overwrite" in problem:
        problem = "this key is given twice"
    advice = "Correct that line."
    if pasted := _PASTED.search(lines[number - 1]):
        name = unicodedata.name(pasted[0]).lower()
        advice = f"It holds a {name}. Type that line again, with plain spaces and quotes."
    return CannotRun(f"{shown(path)}, line {number}: {problem}: {key[:80]}\n{advice}")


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
            own, other = (layer.options.get("url", "").rstrip("/") for layer in (self, below))
            below = below.without(*NAMING, *(() if own and own == other else FOR_A_SERVICE))
        options = below.options | self.options
        for key in self.options.keys() & below.options.keys() & {*PATH_KEYS, *_NAME_IN}:
            named = {_name_in(key, entry) for entry in self.options[key]}
            kept = (entry for entry in below.options[key] if _name_in(key, entry) not in named)
            options[key] = (*kept, *self.options[key])
        inherited = below.options.keys() - self.options.keys()
        sources = {key: at for key, at in below.sources.items() if key in inherited} | self.sources
        declarations = below.declarations + self.declarations
        return Layer(options, declarations, below.tables | self.tables, sources)


def _name_in(key: str, entry: str) -> str:
    return folded(re.findall(_NAME_IN[key], entry, re.DOTALL)[0]) if key in _NAME_IN else entry


def pairs_of(key: str, entries: Iterable[str], source: str = "") -> dict[str, str]:
    """Return the entries of one option, such as NAME=VALUE, as each name's value."""
    flag, pairs = source or f"--{key}", dict[str, str]()
    for entry in entries:
        if (start := re.findall(_NAME_IN[key], entry, re.DOTALL)[0]) == entry:
            raise CannotRun(f"{flag} {entry}: a value is missing. Write {OPTIONS[key].metavar}.")
        name, value = start.strip(), entry[len(start) + 1 :].strip()
        if pairs.setdefault(match(name, pairs) or name, value) != value:
            raise CannotRun(f"{flag} {name} is given twice, with different values. Keep one.")
    return pairs


def flag_layer(given: Mapping[str, Any]) -> Layer:
    """Read the flags, or the keyword arguments of `check`."""
    options = _options({k: v for k, v in given.items() if k not in SECTIONS}, "--", OPTIONS)
    return Layer(options, tuple(_terms(options, given, {})))


def _terms(
    options: dict[str, Any], mappings: Mapping[str, Any], sources: dict[str, str]
) -> Iterator[Declaration]:
    """Yield the rules and limits of these mappings, and those that it takes out of the options."""
    for section in SECTIONS:
        flag, values = section[:-1], mappings.get(section, {})
        if not isinstance(values, Mapping):
            raise CannotRun(f"{section}: expected a mapping, such as {{'CONTRACT.KEY': value}}.")
        words = pairs_of(flag, options.pop(flag, ()), sources.get(flag, ""))
        for name, value in {**values, **words}.items():
            contract, _, key = name.rpartition(".")
            source = sources.get(flag, f"--{flag} {name}")
            yield Declaration(section, contract or None, key, value, source)


def config_layers(config: Config) -> tuple[Layer, dict[str, Layer], dict[str, Layer]]:
    """Return the config's top level, each named target laid over it, and each [audits.NAME]."""
    table = dict(config.table)
    try:
        target_tables, audit_tables = _take_named(table, "targets"), _take_named(table, "audits")
        top = _table_layer(config, table, "", _CONFIG_KEYS)
        targets = {name: _target_layer(config, own, name, top) for name, own in target_tables}
        audits = {name: _audit_layer(config, own, name) for name, own in audit_tables}
        if targets and top.naming and all(layer.naming for layer in targets.values()):
            advice = "Give it a table of its own, as in [targets.NAME]."
            raise BadValue(top.naming, f"beside named targets, this would never run. {advice}")
    except BadValue as error:
        raise CannotRun(f"{config.where(error.place)}: {error}") from None
    return top, {name: layer.over(top) for name, layer in targets.items()}, audits


def _take_named(top: dict[str, Any], kind: str) -> Iterable[tuple[str, dict[str, Any]]]:
    """Take the tables [KIND.NAME] out of the top level, and return each after its name."""
    key = match(kind, top)
    tables = top.pop(key) if key else {}
    if key and not (isinstance(tables, dict) and tables):
        raise BadValue(key, f"expected named tables, as in [{kind}.NAME].")
    for at, (name, table) in enumerate(tables.items()):
        if not isinstance(table, dict):
            raise BadValue(f"{key}.{name}", f"expected a table, as in [{kind}.NAME].")
        if match(name, list(tables)[:at]):
            raise BadValue(f"{key}.{name}", "this name is given twice. Keep one.")
    return list(tables.items())


def _target_layer(config: Config, table: dict[str, Any], name: str, top: Layer) -> Layer:
    place = f"targets.{name}"
    # A name becomes a folder of saved cases, and must not look like a file or a dotted module.
    if not re.fullmatch(r"\w[\w-]{0,63}", name):
        raise BadValue(place, "a name may hold only letters, digits, - and _.")
    layer = _table_layer(config, table, f"{place}.", _CONFIG_KEYS)
    for key in sorted(layer.options.keys() & {"seed", "report"}):
        raise BadValue(f"{place}.{key}", f"a run has one {key}. Move this to the top level.")
    if not layer.naming and not top.naming:
        raise BadValue(place, "nothing says what to check. Add the key target, exec or url.")
    return layer


def _audit_layer(config: Config, table: dict[str, Any], name: str) -> Layer:
    """Read a table that holds the flags for one kind of export, as if they had been typed."""
    layer = _table_layer(config, table, f"audits.{name}.", _AUDIT_KEYS)
    options, terms = layer.options, tuple(_terms(layer.options, {}, layer.sources))
    # A flag's path starts from the current folder, and a table's from the config.
    for key in options.keys() & {"oracles", "report"}:
        options[key] = tuple(shown(config.folder / path) for path in options[key])
    if "mismatches" in options:
        options["mismatches"] = shown(config.folder / options["mismatches"])
    return Layer(options, layer.declarations + terms, layer.tables)


def _flattened(table: dict[str, Any], prefix: str = "") -> Iterator[str]:
    """Yield NAME=VALUE for each value of a table, with dots between the names of nested ones."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            for item in value if isinstance(value, list) else [value]:
                yield f"{prefix}{key}={str(item).lower() if isinstance(item, bool) else item}"


def _table_layer(config: Config, table: dict[str, Any], prefix: str, keys: _Keys) -> Layer:
    """Read one table of the config, which stands at `prefix` and may hold these keys."""
    tables = {k: v for k, v in table.items() if isinstance(v, dict) and not match(k, keys)}
    options = _options({k: v for k, v in table.items() if k not in tables}, prefix, keys)
    places = ({key: config.where(prefix + key) for key in found} for found in (tables, options))
    return Layer(options, tuple(_declarations(config, tables, prefix)), *places)


def _options(given: Mapping[str, Any], prefix: str, keys: _Keys) -> dict[str, Any]:
    """Read each option as its type. `prefix` is "--" for flags, else their place in the config."""
    options = {}
    for name, value in keyed(given, keys, prefix.strip("-.")).items():
        key, kind, place = keys[name].key, keys[name].kind, prefix + name
        value = list(_flattened(value)) if isinstance(value, dict) and key in _PAIRED else value
        items = value if isinstance(value, list | tuple) else [value]
        if any("\0" in str(item) for item in items):
            raise BadValue(place, "it holds a NUL character. Remove it.")
        if kind in (Lines, Paths):
            kind, value = list[str], items
        value = read(value, type_of(kind), place, setting=True)
        if kind is str and not value.strip():
            raise BadValue(place, "it is empty. Give a value, or leave the option out.")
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
                    raise BadValue(place, "this key is given twice. Keep one.")
                seen.add(folded(place))
                yield Declaration(section, contract, key, value, f"{config.where(place)}: {place}")
