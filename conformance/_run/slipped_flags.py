"""Flags that were accepted, and that do less than whoever typed them is likely to think."""

import re
import shutil
from collections.abc import Iterator

from .._io.values import folded
from .._settings.address import Address
from .._settings.layers import config_layers
from .._settings.settings import Settings
from .._targets.opening import one_line
from .._targets.target import Caveat

_QUOTED = re.compile(r"\"[^\"]*\"|'[^']*'")
_JOINED = re.compile(r"&&|\s[|&]|;(\s|$)")


def slipped_flags(settings: Settings) -> Iterator[Caveat]:
    yield from _lost_to_flags(settings)
    yield from _second_command(settings.address)


def _lost_to_flags(settings: Settings) -> Iterator[Caveat]:
    flags, address = settings.flags, settings.address
    if flags.get("python") == "":
        yield Caveat(
            "--python is empty",
            "--python is empty, so it chose no interpreter. Give one, or leave the flag out.",
        )
    top, named = config_layers(settings.config_file)
    filed = named.get(address.name, top).options
    displaced = filed.get("exec") or filed.get("url")
    if displaced and flags.get("hints") and flags.get("target"):
        yield Caveat(
            "the config's own target not checked",
            f"{address.label} was checked in place of the config's target. If it was meant for "
            "--hints, which takes one path, name its folder there.",
        )
    if address.kind == "url" and _host(filed.get("url")) == _host(address.text):
        sent = {folded(header.partition(":")[0]) for header in address.headers}
        for name in (header.partition(":")[0] for header in filed.get("header", ())):
            # A line with no name may be a secret, from end to end.
            if folded(name) not in sent and name not in filed["header"]:
                yield Caveat(
                    f"the config's header {name} not sent",
                    f"The config's header {name} was not sent, since --header or --url replaces "
                    "the config's headers. If the service needs it, give it with --header.",
                )


def _host(url: str | None) -> list[str]:
    return (url or "").lower().split("/")[:3]


def _second_command(address: Address) -> Iterator[Caveat]:
    bare = _QUOTED.sub("''", address.text or "").strip() if address.kind == "exec" else ""
    starts = [line.split()[0] for line in one_line(bare).splitlines() if line.strip()]
    if (
        _JOINED.search(bare)
        or any(map(shutil.which, starts[1:]))
        or starts[1:2] == starts[:1] != []
    ):
        yield Caveat(
            "only the first command was run",
            "--exec uses no shell, so all that follows the first program went to it as arguments. "
            "Check each program by itself, or put a build step before the check.",
        )
