"""Makes a failure repeatable: saves its case, and writes the command that shows it again."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence

from lastcent.reports import Failure
from lastcent.reports._internal import setting

from .._contracts import SECTIONS
from .._contracts.bound import BoundContract
from .._errors import encodable
from .._io.files import shown
from .._io.values import match
from .._search.caller import Caller
from .._settings.address import Address
from .._settings.options import OPTIONS
from .._settings.settings import Settings
from .._stored.case_files import save_case

_FROM_ENVIRONMENT = re.compile(r"[^:]+:\s*((Bearer|Basic|Token) )?\$(\w+|\{\w+\})")
_NOT_PASSED_ON = {
    *("target", "exec", "url", "python", "header", "contracts", "seed", "no-save"),
    *("jobs", "shrink-time", "cover", "report", "audit", "mismatches"),
}
"""The options that the command spells in its own way, and those that do not bear on a failure."""
_PLAIN_ON_WINDOWS = re.compile(r"[\w./\\:=+-]+")


def publish(failures: Sequence[Failure], sides: Sequence[Address], caller: Caller) -> Iterator[str]:
    """Save each failure and give it its command. Yield a warning for each that was not saved."""
    bound, settings, folder = caller.bound, caller.settings, caller.settings.config_file.folder
    for failure in failures:
        try:
            if not settings.no_save:
                path = save_case(folder, bound.contract, failure, settings.address.name)
                failure.saved = shown(path)
        except OSError as error:
            yield f"The case was not saved: {error}. Make .lastcent writable, or pass --no-save."
        address = sides[0 if failure.change == "fix" else -1]
        failure.repeat = _command(failure.saved, address, bound, settings)


def _command(saved: str | None, address: Address, bound: BoundContract, settings: Settings) -> str:
    """Return the command that shows a failure again, less what the config supplies."""
    contract, seed = ["--contract", bound.contract.name], ["--seed", str(settings.seed)]
    if settings.compared:
        start = ["compare", *settings.compared, *contract * ("contracts" in settings.flags), *seed]
    elif saved:
        start = ["replay", saved, *_naming(address, settings)]
    elif settings.files:
        start = ["replay", *settings.files, *contract, *_naming(address, settings)]
    else:
        start = ["check", *contract, *seed, *_naming(address, settings)]
    words = ["lastcent", *start, *["--no-save"] * settings.no_save]
    if address.kind == "url" or settings.compared:
        for header in settings.flags.get("header", ()):
            words += ["--header", hidden(header)]
    for section in SECTIONS:
        given = [d.key for d in settings.declarations if d.section == section and d.by_flag]
        for key, value in bound.values(section).items():
            # A flag may have set a key back to its default, against the config.
            if key in bound.declared(section) or match(key, given):
                words += [f"--{section[:-1]}", f"{bound.contract.name}.{key}={setting(value)}"]
    words += _passed_on(settings, searching=start[0] != "replay")
    return encodable(for_a_shell(words))


def for_a_shell(words: Sequence[str], windows: bool = os.name == "nt") -> str:
    """Join words into a line for this system's shell."""
    return " ".join(map(_for_windows if windows else shlex.quote, words))


def _for_windows(word: str) -> str:
    """Quote a word for cmd and PowerShell, which also act on signs such as & and (."""
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    return '"' + re.sub(r'(\\*)("|$)', lambda end: end[1] * 2 + end[2] * 2, word) + '"'


def _passed_on(settings: Settings, searching: bool) -> Iterator[str]:
    for key, option in OPTIONS.items():
        if key in _NOT_PASSED_ON or (option.group == "search" and not searching):
            continue
        flag, given = f"--{option.flag}", settings.flags.get(key, ())
        for value in given if isinstance(given, tuple) else [given]:
            if isinstance(value, bool):
                yield from [flag] if value else []
            else:
                yield from (flag, f"{value:.15g}" if isinstance(value, float) else str(value))


def _naming(address: Address, settings: Settings) -> Iterator[str]:
    from_config = address.kind in settings.sources and address == settings.address
    if address.name:
        yield from ("--target", address.name)
    elif not from_config:
        yield from (f"--{address.kind}", address.shown_text)
    python_from_config = "python" in settings.sources and address.python == settings.address.python
    if address.python and not python_from_config:
        yield from ("--python", address.python)


def hidden(header: str) -> str:
    """Return a header that takes its value from the environment, so that no secret is shown."""
    name = header.partition(":")[0]
    variable = re.sub(r"\W", "_", name).upper()
    return header if _FROM_ENVIRONMENT.fullmatch(header) else f"{name}: ${variable}"
