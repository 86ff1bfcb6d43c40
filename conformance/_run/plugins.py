"""What a pass may leave out where the contract is a plugin's."""

import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from lastcent.oracles._internal import FunctionOracle
from lastcent.reports._internal import encode
from lastcent.strategies._internal import SeededDraw

from .._contracts.contract import Contract
from .._contracts.faults import BUILT_IN
from .._contracts.registry import registry
from .._targets.python_worker.installs import stale_installs
from .._targets.target import Caveat, Target
from .own_rules import shared_code

_TRIES = 100


def plugin_caveats(checked: Collection[str], targets: Sequence[Target]) -> Iterator[Caveat]:
    for name, contract in registry().contracts.items():
        is_plugin = contract not in BUILT_IN and not issubclass(contract.oracle, FunctionOracle)
        if name not in checked or not is_plugin:
            continue
        changes_input, files = _watch(contract)
        if changes_input:
            yield Caveat(
                f"the oracle of {name} changes its input",
                f"The oracle of {name} changes the case that it is given, so the target gets the "
                "changed one, and a bug in that step cannot show. Have it work on a copy.",
            )
        if home := getattr(sys.modules.get(contract.oracle.__module__), "__file__", None):
            yield from shared_code(name, Path(home).resolve(), files, targets)
            for installed, source in stale_installs([home], []):
                yield Caveat(
                    f"an installed copy of the contract {name} was used",
                    f"The contract {name} came from {installed}, which differs from {source}. "
                    "To use that one, install it again.",
                )


def _watch(contract: Contract) -> tuple[bool, list[str]]:
    """Solve some cases. Say whether that changed any, and in which files the oracle ran code."""
    oracle, draw = contract.oracle.under({}), SeededDraw(0)
    kind: Any = contract.generator
    files: set[str] = set()
    changed, profiler = False, sys.getprofile()
    # What goes wrong here goes wrong in the check too, which reports it.
    with suppress(Exception):
        for family in islice(cycle(kind(oracle, kind.limits_type()).families()), _TRIES):
            case = family(draw)
            before = encode(case)
            sys.setprofile(lambda frame, *_: files.add(frame.f_code.co_filename))
            try:
                with suppress(Exception):
                    oracle.validate(case)
                    oracle.solve(case)
            finally:
                sys.setprofile(profiler)
            changed |= encode(case) != before
    return changed, sorted(files)
