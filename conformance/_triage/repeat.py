"""The command that repeats a failure."""

import os
import re
import shlex
import subprocess
from collections.abc import Iterator, Sequence

from lastcent.reports._internal import setting

from .._contracts.bound import BoundContract
from .._contracts.sections import SECTIONS
from .._errors import encodable
from .._io.values import match
from .._settings.address import Address
from .._settings.options import OPTIONS
from .._settings.settings import Settings

_FROM_ENVIRONMENT = re.compile(r"[^:]+:\s*((Bearer|Basic|Token) )?\$(\w+|\{\w+\})")


def repeat_command(
    saved: str | None, address: Address, bound: BoundContract, settings: Settings
) -> str:
    """Replay the saved case, or else make the same run. What the config supplies is left out."""
    contract = ["--contract", bound.contract.name]
    if saved:
        start = ["replay", saved]
    elif settings.files:
        start = ["replay", *settings.files, *contract]
    else:
        start = ["check", *contract, "--seed", str(settings.seed)]
    start += ["--no-save"] if settings.no_save else []
    words = ["lastcent", *start, *_naming(address, settings)]
    for section in SECTIONS:
        given = [one for one in settings.declarations if one.section == section]
        values = bound.values(section)
        declared = bound.declared(section)
        for key, value in values.items():
            # A flag may have set a key back to its default, against the config.
            by_flag = any(one.by_flag and match(one.key, [key]) for one in given)
            if key in declared or by_flag:
                words += [f"--{section[:-1]}", f"{bound.contract.name}.{key}={setting(value)}"]
    words += _passed_on(settings, searching=start[0] == "check")
    command = for_a_shell(words)
    return encodable(command)


def for_a_shell(words: Sequence[str]) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _passed_on(settings: Settings, searching: bool) -> Iterator[str]:
    for key, option in OPTIONS.items():
        if not option.in_repeat or (option.group == "search" and not searching):
            continue
        flag, given = f"--{option.flag or key}", settings.flags.get(key, ())
        for value in given if isinstance(given, tuple) else [given]:
            if isinstance(value, bool):
                yield from [flag] if value else []
            else:
                yield from (flag, f"{value:g}" if isinstance(value, float) else str(value))


def _naming(address: Address, settings: Settings) -> Iterator[str]:
    from_config = address.kind in settings.sources and address == settings.address
    if address.name:
        yield from ("--target", address.name)
    elif not from_config:
        yield from (f"--{address.kind}", address.text or "")
    python_from_config = "python" in settings.sources and address.python == settings.address.python
    if address.python and not python_from_config:
        yield from ("--python", address.python)
    for header in settings.flags.get("header", ()) if address.kind == "url" else ():
        name = header.partition(":")[0]
        variable = re.sub(r"\W", "_", name).upper()
        yield from (
            "--header",
            header if _FROM_ENVIRONMENT.fullmatch(header) else f"{name}: ${variable}",
        )
