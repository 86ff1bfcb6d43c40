"""The settings of one run: the user's options, laid over the config file's."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from .._contracts.spec import SECTIONS, Section
from .._errors import CannotRun
from .._io.values import BadValue, folded, keyed, match, pick, read, type_of
from .address import Address
from .config import Config, load_config
from .options import OPTIONS, Lines, Options

_NAMING = ("target", "exec", "url")


@dataclass(frozen=True)
class Declaration:
    """One rule or limit as it was given. Only the contract can say whether it is valid."""

    section: Section
    contract: str | None
    key: str
    value: Any
    source: str


@dataclass(frozen=True, kw_only=True)
class Settings(Options):
    """The value of every option, and what follows from where each was given."""

    address: Address
    declarations: tuple[Declaration, ...]
    config_file: Config
    tables: dict[str, str]
    """The config's tables, which should be named for contracts, and where each stands."""
    sources: dict[str, str]
    """Where the config sets each option, for error messages."""
    flags: dict[str, Any]
    """What was given by flag or keyword, which a repeat of the run must give too."""
    report_paths: tuple[Path, ...]
    progress: bool
    files: tuple[str, ...] = ()
    """The case files, if this run is a replay."""


def settle(given: Mapping[str, Any]) -> Settings:
    given = {key: value for key, value in given.items() if value is not None}
    config = load_config(Path(given["config"]) if "config" in given else None)
    tables = {name: value for name, value in config.table.items() if _is_table(name, value)}
    try:
        filed = _options({k: v for k, v in config.table.items() if k not in tables}, "")
        declarations = list(_declared_in(config, tables))
    except BadValue as error:
        raise CannotRun(f"{config.where(error.place)}: {error}") from None
    extras = (*SECTIONS, "progress")
    try:
        flags = _options({key: value for key, value in given.items() if key not in extras}, "--")
    except BadValue as error:
        raise CannotRun(str(error)) from None
    for section in SECTIONS:
        declarations += _declared_by_flags(section, given.get(section, {}))
    options = filed | flags
    for key in (key for key, option in OPTIONS.items() if option.files):
        paths = [config.folder / path for path in filed.get(key, ())]
        paths += [Path.cwd() / path for path in flags.get(key, ())]
        options[key] = tuple(dict.fromkeys(Path(os.path.abspath(path)) for path in paths))
    if "cases" in options or "time" in options:
        # Whoever sets one budget does not expect the other's default to cut it short.
        options = {"cases": None, "time": None} | options
    reports_folder = Path.cwd() if "report" in flags else config.folder
    return Settings(
        **{key.replace("-", "_"): value for key, value in options.items()},
        address=_address(flags, filed, config.folder),
        declarations=tuple(declarations),
        config_file=config,
        tables={name: config.where(name) for name in tables},
        sources={key: config.where(key) for key in filed if key not in flags},
        flags=flags,
        report_paths=tuple(reports_folder / path for path in options.get("report", ())),
        progress=given.get("progress", False),
    )


def _is_table(name: str, value: Any) -> bool:
    return isinstance(value, dict) and not match(name, OPTIONS)


def _options(given: Mapping[str, Any], dashes: str) -> dict[str, Any]:
    """The options as their types. `dashes` is empty for the config's, and "--" for flags."""
    options = {}
    keys = [key for key, option in OPTIONS.items() if dashes or option.in_config]
    for key, value in keyed(given, keys).items():
        kind = OPTIONS[key].kind
        if kind is Lines:
            many = value if isinstance(value, list | tuple) else [value]
            value = [os.fspath(item) if isinstance(item, os.PathLike) else item for item in many]
        elif isinstance(value, os.PathLike):
            value = os.fspath(value)
        if "\\x00" in repr(value):
            raise BadValue(dashes + key, "it holds a NUL character. Remove it.")
        value = read(value, type_of(kind), dashes + key, setting=True)
        options[key] = tuple(value) if isinstance(value, list) else value
    named = [dashes + key for key in _NAMING if key in options]
    if len(named) > 1:
        raise BadValue(named[1], f"{named[0]} already names the target. Give only one of them.")
    return options


def _address(flags: dict[str, Any], filed: dict[str, Any], folder: Path) -> Address:
    """A target named by a flag replaces the config's, and gets none of the config's secrets."""
    by_flag = any(key in flags for key in _NAMING)
    named = flags if by_flag else filed
    kind = next((key for key in _NAMING if key in named), "target")
    python = flags.get("python") or (filed.get("python") if kind == "target" else None)
    if python and os.path.dirname(python):
        python = os.path.join(
            Path.cwd() if "python" in flags else folder, os.path.expanduser(python)
        )
        if os.path.isdir(python):
            raise CannotRun(
                f"--python {python} is a folder. Name the interpreter, as in bin/python."
            )
    ours = kind == "url" and filed.get("url", named["url"]) == named["url"]
    return Address(
        kind=kind,
        text=named.get(kind),
        folder=Path.cwd() if by_flag else folder,
        python=python,
        headers=tuple(flags.get("header") or (filed.get("header", ()) if ours else ())),
    )


def _declared_in(config: Config, tables: dict[str, Any]) -> Iterator[Declaration]:
    seen = set()
    for contract, table in tables.items():
        if match(contract, SECTIONS):
            raise BadValue(contract, f"put these under a contract, as in [CONTRACT.{contract}].")
        for name, values in table.items():
            section = pick(name, SECTIONS, "key", f"{contract}.{name}")
            if not isinstance(values, dict):
                raise BadValue(f"{contract}.{name}", "expected a table of keys and values.")
            for key, value in values.items():
                place = f"{contract}.{name}.{key}"
                if folded(place) in seen:
                    raise BadValue(place, "this key is given twice. Keep one.")
                seen.add(folded(place))
                source = f"{config.where(place)}: {place}"
                yield Declaration(cast(Section, section), contract, key, value, source)


def _declared_by_flags(section: Section, given: Mapping[str, Any]) -> Iterator[Declaration]:
    for name, value in given.items():
        contract, _, key = name.rpartition(".")
        yield Declaration(section, contract or None, key, value, f"--{section[:-1]} {name}")
