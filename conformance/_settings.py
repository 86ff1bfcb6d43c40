"""The settings of one run: the caller's options, laid over the config file's."""

import os
import secrets
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, TypedDict, cast

from msgspec import Meta

from . import _config
from ._config import Config
from ._errors import CannotRun
from ._targets.address import Address
from ._values import BadValue, folded, keyed, match, pick, read, type_of

_DEFAULT_CASES = 20_000
_DEFAULT_SECONDS = 60.0

Section = Literal["rules", "limits"]
SECTIONS: tuple[Section, ...] = ("rules", "limits")
_Seconds = Annotated[float, Meta(gt=0, le=10**8)]
_Lines = list[str]

OPTIONS: dict[str, Any] = {
    "target": str,
    "exec": str,
    "url": str,
    "python": str,
    "header": _Lines,
    "contracts": Annotated[tuple[str, ...], Meta(min_length=1)],
    "seed": int,
    "cases": Annotated[int, Meta(ge=1, le=10**15)],
    "time": _Seconds,
    "timeout": _Seconds,
    "start-timeout": _Seconds,
    "shrink-time": Annotated[float, Meta(ge=0, le=10**8)],
    "jobs": Annotated[int, Meta(ge=1, le=256)],
    "allow": tuple[str, ...],
    "no-save": bool,
    "report": _Lines,
}
"""The keys of the config, which are the names of the flags, and their types."""

_NAMING = ("target", "exec", "url")


class Options(TypedDict, total=False):
    """The keyword arguments of `check`: the config's keys, and a few that it has no need of."""

    exec: str | None
    url: str | None
    python: str | Path | None
    header: Sequence[str] | None
    contracts: Sequence[str] | None
    seed: int | None
    cases: int | None
    time: float | None
    timeout: float | None
    start_timeout: float | None
    shrink_time: float | None
    jobs: int | None
    allow: Sequence[str] | None
    no_save: bool | None
    report: Sequence[str | Path] | None
    rules: Mapping[str, Any] | None
    limits: Mapping[str, Any] | None
    config: str | Path | None
    progress: bool


@dataclass(frozen=True)
class Declaration:
    """One rule or limit as it was given. Only the contract can say whether it is valid."""

    section: Section
    contract: str | None
    key: str
    value: Any
    source: str


@dataclass(frozen=True)
class Settings:
    address: Address
    contracts: tuple[str, ...]
    declarations: tuple[Declaration, ...]
    tables: dict[str, str]
    """The config's tables, which should be named for contracts, and where each stands."""
    sources: dict[str, str]
    """Where each option was set, for error messages."""
    seed: int
    cases: int | None
    time: float | None
    timeout: float
    start_timeout: float
    shrink_time: float
    jobs: int
    allow: tuple[str, ...]
    save: bool
    reports: tuple[Path, ...]
    config: Config
    flags: dict[str, Any]
    """What the caller gave, which a command that repeats the run must give too."""
    progress: bool


def settle(given: Mapping[str, Any]) -> Settings:
    given = {key: value for key, value in given.items() if value is not None}
    config = _config.load(Path(given["config"]) if "config" in given else None)
    tables = {name: one for name, one in config.table.items() if _is_table(name, one)}
    try:
        filed = _options({k: v for k, v in config.table.items() if k not in tables}, "")
        declarations = list(_declared_in(config, tables))
    except BadValue as error:
        raise CannotRun(f"{config.where(error.place)}: {error}") from None
    extras = (*SECTIONS, "config", "progress")
    try:
        flags = _options({key: one for key, one in given.items() if key not in extras}, "--")
    except BadValue as error:
        raise CannotRun(str(error)) from None
    for section in SECTIONS:
        declarations += _declared_by_flags(section, given.get(section, {}))
    options = filed | flags
    unbudgeted = "cases" not in options and "time" not in options
    reports_folder = Path.cwd() if "report" in flags else config.folder
    return Settings(
        address=_address(flags, filed, config.folder),
        contracts=tuple(options.get("contracts", ())),
        declarations=tuple(declarations),
        tables={name: config.where(name) for name in tables},
        sources={key: config.where(key) for key in filed if key not in flags},
        seed=options.get("seed", secrets.randbelow(10**9)),
        cases=_DEFAULT_CASES if unbudgeted else options.get("cases"),
        time=_DEFAULT_SECONDS if unbudgeted else options.get("time"),
        timeout=options.get("timeout", 10.0),
        start_timeout=options.get("start-timeout", 60.0),
        shrink_time=options.get("shrink-time", 60.0),
        jobs=options.get("jobs", 1),
        allow=tuple(options.get("allow", ())),
        save=not options.get("no-save"),
        reports=tuple(reports_folder / path for path in options.get("report", ())),
        config=config,
        flags=flags | {key: str(given[key]) for key in ("config",) if key in given},
        progress=given.get("progress", False),
    )


def _is_table(name: str, value: Any) -> bool:
    return isinstance(value, dict) and not match(name, OPTIONS)


def _options(given: Mapping[str, Any], dashes: str) -> dict[str, Any]:
    options = {}
    for key, value in keyed(given, OPTIONS).items():
        if OPTIONS[key] is _Lines:
            # These may hold commas, so a string is one of them and not several.
            many = value if isinstance(value, list | tuple) else [value]
            value = [os.fspath(one) if isinstance(one, Path) else one for one in many]
        elif isinstance(value, Path):
            value = os.fspath(value)
        if "\\x00" in repr(value):
            raise BadValue(dashes + key, "it holds a NUL character. Remove it.")
        options[key] = read(value, type_of(OPTIONS[key]), dashes + key, setting=True)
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
