"""Saves and loads failing cases. Each file is named by its content, so that none conflict."""

from pathlib import Path

from lastcent.reports import Failure
from lastcent.reports._internal import FORMAT, encode

from .._contracts.contract import Contract
from .._errors import CannotRun
from .._io.files import shown, write_whole
from .._settings.settings import Settings
from .case_files import Recorded, files_in, read_cases

_FOLDER = ".lastcent"


def load_saved(settings: Settings, contract: Contract) -> tuple[list[Recorded], list[str]]:
    """Return the contract's saved cases of any target, and a sentence for each damaged file.

    The config's other targets answer for the files in their own folders that cannot be read: one
    may have a rule of the same name with other fields.
    """
    project = settings.config_file.folder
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
            if name == settings.address.name or name not in settings.target_names:
                damaged.append(f"A saved case is damaged, and was not replayed. {error}")
            continue
        for case in found:
            if case.contract == contract.name:
                cases.setdefault(encode(case.calls), case._replace(ours=True))
            elif path.parent != top:
                damaged.append(f"{shown(path)} is a case of another contract. Move it.")
    return list(cases.values()), list(dict.fromkeys(damaged))


def save_case(project: Path, contract: Contract, failure: Failure, target_name: str = "") -> Path:
    """Save a failure's inputs. The answer depends on the rules of the run that replays them."""
    earlier = {"earlier_inputs": failure.earlier_inputs} if failure.earlier_inputs else {}
    record = {"format": FORMAT, **earlier, "contract": contract.name, "input": failure.input}
    path = _folder(project, contract, target_name) / f"{failure.id}.json"
    write_whole(path, [encode(record), b"\n"])
    return path


def _folder(project: Path, contract: Contract, target_name: str) -> Path:
    below = Path("targets", target_name) if target_name else Path()
    return project / _FOLDER / below / contract.name
