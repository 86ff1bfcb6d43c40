"""What a pass may leave out where the contract is a plugin's."""

import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from itertools import cycle, islice, pairwise
from pathlib import Path
from typing import Any

from lastcent.oracles import Oracle
from lastcent.oracles._internal import Case, FunctionOracle
from lastcent.reports._internal import encode
from lastcent.strategies._internal import SeededDraw

from .._contracts.answers import Named, first_wrong, named
from .._contracts.built_in import BUILT_IN
from .._contracts.contract import Contract
from .._contracts.registry import registry
from .._targets.python_worker.installs import stale_installs
from .._targets.target import Caveat, Target
from .own_rules import shared_code

_TRIES = 100
_FEWEST = 10
_Solved = list[tuple[Case, Named]]


def plugin_caveats(checked: Collection[str], targets: Sequence[Target]) -> Iterator[Caveat]:
    for name, contract in registry().contracts.items():
        is_plugin = contract not in BUILT_IN and not issubclass(contract.oracle, FunctionOracle)
        if name not in checked or not is_plugin:
            continue
        oracle = contract.oracle.under({})
        changes_input, files, solved = _watch(contract, oracle)
        for field in _never_wrong(oracle, solved):
            yield Caveat(
                f"{name} accepts any {field}",
                f"The contract {name} took the {field} of every other case for a right one. Have "
                "its `closest` change nothing, and give an answer that the rule accepts.",
            )
        if changes_input:
            yield Caveat(
                f"the oracle of {name} changes its input",
                f"The oracle of {name} changes the case that it is given, so the target gets the "
                "changed one, and a bug in that step cannot show. Have it work on a copy.",
            )
        if home := getattr(sys.modules.get(contract.oracle.__module__), "__file__", None):
            yield from shared_code(contract, Path(home).resolve(), files, targets)
            for installed, source in stale_installs([home], []):
                yield Caveat(
                    f"an installed copy of the contract {name} was used",
                    f"The contract {name} came from {installed}, which differs from {source}. "
                    "To use that one, install it again.",
                )


def _watch(contract: Contract, oracle: Oracle[Any]) -> tuple[bool, list[str], _Solved]:
    """Solve some cases. Say whether that changed any, and in which files the oracle ran code."""
    draw, solved = SeededDraw(0), []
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
                    solved.append((case, named(oracle, oracle.answer(case))))
            finally:
                sys.setprofile(profiler)
            changed |= encode(case) != before
    return changed, sorted(files), solved


def _never_wrong(oracle: Oracle[Any], solved: _Solved) -> list[str]:
    """The fields in which `closest` accepts the answer to another case, every time."""
    accepted: dict[str, list[bool]] = {field: [] for field in oracle.fields}
    for (_, other), (case, right) in pairwise(solved):
        for field, verdicts in accepted.items():
            with suppress(Exception):
                if other[field] != right[field]:
                    answers = deepcopy(right), deepcopy(right | {field: other[field]})
                    verdicts.append(not first_wrong(oracle, (field,), case, *answers))
    return [field for field, verdicts in accepted.items() if verdicts[_FEWEST:] and all(verdicts)]
