"""Reads case files: saved cases, a report's failures, and recorded inputs. Saves failing cases."""

import difflib
import pickle
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from lastcent.oracles._internal import Case
from lastcent.reports import Failure
from lastcent.reports._internal import FORMAT, encode

from .._contracts.bound import declaring_type
from .._contracts.contract import Contract
from .._contracts.registry import find_contract, registry
from .._errors import CannotRun
from .._io.files import shown, write_whole
from .._io.strict_json import records
from .._io.values import BadValue, fields_of, folded, keyed, match, read, type_of
from .._settings.settings import Settings

_KEYS = ("format", "contract", "input", "expected", "rules", "earlier_inputs")
_IF_SAVED = (
    " If it is your own rule, give its file with --oracle. If a comparison with no oracle saved "
    "the case, run that `lastcent compare` again: it sends its saved cases first."
)
_FOLDER = ".lastcent"

Spools = dict[str, Path]
"""For each contract, the file in which its recorded cases wait."""


class Recorded(NamedTuple):
    """A case with the right shape. Whether it is valid depends on the rules of the run."""

    contract: str
    calls: list[Case]
    """Any earlier inputs, then the input."""
    where: str
    expected: Any = None
    rules: dict[str, Any] | None = None
    ours: bool = False
    """Written by lastcent, and so valid under the rules of the run that wrote it."""
    id: str = ""
    spot: tuple[str, int] = ("", 0)
    """The file, and the line on which the record starts."""
    spots: dict[str, list[tuple[str, int]]] | None = None
    """In CSV, where each field of the answer stands, or each item of it."""
    from_report: bool = False
    only_counted: int = 0
    """In an audit's report, the records that differ and that it does not hold."""
    ignored_keys: tuple[str, ...] = ()
    """The user's own keys, such as an order number."""

    @property
    def from_csv(self) -> bool:
        return self.spots is not None


def read_cases(
    path: Path, presumed: Contract | None, id_key: str | None = None
) -> Iterator[Recorded]:
    """Yield the cases of a file. `presumed` is the contract of the records that name none."""
    name, line = shown(path), 0
    for line, record in records(path):
        where = f"{name}, line {line}"
        try:
            if not isinstance(record, dict):
                raise BadValue("", 'expected an object, such as {"input": {...}}.')
            require_known_format(record)
            key = _take_id(record, id_key)
            is_report = "results" in record and "verdict" in record
            cases, counted = _failures(record) if is_report else ([record], 0)
            for stored in cases:
                yield _recorded(stored, presumed, where)._replace(
                    only_counted=counted, id=key, spot=(name, line), from_report=is_report
                )
        except BadValue as error:
            raise CannotRun(f"{where}: {error}") from None
    if not line:
        raise CannotRun(f"{name} holds no case. Check the file, or remove it.")


def spool(cases: Iterable[Recorded], folder: Path) -> Spools:
    """Sort cases into a file for each contract, for the process that replays them."""
    spools: Spools = {}
    for contract, run in groupby(cases, key=lambda recorded: recorded.contract):
        with spools.setdefault(contract, folder / str(len(spools))).open("ab") as file:
            file.writelines(pickle.dumps(tuple(recorded)) for recorded in run)
    return spools


def unspool(path: Path) -> Iterator[Recorded]:
    with path.open("rb") as file:
        while file.peek(1):
            yield Recorded(*pickle.load(file))


def files_in(folder: Path, pattern: str = "**/*") -> list[Path]:
    """Return the files below a folder, whatever their extension, but no hidden ones."""
    found, seen, folders = [], set(), [folder]
    for below in folders:
        # `glob` does not enter a linked folder, and links may lead in a circle.
        if below.resolve() not in seen:
            seen.add(below.resolve())
            paths = list(below.glob(pattern))
            found += [path for path in paths if path.is_file() and path.name[0] != "."]
            folders += [path for path in paths if path.is_symlink() and path.is_dir()]
    return sorted({path.resolve(): path for path in reversed(found)}.values())


def require_known_format(record: dict[str, Any]) -> None:
    if read(record.get("format", FORMAT), type_of(int), "format") != FORMAT:
        raise BadValue("format", f"this lastcent reads only format {FORMAT}. Upgrade it.")


def _take_id(record: dict[str, Any], id_key: str | None) -> str:
    found = match(id_key, record)
    if id_key and not found and "format" not in record:
        raise BadValue(id_key, "this key is missing. Correct --id.")
    key = record.pop(found) if found else record.get(id_key or "id")
    return "" if key is None else str(key)


def _failures(report: dict[str, Any]) -> tuple[list[dict[str, Any]], int]:
    """Return a report's failures as cases, and how many more records its audits found to differ."""
    cases, counted = [], 0
    try:
        for result in report["results"]:
            both = {"format": FORMAT, "contract": result["contract"], "rules": result.get("rules")}
            failures = result.get("failures", ())
            cases += [both | {k: case[k] for k in _KEYS if k in case} for case in failures]
            if result.get("audit"):
                counted += result["audit"].get("differing", 0) - len(failures)
    except (TypeError, LookupError, AttributeError):
        raise BadValue("results", "this is not a lastcent report.") from None
    return cases, counted


def _recorded(record: dict[str, Any], presumed: Contract | None, where: str) -> Recorded:
    ignored: tuple[str, ...] = ()
    if not match("input", record):
        if record.keys() <= set(_KEYS):
            raise BadValue("input", "this field is missing.")
        beside = {key: record.pop(key) for key in record.keys() & {"contract", "expected"}}
        record = {"input": record, **beside}
    elif others := [key for key in record if key not in (*_KEYS, "id")]:
        # Other keys are the user's own, but a near miss of one of the kit's is refused.
        ignored = tuple(key for key in others if not _is_near_a_key(key))
        record = keyed({key: record[key] for key in record if key not in (*ignored, "id")}, _KEYS)
    if record.get("contract") is None:
        contract = _by_shape(record["input"], presumed)
    else:
        try:
            contract = find_contract(record["contract"], f"{where}: contract")
        except CannotRun as error:
            raise CannotRun(f"{error}{_IF_SAVED * ('format' in record)}") from None
    earlier = record.get("earlier_inputs") or []
    if not isinstance(earlier, list):
        raise BadValue("earlier_inputs", "expected a list of inputs.")
    calls = [_shaped(case, contract, f"earlier_inputs[{i}]") for i, case in enumerate(earlier)]
    calls.append(_shaped(record["input"], contract, "input"))
    if (rules := record.get("rules")) is not None:
        rules = read(rules, type_of(declaring_type(contract, "rules")), "rules")
    expected, ours = record.get("expected"), "format" in record
    return Recorded(contract.name, calls, where, expected, rules, ours, ignored_keys=ignored)


@lru_cache(maxsize=256)
def _is_near_a_key(key: str) -> bool:
    return bool(difflib.get_close_matches(folded(key), _KEYS, cutoff=0.85))


def _by_shape(case: Any, presumed: Contract | None) -> Contract:
    """Return the contract whose input has these fields."""
    keys = set(map(folded, case)) if isinstance(case, dict) else set()
    if presumed and keys == set(map(folded, fields_of(presumed.oracle.input_type))):
        return presumed
    contracts = [*([presumed] if presumed else []), *registry().contracts.values()]
    fields = [set(map(folded, fields_of(known.oracle.input_type))) for known in contracts]
    shared = [len(keys & names) for names in fields]
    exact = [known for known, names in zip(contracts, fields, strict=True) if names == keys]
    if exact[1:] and all(known.guessed_faults for known in exact):
        names = " and ".join(known.name for known in exact)
        raise BadValue("input", f"its fields fit {names}. Name the contract with --contract.")
    if exact:
        return exact[0]
    if not presumed and max(shared) < 2:
        advice = "Give one input in each record, or name the contract with --contract."
        raise BadValue("input", f"its fields fit no contract. {advice}")
    return contracts[shared.index(max(shared))]


def _shaped(case: Any, contract: Contract, place: str) -> Case:
    try:
        msgspec.convert(case, contract.oracle.input_type)
    except msgspec.ValidationError:
        case = read(case, type_of(contract.oracle.input_type), place)
    # In one order, a case has one id.
    return {key: case[key] for key in contract.oracle.input_type.__struct_fields__ if key in case}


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
    """Save a failure's inputs, named by their content. The answer depends on a run's rules."""
    earlier = {"earlier_inputs": failure.earlier_inputs} if failure.earlier_inputs else {}
    record = {"format": FORMAT, **earlier, "contract": contract.name, "input": failure.input}
    path = _folder(project, contract, target_name) / f"{failure.id}.json"
    write_whole(path, [encode(record), b"\n"])
    return path


def _folder(project: Path, contract: Contract, target_name: str) -> Path:
    below = Path("targets", target_name) if target_name else Path()
    return project / _FOLDER / below / contract.name
