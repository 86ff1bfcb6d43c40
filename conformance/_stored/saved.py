"""Saved cases: a file for each, named by its content, so that they merge without conflict."""

from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from lastcent.reports import Failure
from lastcent.reports._internal import FORMAT, encode

from .._contracts.contract import Contract
from .._errors import CannotRun
from .._io.files import shown, write_whole
from .case_files import Recorded, files_in, read_cases

_FOLDER = ".lastcent"


@dataclass(frozen=True)
class SavedCases:
    cases: tuple[Recorded, ...] = ()
    damaged: tuple[str, ...] = ()
    """A sentence for each file that could not be used. The others are still read."""


def load_saved(project: Path, contract: Contract, target_name: str = "") -> SavedCases:
    """A named target gets its own cases, and those that were saved under no name."""
    top = project / _FOLDER
    cases, damaged = [], []
    folders = dict.fromkeys(_folder(project, contract, name) for name in ("", target_name))
    for path in chain(files_in(top, "*.json*"), *map(files_in, folders)):
        try:
            found = list(read_cases(path, contract))
        except CannotRun as error:
            damaged.append(f"A saved case is damaged, and was not replayed. {error}")
            continue
        ours = [case._replace(ours=True) for case in found if case.contract == contract.name]
        if len(ours) < len(found) and path.parent != top:
            damaged.append(f"{shown(path)} is a case of another contract. Move it.")
        cases += ours
    return SavedCases(tuple(cases), tuple(damaged))


def save_case(project: Path, contract: Contract, failure: Failure, target_name: str = "") -> Path:
    """Only inputs are kept: the answer depends on the rules of the run that replays them."""
    earlier = {"earlier_inputs": failure.earlier_inputs} if failure.earlier_inputs else {}
    record = {"format": FORMAT, **earlier, "contract": contract.name, "input": failure.input}
    path = _folder(project, contract, target_name) / f"{failure.id}.json"
    write_whole(path, [encode(record), b"\n"])
    return path


def _folder(project: Path, contract: Contract, target_name: str) -> Path:
    """Named targets have different rules and limits, so one's cases may be no use to another."""
    return project.joinpath(
        _FOLDER, *(["targets", target_name] if target_name else []), contract.name
    )
