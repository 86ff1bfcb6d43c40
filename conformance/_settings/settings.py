"""Resolves the settings of one run: the user's options, laid over the config file's."""

import os
import secrets
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

from .._errors import CannotRun
from .._io.files import shown
from .._io.values import match, pick
from .address import Address, split_target
from .config import Config, Declaration, Layer, config_layers, flag_layer, load_config
from .options import FOR_A_SERVICE, OPTIONS, PATH_KEYS, Options, Words

_Flags = dict[str, Any]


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
    flags: _Flags
    """What was given by flag or keyword, which a repeat of the run must give too."""
    report_paths: tuple[Path, ...]
    progress: bool
    target_names: tuple[str, ...]
    """All the named targets of the config. `address.name` says which one this is, if any."""
    files: tuple[str, ...] = ()
    """The case files, if this run is a replay."""
    compared: tuple[str, ...] = ()
    """The words that name both sides, if this run is a comparison."""

    def __post_init__(self) -> None:
        rows = self.mismatches
        if rows and Path(rows).resolve() in map(Path.resolve, self.report_paths):
            raise CannotRun("--mismatches and --report name one file. Give each its own.")
        for key in ("cover", "watch", "locate"):
            if getattr(self, key) and self.no_watch:
                raise CannotRun(f"--{key} needs the target to be watched. Drop it, or --no-watch.")
        for path in self.watch:
            if not os.path.exists(path):
                raise CannotRun(f"--watch {shown(path)}: there is no such file or folder.")

    @property
    def is_time_set(self) -> bool:
        """Return whether the user gave `time`. The default counts only the target's time."""
        return "time" in self.flags or "time" in self.sources


def resolve_settings(given: _Flags) -> Settings:
    """Return the settings of the named target that `target` gives, else the top level's."""
    flags = flag_layer({k: v for k, v in given.items() if v is not None and k != "progress"})
    config = load_config(flags.options.get("config"))
    top, targets, audits = config_layers(config)
    if (table := flags.options.get("audit")) is not None:
        flags = flags.over(audits[pick(table, audits, "table [audits.NAME]", "--as")])
    name = match(flags.options.get("target"), targets) or ""
    flags, filed = (flags.without("target"), targets[name]) if name else (flags, top)
    if "target" in flags.options:
        _require_configs_function(flags.options["target"], filed, config.folder)
    both = flags.over(filed if filed.naming == "url" else filed.without(*FOR_A_SERVICE))
    options: dict[str, Any] = {key: option.default for key, option in OPTIONS.items()}
    if both.options.keys() & {"cases", "time"}:
        # Whoever sets one budget does not expect the other's default to cut it short.
        options |= {"cases": None, "time": None}
    options |= {"seed": secrets.randbelow(10**9)} | both.options

    def folder_of(key: str) -> Path:
        return Path.cwd() if key in flags.options else config.folder

    for key in PATH_KEYS:
        paths = [config.folder / path for path in filed.options.get(key, ())]
        paths += flags.options.get(key, ())
        options[key] = tuple(dict.fromkeys(Path(os.path.abspath(path)) for path in paths))
    options["python"] = _interpreter(options["python"], folder_of("python"))
    kind = both.naming or "target"
    python = options["python"] if kind == "target" else None
    headers = options["header"] if kind == "url" else ()
    return Settings(
        **{key.replace("-", "_"): value for key, value in options.items()},
        address=Address(kind, options[kind], folder_of(kind), python, headers, name),
        declarations=both.declarations,
        config_file=replace(config, target=name),
        tables=both.tables,
        sources=both.sources,
        flags=flags.options,
        report_paths=tuple(folder_of("report") / path for path in options["report"]),
        progress=given.get("progress", False),
        target_names=tuple(targets),
    )


def resolve_each_target(given: _Flags) -> list[Settings]:
    """Return settings for the target that is given, else for each of the config's named targets."""
    whole = resolve_settings(given)
    if whole.config is None:
        require_nearest_config(whole)
    names = () if whole.address.name or whole.address.kind in whole.flags else whole.target_names
    if not names[1:]:
        only = resolve_settings({**given, "target": names[0]}) if names else whole
        _require_fitting(only.address, only.flags)
        return [only]
    listed = ", ".join(names)
    for key in filter(whole.flags.get, FOR_A_SERVICE):
        raise CannotRun(f"--{key} is for one service. Name one target of {listed}.")
    for bare in (declared for declared in whole.declarations if declared.contract is None):
        advice = f"Write CONTRACT.{bare.key}, or name one target of {listed}."
        raise CannotRun(f"{bare.source}: the config has several targets. {advice}")
    each, asked = [], whole.flags.get("contracts", ())
    for name in names:
        own = resolve_settings({"config": whole.config, "target": name}).contracts
        kept = [contract for contract in asked if not own or match(contract, own)]
        if kept or not asked:
            flags = {"target": name, "seed": whole.seed, "contracts": kept or None}
            each.append(resolve_settings({**given, **flags}))
    for contract in asked:
        if not any(match(contract, settings.contracts) for settings in each):
            problem = f"none of the targets {listed} lists it. Check its spelling, or name one."
            raise CannotRun(f"--contract {contract}: {problem}")
    return each


def resolve_sides(names: Words, since: bool, flags: _Flags) -> tuple[Address, Address, Settings]:
    """Return OLD, NEW and the settings that both are held to. With `since`, OLD is NEW for now."""
    sides: dict[str, _Flags] = {"old": {}, "new": {}}
    words = ["--python", flags["python"]] if flags["python"] else []
    for side, key in product(sides, ("python", "exec", "url")):
        if (value := flags.pop(f"{side}_{key}")) is not None:
            sides[side][key] = value
            words += [f"--{side}-{key}", Address(key, value, Path()).shown_text]
    top = resolve_settings(flags)
    _give_names(sides["old"], sides["new"], names, since, top)
    old, new = (resolve_settings(flags | side) for side in sides.values())
    _require_fitting(old.address, sides["old"])
    _require_fitting(new.address, sides["new"])
    if top.config is None:
        require_nearest_config(new)
    held = next((settings for settings in (new, old) if settings.address.name), top)
    return replace(old.address, is_old=True), new.address, replace(held, compared=(*words, *names))


def _give_names(old: _Flags, new: _Flags, names: Words, since: bool, top: Settings) -> None:
    """Give a name to each side that is no program or service. A side with none is the config's."""
    if since and (old.keys() - {"python"} or names[1:]):
        raise CannotRun("--since takes OLD from git, so it needs one target.")
    if since:
        old |= {key: new[key] for key in new.keys() - {"python"}}
    unnamed = [side for side in (old, new) if side.keys() <= {"python"}]
    if unnamed[1:] and not names[1:] and (since or old or new):
        names = 2 * (names or top.target_names)
        unnamed = unnamed if names or not top.address.text else []
    if len(names) != len(unnamed):
        choices = f" The config has {', '.join(top.target_names)}." if top.target_names else ""
        raise CannotRun(
            "Name two targets: OLD NEW, or --old-exec, --old-url and their --new- twins. "
            f"Or name one, with --since REF.{choices}"
        )
    for side, name in zip(unnamed, names, strict=True):
        side["target"] = name


def _require_fitting(address: Address, flags: _Flags) -> None:
    """Refuse a flag that is for another kind of target than this one."""
    for key in ("python", *FOR_A_SERVICE):
        kind, noun = ("target", "Python targets") if key == "python" else ("url", "services")
        if flags.get(key) and address.kind != kind:
            raise CannotRun(f"--{key} is for {noun}, not for --{address.kind}. Remove it.")


def require_nearest_config(settings: Settings) -> None:
    """Refuse a target, named by a flag, that has another config than the one that was found."""
    address, used = settings.address, settings.config_file.path
    path = address.kind in settings.flags and path_of(address)
    nearest = path and load_config(None, path if path.is_dir() else path.parent).path
    if nearest and not (used and nearest.samefile(used)):
        other = f", or --config {shown(used)}" if used else ""
        raise CannotRun(
            f"{address.label} has a config of its own, which is not the one of the "
            f"current folder. Choose one: add --config {shown(nearest)}{other}."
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


def _require_configs_function(target: str, filed: Layer, folder: Path) -> None:
    """Refuse a flag that names the config's module without the function that the config chose."""
    module, function = split_target(filed.options.get("target"))
    if function and (target == module or Path(target).resolve() == (folder / module).resolve()):
        raise CannotRun(
            f"The config names the function {function} of {target}, and the command names none. "
            f"Write {target}:FUNCTION, or leave the target out to check {function}."
        )


def _interpreter(python: str | None, folder: Path) -> str | None:
    """Return a path from the folder in which it was written, or a bare name as it is, for PATH."""
    if python is None or not os.path.dirname(python):
        return python
    if os.path.isdir(python := os.path.join(folder, os.path.expanduser(python))):
        raise CannotRun(f"--python {python} is a folder. Name the interpreter, as in bin/python.")
    return python
