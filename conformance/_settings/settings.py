"""Resolves the settings of one run: the user's options, laid over the config file's."""

import os
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from .._errors import CannotRun
from .._io.files import shown
from .._io.values import match, pick
from .address import Address, is_same_url, split_target
from .config import NAMING, Config, load_config
from .layers import Declaration, Layer, config_layers, flag_layer, overlaid
from .options import DEFAULTS, PATH_KEYS, Options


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
    target_names: tuple[str, ...]
    """All the named targets of the config. `address.name` says which one this is, if any."""
    files: tuple[str, ...] = ()
    """The case files, if this run is a replay."""
    compared: tuple[str, ...] = ()
    """The words that name both sides, if this run is a comparison."""

    @property
    def is_time_set(self) -> bool:
        """Return whether the user gave `time`. The default counts only the target's time."""
        return "time" in self.flags or "time" in self.sources

    @property
    def is_named_by_flag(self) -> bool:
        return any(key in self.flags for key in NAMING)


def resolve_settings(given: Mapping[str, Any]) -> Settings:
    """Return the settings of the named target that `target` gives, else the top level's."""
    flags = flag_layer({k: v for k, v in given.items() if v is not None and k != "progress"})
    config = load_config(flags.options.get("config"))
    top, targets, audits = config_layers(config)
    if "audit" in flags.options:
        table = audits[pick(flags.options["audit"], audits, "table [audits.NAME]", "--as")]
        flags = flags.over(table)
    name = match(flags.options.get("target"), targets) or ""
    if name:
        flags = flags.without("target")
    elif targets and not top.naming:
        # These are defaults for the config's own services, and no other may get them.
        top = top.without("header", "restart")
    filed = targets.get(name, top)
    address = _address(flags, filed, config.folder, name)
    if not _is_filed_service(address, filed):
        filed = filed.without("restart")
    options = filed.options | flags.options
    for key in PATH_KEYS:
        paths = [config.folder / path for path in filed.options.get(key, ())]
        paths += flags.options.get(key, ())
        options[key] = tuple(dict.fromkeys(Path(os.path.abspath(path)) for path in paths))
    if "cases" in options or "time" in options:
        # Whoever sets one budget does not expect the other's default to cut it short.
        options = {"cases": None, "time": None} | options
    options = DEFAULTS | {"seed": secrets.randbelow(10**9)} | options
    reports_folder = Path.cwd() if "report" in flags.options else config.folder
    reports = tuple(reports_folder / path for path in options["report"])
    _require_fitting(options, address, reports)
    return Settings(
        **{key.replace("-", "_"): value for key, value in options.items()},
        address=address,
        declarations=filed.declarations + flags.declarations,
        config_file=replace(config, target=name),
        tables=filed.tables | flags.tables,
        sources={key: where for key, where in filed.sources.items() if key not in flags.options},
        flags=flags.options,
        report_paths=reports,
        progress=given.get("progress", False),
        target_names=tuple(targets),
    )


def resolve_each_target(given: Mapping[str, Any]) -> list[Settings]:
    """Return settings for the target that is given, else for each of the config's named targets."""
    whole = resolve_settings({**given, "python": None, "header": None, "restart": None})
    names = whole.target_names
    if whole.config is None and whole.is_named_by_flag:
        require_nearest_config(whole.address, whole.config_file)
    if not names or whole.address.name or whole.is_named_by_flag:
        return [resolve_settings(given)]
    if names[1:]:
        _require_flags_for_all(given, whole)
    each = []
    for name in names:
        own = resolve_settings({"config": whole.config, "target": name})
        asked = whole.flags.get("contracts")
        if asked and own.contracts and names[1:]:
            asked = tuple(contract for contract in asked if match(contract, own.contracts))
        python = given.get("python") if own.address.kind == "target" else None
        if asked != ():
            flags = {"target": name, "seed": whole.seed, "contracts": asked, "python": python}
            each.append(resolve_settings({**given, **flags}))
    for contract in whole.flags.get("contracts", ()):
        if not any(match(contract, settings.contracts) for settings in each):
            raise CannotRun(
                f"--contract {contract}: none of the targets {', '.join(names)} lists it. "
                "Check its spelling, or name a target."
            )
    return each


def require_nearest_config(address: Address, config: Config) -> None:
    """Refuse a target that has a config of its own, other than the one that this run found."""
    path = path_of(address)
    nearest = path and load_config(None, path if path.is_dir() else path.parent).path
    if nearest and not (config.path and nearest.samefile(config.path)):
        other = f", or --config {shown(config.path)}" if config.path else ""
        raise CannotRun(
            f"{address.label} has a config of its own, which is not the one of the current "
            f"folder. Choose one: add --config {shown(nearest)}{other}."
        )


def path_of(address: Address) -> Path | None:
    """Return the target's file or package, or the last file that its command names."""
    names = (address.text or "").split()[::-1] if address.kind == "exec" else []
    if address.kind == "target":
        module = split_target(address.text)[0]
        names = [module, module.replace(".", "/") + ".py", module.replace(".", "/")]
    exists = os.path.exists if address.kind == "target" else os.path.isfile
    paths = (os.path.abspath(address.folder / name) for name in names)
    return next((Path(path) for path in paths if exists(path)), None)


def _require_flags_for_all(given: Mapping[str, Any], whole: Settings) -> None:
    names = ", ".join(whole.target_names)
    for key in ("header", "restart"):
        if given.get(key):
            raise CannotRun(f"--{key} is for one service. Name one target of {names}.")
    for declared in whole.declarations:
        if declared.contract is None:
            raise CannotRun(
                f"{declared.source}: the config has several targets. "
                f"Write CONTRACT.{declared.key}, or name one target of {names}."
            )


def _require_fitting(options: dict[str, Any], address: Address, reports: tuple[Path, ...]) -> None:
    if (rows := options["mismatches"]) and Path(rows).resolve() in map(Path.resolve, reports):
        raise CannotRun("--mismatches and --report name one file. Give each its own.")
    if options["restart"] and address.kind != "url":
        raise CannotRun("--restart is for services. Name one with --url, or remove it.")
    for key in ("cover", "watch", "locate"):
        if options[key] and options["no-watch"]:
            raise CannotRun(f"--{key} needs the target to be watched. Drop it, or --no-watch.")
    for path in options["watch"]:
        if not os.path.exists(path):
            raise CannotRun(f"--watch {shown(path)}: there is no such file or folder.")


def _address(flags: Layer, filed: Layer, folder: Path, name: str) -> Address:
    """Return the target. One named by a flag gets none of the config's secrets."""
    named, home = (flags, Path.cwd()) if flags.naming else (filed, folder)
    kind = named.naming or "target"
    python = _interpreter(flags.options.get("python"), Path.cwd())
    if kind == "target" and not python:
        python = _interpreter(filed.options.get("python"), folder)
    if "target" in flags.options:
        _require_configs_function(flags.options["target"], filed, folder)
    address = Address(kind, named.options.get(kind), home, python, name=name)
    inherited = filed.options if _is_filed_service(address, filed) else {}
    return replace(address, headers=overlaid(flags.options, inherited).get("header", ()))


def _is_filed_service(address: Address, filed: Layer) -> bool:
    """Return whether the config's `header` and `restart` are meant for this target."""
    url = filed.options.get("url", address.text)
    return address.kind == "url" and is_same_url(url, address.text)


def _require_configs_function(target: str, filed: Layer, folder: Path) -> None:
    """Refuse a flag that names the config's module without the function that the config chose."""
    module, function = split_target(filed.options.get("target"))
    if function and (target == module or Path(target).resolve() == (folder / module).resolve()):
        raise CannotRun(
            f"The config names the function {function} of {target}, and the command names none. "
            f"Write {target}:FUNCTION, or leave the target out to check {function}."
        )


def python_for(flag: str | None, settings: Settings) -> str | None:
    """Return the interpreter for a Python target that is not the one in the config."""
    filed = settings.python if "python" in settings.sources else None
    return _interpreter(flag, Path.cwd()) or _interpreter(filed, settings.config_file.folder)


def _interpreter(python: str | None, folder: Path) -> str | None:
    """Return a path from the folder in which it was written, or a bare name as it is, for PATH."""
    if python is not None and not python.strip():
        raise CannotRun("--python is empty. Name an interpreter, or leave the option out.")
    if python is None or not os.path.dirname(python):
        return python
    if os.path.isdir(python := os.path.join(folder, os.path.expanduser(python))):
        raise CannotRun(f"--python {python} is a folder. Name the interpreter, as in bin/python.")
    return python
