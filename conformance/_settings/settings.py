"""The settings of one run: the user's options, laid over the config file's."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from .._errors import CannotRun
from .._io.values import match
from .address import Address, is_same_url
from .config import Config, load_config
from .layers import Declaration, Layer, config_layers, flag_layer
from .options import OPTIONS, Options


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
    target_names: tuple[str, ...] = ()
    """All the named targets of the config. `address.name` says which one this is, if any."""
    files: tuple[str, ...] = ()
    """The case files, if this run is a replay."""

    @property
    def is_time_set(self) -> bool:
        """Return whether the user gave `time`. The default counts only the target's time."""
        return "time" in self.flags or "time" in self.sources


def resolve_settings(given: Mapping[str, Any]) -> Settings:
    """The settings of the named target that `target` gives, else those of the top level."""
    given = {key: value for key, value in given.items() if value is not None}
    progress = given.pop("progress", False)
    flags = flag_layer(given)
    config = load_config(Path(flags.options["config"]) if "config" in flags.options else None)
    top, named = config_layers(config)
    name = match(flags.options.get("target"), named) or ""
    if name:
        flags = replace(flags, options=_without(flags.options, "target"))
    elif named and not top.naming:
        # These headers are defaults for the config's own services, and no other may get them.
        top = replace(top, options=_without(top.options, "header"))
    filed = named.get(name, top)
    options = filed.options | flags.options
    for key in (key for key, option in OPTIONS.items() if option.files):
        paths = [config.folder / path for path in filed.options.get(key, ())]
        paths += [Path.cwd() / path for path in flags.options.get(key, ())]
        options[key] = tuple(dict.fromkeys(Path(os.path.abspath(path)) for path in paths))
    if "cases" in options or "time" in options:
        # Whoever sets one budget does not expect the other's default to cut it short.
        options = {"cases": None, "time": None} | options
    reports_folder = Path.cwd() if "report" in flags.options else config.folder
    return Settings(
        **{key.replace("-", "_"): value for key, value in options.items()},
        address=_address(flags, filed, config.folder, name),
        declarations=filed.declarations + flags.declarations,
        config_file=replace(config, target=name),
        tables=filed.tables,
        sources={key: where for key, where in filed.sources.items() if key not in flags.options},
        flags=flags.options,
        report_paths=tuple(reports_folder / path for path in options.get("report", ())),
        progress=progress,
        target_names=tuple(named),
    )


def resolve_each_target(given: Mapping[str, Any]) -> list[Settings]:
    """Settings for the target that is given, else for each of the config's named targets."""
    whole = resolve_settings({**given, "python": None, "header": None})
    if not whole.target_names or whole.address.name or Layer(whole.flags).naming:
        return [resolve_settings(given)]
    names = whole.target_names
    if len(names) > 1:
        _require_flags_for_all(given, whole)
    each = []
    for name in names:
        own = resolve_settings({"config": whole.config, "target": name})
        asked = whole.flags.get("contracts")
        if asked and own.contracts and len(names) > 1:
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


def top_level_only(settings: Settings) -> tuple[str, str] | None:
    """A brief and a sentence, if the config has named targets and this run is none of them."""
    if not settings.target_names or settings.address.name:
        return None
    return (
        "checked under the config's top level only",
        f"This run is none of the config's named targets ({', '.join(settings.target_names)}), so "
        "only the config's top level applies to it. To use a target's settings, give its name.",
    )


def _require_flags_for_all(given: Mapping[str, Any], whole: Settings) -> None:
    names = ", ".join(whole.target_names)
    if given.get("header"):
        raise CannotRun(f"--header is a secret for one service. Name one target of {names}.")
    for declared in whole.declarations:
        if declared.contract is None:
            raise CannotRun(
                f"{declared.source}: the config has several targets. "
                f"Write CONTRACT.{declared.key}, or name one target of {names}."
            )


def _without(options: dict[str, Any], key: str) -> dict[str, Any]:
    return {other: value for other, value in options.items() if other != key}


def _address(flags: Layer, filed: Layer, folder: Path, name: str) -> Address:
    """A target named by a flag replaces the config's, and gets none of the config's secrets."""
    named = flags if flags.naming else filed
    kind = named.naming or "target"
    python = _interpreter(flags.options.get("python"), Path.cwd())
    if kind == "target" and not python:
        python = _interpreter(filed.options.get("python"), folder)
    url = named.options.get("url")
    ours = kind == "url" and is_same_url(filed.options.get("url", url), url)
    return Address(
        kind=kind,
        text=named.options.get(kind),
        folder=Path.cwd() if flags.naming else folder,
        python=python,
        headers=flags.options.get("header") or (filed.options.get("header", ()) if ours else ()),
        name=name,
    )


def python_for(flag: str | None, settings: Settings) -> str | None:
    """The interpreter for a Python target other than the config's own, which may be a program."""
    filed = settings.python if "python" in settings.sources else None
    return _interpreter(flag, Path.cwd()) or _interpreter(filed, settings.config_file.folder)


def _interpreter(python: str | None, folder: Path) -> str | None:
    """A path is taken from the folder in which it was written. A bare name is left for PATH."""
    if python and os.path.dirname(python):
        python = os.path.join(folder, os.path.expanduser(python))
        if os.path.isdir(python):
            raise CannotRun(
                f"--python {python} is a folder. Name the interpreter, as in bin/python."
            )
    return python
