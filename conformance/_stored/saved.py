"""Saves and loads failing cases. Each file is named by its content, so that none conflict."""

from collections.abc import Sequence
from dataclasses import dataclass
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


def load_saved(project: Path, contract: Contract, other_targets: Sequence[str] = ()) -> SavedCases:
    """Return each saved case of the contract once, whichever target it was saved for.

    The config's other targets answer for the files in their own folders that cannot be read: one
    may have a rule of the same name with other fields.
    """
    top = project / _FOLDER
    cases: dict[bytes, Recorded] = {}
    damaged = []
    names = ["", *sorted(folder.name for folder in top.glob("targets/*"))]
    paths = [("", path) for path in files_in(top, "*.json*")]
    paths += [(name, path) for name in names for path in files_in(_folder(project, contract, name))]
    for name, path in paths:
        try:
            found = list(read_cases(path, contract))
        except CannotRun as error:
            if name not in other_targets:
                damaged.append(f"A saved case is damaged, and was not replayed. {error}")
            continue
        for case in found:
            if case.contract == contract.name:
                cases.setdefault(encode(case.calls), case._replace(ours=True))
            elif path.parent != top:
                damaged.append(f"{shown(path)} is a case of another contract. Move it.")
    return SavedCases(tuple(cases.values()), tuple(dict.fromkeys(damaged)))


def save_case(project: Path, contract: Contract, failure: Failure, target_name: str = "") -> Path:
    """Save a failure's inputs. The answer depends on the rules of the run that replays them."""
    earlier = {"earlier_inputs": failure.earlier_inputs} if failure.earlier_inputs else {}
    record = {"format": FORMAT, **earlier, "contract": contract.name, "input": failure.input}
    path = _folder(project, contract, target_name) / f"{failure.id}.json"
    write_whole(path, [encode(record), b"\n"])
    return path


def _folder(project: Path, contract: Contract, target_name: str) -> Path:
    return project.joinpath(
        _FOLDER, *(["targets", target_name] if target_name else []), contract.name
    )
