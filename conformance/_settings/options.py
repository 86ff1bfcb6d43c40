"""Every option, declared once.

A field of `Options` gives the flag and its help, the config key, the keyword of `check`, the
default, and whether the command that repeats a failure passes it on.
"""

import secrets
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta

Group = Literal["target", "search", "run", "config", "csv"]

Seconds = Annotated[float, Meta(gt=0, le=10**8)]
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
    """`{default}` in it stands for the default."""
    flag: str = ""
    """The flag's name, where it is not the config key."""
    many: bool = False
    """The flag may be given several times."""
    in_config: bool = True
    in_repeat: bool = False
    """The command that repeats a failure passes it on, if that command has the group."""
    files: bool = False
    """Its values are paths, which Settings holds as absolute ones. A flag adds to the config's."""


def _option(default: Any, option: Option) -> Any:
    if callable(default):
        return field(default_factory=default, metadata={"option": option})
    return field(default=default, metadata={"option": option})


def _of_csv(default: Any, kind: Any, metavar: str, help: str) -> Any:
    """These describe the files of one run, so the config has no keys for them."""
    many = kind is Lines
    return _option(
        default, Option("csv", kind, metavar, help, many=many, in_config=False, in_repeat=True)
    )


@dataclass(frozen=True, kw_only=True)
class Options:
    target: str | None = _option(
        None,
        Option(
            "target",
            str,
            "TARGET",
            "A file, module or entry point, with an optional :function; or a name in the config.",
        ),
    )
    exec: str | None = _option(
        None, Option("target", str, "COMMAND", "A program that speaks the line protocol.")
    )
    url: str | None = _option(
        None, Option("target", str, "URL", "A service that answers POST URL/CONTRACT.")
    )
    python: str | None = _option(
        None,
        Option("target", str, "PATH", "Run a Python target under this interpreter (3.9 or later)."),
    )
    header: tuple[str, ...] = _option(
        (),
        Option(
            "target",
            Lines,
            "'NAME: VALUE'",
            "Send with each request; $NAME reads the environment.",
            many=True,
        ),
    )

    seed: int = _option(
        lambda: secrets.randbelow(10**9),
        Option("search", int, "N", "Make the same cases again.  [default: random]"),
    )
    cases: int | None = _option(
        20_000,
        Option(
            "search",
            Annotated[int, Meta(ge=1, le=10**15)],
            "N",
            "Cases for each contract.  [default: {default}, or no cap with --time]",
            in_repeat=True,
        ),
    )
    time: float | None = _option(
        60,
        Option(
            "search",
            Seconds,
            "SECONDS",
            "Time for each contract.  [default: {default}, or no cap with --cases]",
            in_repeat=True,
        ),
    )
    jobs: int = _option(
        1,
        Option(
            "search",
            Annotated[int, Meta(ge=1, le=256)],
            "N",
            "Search in this many processes.  [default: {default}]",
        ),
    )
    hints: tuple[Path, ...] = _option(
        (),
        Option(
            "search",
            Lines,
            "PATH",
            "Also try the numbers in this source file or folder, in any language.",
            many=True,
            in_repeat=True,
            files=True,
        ),
    )

    oracles: tuple[Path, ...] = _option(
        (),
        Option(
            "config",
            Lines,
            "FILE",
            "Add the contracts of this Python file's @oracle functions.",
            flag="oracle",
            many=True,
            in_repeat=True,
            files=True,
        ),
    )
    config: str | None = _option(
        None,
        Option(
            "config",
            str,
            "FILE",
            "Use this config, not the nearest one.",
            in_config=False,
            in_repeat=True,
        ),
    )

    contracts: tuple[str, ...] = _option(
        (),
        Option(
            "run",
            Annotated[tuple[str, ...], Meta(min_length=1)],
            "NAME",
            "Check only this contract, which must be offered.",
            flag="contract",
            many=True,
        ),
    )
    timeout: float = _option(
        10,
        Option(
            "run",
            Seconds,
            "SECONDS",
            "The time for one call.  [default: {default}]",
            in_repeat=True,
        ),
    )
    start_timeout: float = _option(
        60,
        Option(
            "run",
            Seconds,
            "SECONDS",
            "The time for a target to start.  [default: {default}]",
            in_repeat=True,
        ),
    )
    shrink_time: float = _option(
        60,
        Option(
            "run",
            Annotated[float, Meta(ge=0, le=10**8)],
            "SECONDS",
            "The time to shrink and diagnose.  [default: {default}]",
        ),
    )
    rate: float | None = _option(
        None,
        Option(
            "run",
            Annotated[float, Meta(gt=0, le=10**8)],
            "N",
            "Call the target at most this many times a second, over all jobs.",
            in_repeat=True,
        ),
    )
    laws_only: bool = _option(
        False,
        Option(
            "run",
            bool,
            "",
            "Fail only an answer that breaks a law of the contract.",
            in_repeat=True,
        ),
    )
    allow: tuple[str, ...] = _option(
        (),
        Option(
            "run",
            tuple[str, ...],
            "FAULT",
            "Tolerate a known fault's answers, or an error written TYPE@PLACE.",
            many=True,
            in_repeat=True,
        ),
    )
    no_save: bool = _option(
        False, Option("run", bool, "", "Do not save failing cases in .lastcent/.")
    )
    report: tuple[str, ...] = _option(
        (),
        Option(
            "run", Lines, "PATH", "Write a report: .json, .xml (JUnit), .md or .html.", many=True
        ),
    )

    id: str | None = _of_csv(None, str, "COLUMN", "Rows with the same value here are one record.")
    column: tuple[str, ...] = _of_csv(
        (), Lines, "NAME=HEADER", "The file's own header for a field."
    )
    decimals: int | None = _of_csv(
        None, Annotated[int, Meta(ge=0, le=18)], "N", "Money is in major units, with N decimals."
    )
    decimal_mark: str | None = _of_csv(
        None, Literal["point", "comma"], "point|comma", "For numbers that do not settle it."
    )
    date_order: str | None = _of_csv(
        None, Literal["dmy", "mdy", "ymd"], "dmy|mdy|ymd", "For dates that do not settle it."
    )
    unit: tuple[str, ...] = _of_csv(
        (),
        Lines,
        "NAME=UNIT",
        "money, count, percent or fraction, where an own rule does not say.",
    )
    sheet: str | None = _of_csv(
        None, str, "NAME", "The sheet of a workbook that holds the records."
    )
    set: tuple[str, ...] = _of_csv(
        (), Lines, "NAME=VALUE", "A field that the file lacks, the same in every record."
    )
    value: tuple[str, ...] = _of_csv(
        (), Lines, "NAME=THEIRS:OURS", "The file's own word for one of a field's choices."
    )
    blank: tuple[str, ...] = _of_csv((), Lines, "TEXT", "The file's own mark for an empty cell.")
    one_record: bool = _of_csv(False, bool, "", "All the rows are one record.")


OPTIONS: dict[str, Option] = {
    declared.name.replace("_", "-"): declared.metadata["option"] for declared in fields(Options)
}
"""Each option by its config key."""


def help_of(key: str) -> str:
    return OPTIONS[key].help.format(default=getattr(Options, key.replace("-", "_"), None))
