"""Reads the files of `replay` or `audit` as one stream: case files, CSV and workbooks."""

import glob
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from .._contracts.registry import find_contract, load_oracles
from .._errors import CannotRun
from .._io.files import open_text, shown
from .._settings.options import EXPORT_KEYS
from .._settings.settings import Settings
from .._spreadsheets.records import Spreadsheets
from .case_files import Recorded, files_in, read_cases

_TABLES = (".csv", ".tsv", ".tab", ".xls", ".xlsx", ".xlsm", ".xlsb", ".ods")
_starts_as_json = re.compile(r"\s*(\[\s*)?(\{|\]|$)").match


class Sources:
    def __init__(self, names: Sequence[str], settings: Settings, needs_answer: bool) -> None:
        load_oracles(settings.oracles)
        listed = [find_contract(name, "--contract") for name in settings.contracts]
        # The config's list must not hide a record that was handed over. Only the flag filters.
        self.wanted = {found.name for found in listed} if "contracts" in settings.flags else None
        presumed = listed[0] if len(listed) == 1 else None
        self._presumed, self._id = presumed, settings.id
        # A file that is named twice must not double the lists of its records.
        found = {path.resolve(): path for name in names for path in _paths(Path(name))}
        self.paths = list(found.values())
        tables = [path for path in self.paths if _is_table(path, presumed is not None)]
        self._case_files = [path for path in self.paths if path not in tables]
        self.spreadsheets: Spreadsheets | None = None
        if tables and presumed:
            self.spreadsheets = Spreadsheets(tables, presumed, settings, needs_answer)
        elif tables:
            problem = "holds rows. Name their one contract with --contract."
            raise CannotRun(f"{shown(tables[0])} {problem}")
        self.only_counted: dict[str, int] = {}
        """For each audit's report, the records that differ and that it does not hold."""
        given = {key for key in EXPORT_KEYS if settings.flags.get(key, ()) != ()}
        self._has_idle_flags = not tables and bool(given - {"id"})

    def __iter__(self) -> Iterator[Recorded]:
        for path in self._case_files:
            for recorded in read_cases(path, self._presumed, self._id):
                # The command that repeats a saved failure keeps the flags of the run that found it.
                if self._has_idle_flags and not recorded.ours:
                    raise CannotRun(
                        f"{shown(path)} is a case file, whose money is in minor units. "
                        "Leave out --decimals, --column and the other flags for CSV."
                    )
                if recorded.only_counted:
                    self.only_counted[recorded.where] = recorded.only_counted
                yield recorded
        if self.spreadsheets:
            contract = self.spreadsheets.contract.name
            for row, case, answer, spots in self.spreadsheets:
                where, key = f"{row.spot[0]}, line {row.spot[1]}", row.id or ""
                yield Recorded(
                    contract, [case], where, answer or None, id=key, spot=row.spot, spots=spots
                )


def _paths(path: Path) -> list[Path]:
    if path.is_dir():
        return files_in(path)
    # The shells of Windows leave wildcards to the program.
    return [path] if path.exists() else sorted(map(Path, glob.glob(str(path)))) or [path]


def _is_table(path: Path, contract_is_known: bool) -> bool:
    suffix = path.suffix.lower()
    if path.is_file() and (suffix in _TABLES or (contract_is_known and "json" not in suffix)):
        with suppress(OSError), open_text(path, "replace") as file:
            return not _starts_as_json(file.read(4096))
    return suffix in _TABLES
