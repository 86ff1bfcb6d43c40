"""The command that repeats a failure."""

import os
import re
import shlex
import subprocess
from collections.abc import Iterator

from lastcent.reports._text import setting

from ._errors import mended_text
from ._settings import SECTIONS, Settings
from ._targets.address import Address
from ._terms import Terms
from ._values import match

_FROM_ENVIRONMENT = re.compile(r"[^:]+:\s*((Bearer|Basic|Token) )?\$(\w+|\{\w+\})")


def repeat_command(
    start: list[str], address: Address, terms: Terms, settings: Settings, keys: tuple[str, ...] = ()
) -> str:
    """`start`, then what the config would not supply. `keys` are further flags to carry over."""
    words = ["lastcent", *start, *_naming(address, settings)]
    for section in SECTIONS:
        given = [one for one in settings.declarations if one.section == section]
        values = terms.values(section)
        declared = terms.declared(section)
        for key, value in values.items():
            # A flag may have set a key back to its default, against the config.
            by_flag = any(one.source.startswith("--") and match(one.key, [key]) for one in given)
            if key in declared or by_flag:
                words += [f"--{section[:-1]}", f"{terms.contract.name}.{key}={setting(value)}"]
    for key in ("config", "timeout", "start-timeout", "allow", *keys):
        value = settings.flags.get(key, [])
        for one in value if isinstance(value, list) else [value]:
            words += [f"--{key}", f"{one:g}" if isinstance(one, float) else str(one)]
    command = subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
    return mended_text(command)


def _naming(address: Address, settings: Settings) -> Iterator[str]:
    from_config = address.kind in settings.sources and address == settings.address
    if not from_config:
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
