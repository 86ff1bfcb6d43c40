"""Saved cases: a file for each, named by its content, so that they merge without conflict."""

from collections.abc import Iterator
from pathlib import Path

from lastcent.reports._results import FORMAT, Failure
from lastcent.reports._text import encode

from ._case_files import Recorded, files_in, read_cases
from ._contract import Contract
from ._errors import CannotRun
from ._files import shown, write_whole


class SavedCases:
    def __init__(self, project: Path, contract: Contract) -> None:
        self._folder = project / ".lastcent" / contract.name
        self._contract = contract
        self.damaged: list[str] = []

    def load(self) -> Iterator[Recorded]:
        """A damaged file is named in `damaged`, and the others are still read."""
        for path in (*files_in(self._folder.parent, "*.json*"), *files_in(self._folder)):
            try:
                cases = list(read_cases(path, self._contract))
            except CannotRun as error:
                self.damaged.append(f"A saved case is damaged, and was not replayed. {error}")
                continue
            ours = [one._replace(ours=True) for one in cases if one.contract == self._contract.name]
            if len(ours) < len(cases) and path.parent != self._folder.parent:
                self.damaged.append(f"{shown(path)} is a case of another contract. Move it.")
            yield from ours

    def save(self, failure: Failure) -> Path:
        """Only inputs are kept: the answer depends on the rules of the run that replays them."""
        earlier = {"earlier_inputs": failure.earlier_inputs} if failure.earlier_inputs else {}
        record = {
            "format": FORMAT,
            **earlier,
            "contract": self._contract.name,
            "input": failure.input,
        }
        path = self._folder / f"{failure.id}.json"
        write_whole(path, [encode(record), b"\n"])
        return path
