"""Passes recorded cases to the process that replays them, on disk and not in memory."""

import pickle
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from .case_files import Recorded


def spool(cases: Iterable[Recorded], folder: Path) -> dict[str, Path]:
    """Sort the cases into a file for each contract, so that a slip is refused before the run."""
    spools: dict[str, Path] = {}
    for contract, run in groupby(cases, key=lambda recorded: recorded.contract):
        with spools.setdefault(contract, folder / str(len(spools))).open("ab") as file:
            for recorded in run:
                pickle.dump(tuple(recorded), file)
    return spools


def unspool(path: Path) -> Iterator[Recorded]:
    with path.open("rb") as file:
        while file.peek(1):
            yield Recorded(*pickle.load(file))
