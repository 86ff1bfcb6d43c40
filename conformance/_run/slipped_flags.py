"""Flags that were accepted, and that do less than whoever typed them is likely to think."""

import re
import shutil
from collections.abc import Iterator
from itertools import combinations
from os.path import abspath

from .._io.values import folded
from .._settings.address import Address, split_target
from .._settings.layers import config_layers
from .._settings.settings import Settings
from .._targets.target import Caveat
from .._targets.transports import one_line

_QUOTED = re.compile(r"\"[^\"]*\"|'[^']*'")
_JOINED = re.compile(r"&&|\s[|&]|;(\s|$)")


def slipped_flags(settings: Settings) -> Iterator[Caveat]:
    yield from _lost_to_flags(settings)
    yield from _spelt_two_ways(settings)
    yield from _meant_for_a_shell(settings.address)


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
    module, function = split_target(filed.get("target"))
    if function and "target" in flags and _is_same_path(settings, module, flags["target"]):
        yield Caveat(
            f"the config's {function} not chosen",
            f"The config names the function {function}, and the command names only its module. "
            f"To check that function, add :{function} or leave the target out.",
        )
    if address.kind == "url":
        sent = {folded(header.partition(":")[0]) for header in address.headers}
        # Where the top level has a service of its own, its headers are for that one.
        is_default = not top.naming or top.options.get("url") == filed.get("url")
        given = [*filed.get("header", ()), *(top.options.get("header", ()) if is_default else ())]
        for name in dict.fromkeys(header.partition(":")[0] for header in given):
            # A line with no name may be a secret, from end to end.
            if folded(name) not in sent and name not in given:
                yield Caveat(
                    f"the config's header {name} not sent",
                    f"The config's header {name} was not sent, since --header, --url or a "
                    "target's own `header` replaces it. If the service needs it, add it there.",
                )


def _is_same_path(settings: Settings, filed: str, flagged: str) -> bool:
    return filed == flagged or abspath(settings.config_file.folder / filed) == abspath(flagged)


def _spelt_two_ways(settings: Settings) -> Iterator[Caveat]:
    """Not refused, since a released gate may override a key this way on purpose."""
    flagged = [one for one in settings.declarations if one.source.startswith("--")]
    for first, last in combinations(flagged, 2):
        is_one_key = (first.section, folded(first.key)) == (last.section, folded(last.key))
        is_bare = not (first.contract and last.contract)
        if is_one_key and is_bare and str(first.value) != str(last.value):
            yield Caveat(
                f"{last.key} given twice",
                f"{first.source} and {last.source} have different values. For a contract that "
                "both apply to, only the last is used. Keep one, or run each in turn.",
            )


def _meant_for_a_shell(address: Address) -> Iterator[Caveat]:
    bare = _QUOTED.sub("''", address.text or "").strip() if address.kind == "exec" else ""
    if variable := re.search(r"\$\{?[A-Za-z_]\w*\}?", bare):
        yield Caveat(
            f"{variable[0]} not expanded",
            f"--exec uses no shell, so the program got {variable[0]} as it stands. Write its "
            "value there, or have the program read it from the environment.",
        )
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
