"""Every option, declared once.

A field of `Options` gives the flag and its help, the config key, the keyword of `check`, the
default, and whether the command that repeats a failure passes it on.
"""

from dataclasses import dataclass, field, fields
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta

Group = Literal["target", "search", "run", "config", "csv", "audit"]

Positive = Annotated[float, Meta(gt=0, le=10**8)]
Lines = list[str]
"""Values that may hold commas, so that a string is one of them and not several."""


@dataclass(frozen=True)
class Option:
    group: Group
    """A command takes the flags of whole groups."""
    kind: Any
    """The type that a value is read as. A `bool` is a flag with no value."""
    metavar: str
    help: str
    flag: str = ""
    """The flag's name, where it is not the config key."""
    many: bool = False
    """The flag may be given several times."""
    in_config: bool = True
    in_repeat: bool = False
    """The command that repeats a failure passes it on, if that command has the group."""
    files: bool = False
    """Its values are paths, which Settings holds as absolute ones. A flag adds to the config's."""
    named_by: str = ""
    """A pattern for a value's name. A flag adds to the config's, and replaces that of its name."""


def _option(group: Group, default: Any, kind: Any, metavar: str, help: str, **more: Any) -> Any:
    option = Option(group, kind, metavar, help, **{"many": kind is Lines, **more})
    return field(default=default, metadata={"option": option})


def _whole(least: int, most: int) -> Any:
    return Annotated[int, Meta(ge=least, le=most)]


_target = partial(_option, "target")
_search = partial(_option, "search", in_repeat=True)
_config = partial(_option, "config", in_repeat=True)
_run = partial(_option, "run", in_repeat=True)
# These describe one export, so in the config they stand only in a table [audits.NAME].
_csv = partial(_option, "csv", in_config=False, in_repeat=True)


@dataclass(frozen=True, kw_only=True)
class Options:
    target: str | None = _target(
        None,
        str,
        "TARGET",
        "A file, module or entry point, with an optional :function; or a name in the config.",
    )
    exec: str | None = _target(None, str, "COMMAND", "A program that speaks the line protocol.")
    url: str | None = _target(None, str, "URL", "A service that answers POST URL/CONTRACT.")
    python: str | None = _target(
        None, str, "PATH", "Run a Python target under this interpreter (3.9 or later)."
    )
    header: tuple[str, ...] = _target(
        (),
        Lines,
        "'NAME: VALUE'",
        "Send with each request; $NAME reads the environment.",
        named_by="[^:]*",
    )
    restart: str | None = _target(
        None,
        str,
        "COMMAND",
        "A shell command that kills the service and starts it again, for a durable model.",
        in_repeat=True,
    )

    seed: int = _search(None, int, "N", "Make the same cases again.", in_repeat=False)
    cases: int | None = _search(
        20_000, _whole(1, 10**15), "N", "Cases for each contract. --time alone lifts the cap."
    )
    time: float | None = _search(
        60, Positive, "SECONDS", "Time for each contract. --cases alone lifts the cap."
    )
    jobs: int = _search(1, _whole(1, 256), "N", "Search in this many processes.", in_repeat=False)
    hints: tuple[Path, ...] = _search(
        (),
        Lines,
        "PATH",
        "Also try the numbers in this source file or folder, in any language.",
        files=True,
    )

    oracles: tuple[Path, ...] = _config(
        (), Lines, "FILE", "Add the contracts of this Python file.", flag="oracle", files=True
    )
    config: str | None = _config(
        None, str, "FILE", "Use this config, not the nearest one.", in_config=False
    )

    contracts: tuple[str, ...] = _run(
        (),
        Annotated[tuple[str, ...], Meta(min_length=1)],
        "NAME",
        "Check only this contract, which must be offered.",
        flag="contract",
        many=True,
        in_repeat=False,
    )
    timeout: float = _run(10, Positive, "SECONDS", "The time for one call.")
    start_timeout: float = _run(60, Positive, "SECONDS", "The time for a target to start.")
    shrink_time: float = _run(
        60,
        Annotated[float, Meta(ge=0, le=10**8)],
        "SECONDS",
        "The time to shrink and diagnose.",
        in_repeat=False,
    )
    rate: float | None = _run(
        None, Positive, "N", "Call the target at most this many times a second, over all jobs."
    )
    laws_only: bool = _run(
        False, bool, "", "Fail only an answer that breaks a law of the contract."
    )
    allow: tuple[str, ...] = _run(
        (),
        tuple[str, ...],
        "FAULT",
        "Tolerate a known fault's answers, or an error written TYPE@PLACE.",
        many=True,
    )
    watch: tuple[Path, ...] = _run(
        (), Lines, "PATH", "Also watch the code in this file or folder.", files=True
    )
    no_watch: bool = _run(
        False, bool, "", "Run the target as it is: no coverage, steering or suspects."
    )
    cover: float | None = _run(
        None,
        Annotated[float, Meta(ge=0, le=100)],
        "PERCENT",
        "Be inconclusive if a lower share of the target's statements ran.",
        in_repeat=False,
    )
    locate: bool = _run(
        False, bool, "", "Try small edits of the target, in memory, to find the faulty line."
    )
    no_save: bool = _run(
        False, bool, "", "Do not save failing cases in .lastcent/.", in_repeat=False
    )
    report: tuple[str, ...] = _run(
        (),
        Lines,
        "PATH",
        "Write .json, .xml, .md, .html, or tests as .py or .mjs.",
        in_repeat=False,
    )

    audit: str | None = _csv(
        None, str, "NAME", "Use the config's table [audits.NAME].", flag="as", in_repeat=False
    )
    id: str | None = _csv(None, str, "COLUMN", "Rows with the same value here are one record.")
    column: tuple[str, ...] = _csv(
        (), Lines, "NAME=HEADER", "The file's own header for a field.", named_by="[^=]*"
    )
    decimals: int | None = _csv(
        None, _whole(0, 18), "N", "Money is in major units, with N decimals."
    )
    decimal_mark: str | None = _csv(
        None, Literal["point", "comma"], "point|comma", "For numbers that do not settle it."
    )
    date_order: str | None = _csv(
        None, Literal["dmy", "mdy", "ymd"], "dmy|mdy|ymd", "For dates that do not settle it."
    )
    unit: tuple[str, ...] = _csv(
        (),
        Lines,
        "NAME=UNIT",
        "What a column holds: money, count, percent, fraction, basis-points, foreign, or a zone.",
        named_by="[^=]*",
    )
    sheet: str | None = _csv(None, str, "NAME", "The sheet of a workbook that holds the records.")
    set: tuple[str, ...] = _csv(
        (),
        Lines,
        "NAME=VALUE",
        "A field that the file lacks, the same in every record.",
        named_by="[^=]*",
    )
    value: tuple[str, ...] = _csv(
        (),
        Lines,
        "NAME=THEIRS:OURS",
        "The file's own word for one of a field's choices.",
        named_by=".*(?=:)|.*",
    )
    blank: tuple[str, ...] = _csv(
        (), Lines, "TEXT", "The file's own mark for an empty cell.", named_by=".*"
    )
    one_record: bool = _csv(False, bool, "", "All the rows are one record.")

    mismatches: str | None = _option(
        "audit", None, str, "FILE.csv", "Write a row for each difference.", in_config=False
    )


OPTIONS: dict[str, Option] = {
    declared.name.replace("_", "-"): declared.metadata["option"] for declared in fields(Options)
}
"""Each option by its config key."""
KEYS_BY_FLAG = {option.flag: key for key, option in OPTIONS.items() if option.flag}
"""The config key of each flag that has another name."""


def help_of(key: str) -> str:
    default = getattr(Options, key.replace("-", "_"), None)
    return OPTIONS[key].help + (f"  [default: {default}]" if default else "")
