"""Case files: saved cases, a JSON report's failures, and inputs that users recorded."""

import difflib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from lastcent.oracles._internal import Case
from lastcent.reports._internal import FORMAT

from .._contracts.bound import declaring_type
from .._contracts.contract import Contract
from .._contracts.registry import find_contract, registry
from .._errors import CannotRun
from .._io.files import shown
from .._io.json_stream import records
from .._io.values import BadValue, fields_of, folded, keyed, match, read, type_of

_KEYS = ("format", "contract", "input", "expected", "rules", "earlier_inputs")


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
    name = shown(path)
    line = 0
    for line, record in records(path):
        where = f"{name}, line {line}"
        try:
            if not isinstance(record, dict):
                raise BadValue("", 'expected an object, such as {"input": {...}}.')
            require_known_format(record)
            key = _take_id(record, id_key)
            is_report = "results" in record and "verdict" in record
            cases = _failures(record) if is_report else [record]
            for stored in cases:
                recorded = _recorded(stored, presumed, where)
                yield recorded._replace(
                    only_counted=_only_counted(record) if is_report else 0,
                    id=key,
                    spot=(name, line),
                    from_report=is_report,
                )
        except BadValue as error:
            raise CannotRun(f"{where}: {error}") from None
    if not line:
        raise CannotRun(f"{name} holds no case. Check the file, or remove it.")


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
    if id_key is None:
        key = record.get("id")
    elif found := match(id_key, record):
        key = record.pop(found)
    elif "format" in record:
        key = None
    else:
        raise BadValue(id_key, "this key is missing. Correct --id.")
    return "" if key is None else str(key)


def _failures(report: dict[str, Any]) -> list[dict[str, Any]]:
    try:
        return [
            {"format": FORMAT, "contract": result["contract"], "rules": result.get("rules")}
            | {key: failure[key] for key in _KEYS if key in failure}
            for result in report["results"]
            for failure in result.get("failures", ())
        ]
    except (TypeError, LookupError, AttributeError):
        raise BadValue("results", "this is not a lastcent report.") from None


def _only_counted(report: dict[str, Any]) -> int:
    audited = [result for result in report["results"] if isinstance(result.get("audit"), dict)]
    return sum(
        read(result["audit"].get("differing", 0), type_of(int), "audit.differing")
        - len(result.get("failures", ()))
        for result in audited
    )


def _recorded(record: dict[str, Any], presumed: Contract | None, where: str) -> Recorded:
    ignored: tuple[str, ...] = ()
    if not record.keys() <= set(_KEYS):
        if match("input", record):
            ignored = tuple(key for key in record if not match(key, (*_KEYS, "id")))
        record = _respelt(record)
    if "input" not in record:
        raise BadValue("input", "this field is missing.")
    if record.get("contract") is not None:
        contract = find_contract(record["contract"], f"{where}: contract")
    else:
        contract = _by_shape(record["input"], presumed)
    earlier = record.get("earlier_inputs") or []
    if not isinstance(earlier, list):
        raise BadValue("earlier_inputs", "expected a list of inputs.")
    calls = [_shaped(case, contract, f"earlier_inputs[{i}]") for i, case in enumerate(earlier)]
    calls.append(_shaped(record["input"], contract, "input"))
    rules = record.get("rules")
    if rules is not None:
        rules = read(rules, type_of(declaring_type(contract, "rules")), "rules")
    expected, ours = record.get("expected"), "format" in record
    return Recorded(contract.name, calls, where, expected, rules, ours, ignored_keys=ignored)


def _respelt(record: dict[str, Any]) -> dict[str, Any]:
    """Return the record with only the kit's keys, spelt as declared. A near miss is refused."""
    if not match("input", record):
        beside: dict[str, Any] = {
            key: record.pop(key) for key in ("contract", "expected") if key in record
        }
        return {"input": record, **beside}
    ours = [key for key in record if difflib.get_close_matches(folded(key), _KEYS, cutoff=0.85)]
    return keyed({key: record[key] for key in ours}, _KEYS)


def _by_shape(case: Any, presumed: Contract | None) -> Contract:
    """Return the contract whose input has these fields."""
    keys = set(map(folded, case)) if isinstance(case, dict) else set()
    contracts = [*([presumed] if presumed else []), *registry().contracts.values()]
    fields = [set(map(folded, fields_of(known.oracle.input_type))) for known in contracts]
    shared = [len(keys & names) for names in fields]
    exact = [known for known, names in zip(contracts, fields, strict=True) if names == keys]
    if exact[1:] and exact[0] is not presumed and all(known.guessed_faults for known in exact):
        names = " and ".join(known.name for known in exact)
        raise BadValue("input", f"its fields fit {names}. Name the contract with --contract.")
    if exact:
        return exact[0]
    if not presumed and max(shared) < 2:
        raise BadValue(
            "input",
            "its fields fit no contract. Give one input in each record, "
            "or name the contract with --contract.",
        )
    return contracts[shared.index(max(shared))]


def _shaped(case: Any, contract: Contract, place: str) -> Case:
    try:
        msgspec.convert(case, contract.oracle.input_type)
    except msgspec.ValidationError:
        case = read(case, type_of(contract.oracle.input_type), place)
    # In one order, a case has one id.
    return {key: case[key] for key in contract.oracle.input_type.__struct_fields__ if key in case}
