"""Every option, declared once.

A field of `Options` gives the flag and its help, the config key, the keyword of `check`, the
type that a value is read as, and the default.
"""

from dataclasses import Field, dataclass, field, fields
from functools import partial
from pathlib import Path
from types import NoneType
from typing import Annotated, Any, Literal, get_args

from msgspec import Meta

NAMING = ("target", "exec", "url")
"""The options that say what to check. Only one of them may be given in one place."""
FOR_A_SERVICE = ("header", "restart")
"""The options that go only with the URL beside which they were given. Headers are secrets."""

_GROUPS = "target", "search", "run", "config", "term", "csv", "audit"
_FLAGS = {"oracles": "oracle", "contracts": "contract", "audit": "as"}

Positive = Annotated[float, Meta(gt=0, le=10**8)]
Seconds = Annotated[float, Meta(ge=0, le=10**8)]
Percent = Annotated[float, Meta(ge=0, le=100)]
Cases = Annotated[int, Meta(ge=1, le=10**15)]
Jobs = Annotated[int, Meta(ge=1, le=256)]
Places = Annotated[int, Meta(ge=0, le=18)]
Words = tuple[str, ...]
"""Values that one string may list, with commas."""
SomeWords = Annotated[Words, Meta(min_length=1)]
Lines = Annotated[Words, "each may hold commas"]
Paths = tuple[Path, ...]
"""Read as Lines, and held as absolute paths. A flag adds to the config's."""


def _option(group: str, metavar: str, help: str, default: Any = None) -> Any:
    """Declare an option. A command takes the flags of whole groups."""
    return field(metadata={"about": (group, metavar, help, default)})


_target, _search, _run, _config, _term, _csv, _audit = (partial(_option, g) for g in _GROUPS)


@dataclass(frozen=True, kw_only=True)
class Options:
    target: str | None = _target(
        "TARGET", "A file, module or entry point, with an optional :function; or a config's name."
    )
    exec: str | None = _target("COMMAND", "A program that speaks the line protocol.")
    url: str | None = _target("URL", "A service that answers POST URL/CONTRACT.")
    python: str | None = _target("PATH", "The interpreter of a Python target (3.9 or later).")
    header: Lines = _target("'NAME: VALUE'", "Send with each request; $NAME reads the environment.")
    restart: str | None = _target("COMMAND", "Kills and restarts the service, for a durable model.")

    seed: int = _search("N", "Make the same cases again.")
    cases: Cases | None = _search("N", "Cases for each contract. --time alone lifts it.", 20_000)
    time: Positive | None = _search("SECONDS", "For each contract. --cases alone lifts it.", 60)
    jobs: Jobs = _search("N", "Search in this many processes.", 1)
    hints: Paths = _search("PATH", "Also try the numbers in this source file or folder.")

    oracles: Paths = _config("FILE", "Add the contracts of this Python file.")
    config: str | None = _config("FILE", "Use this config, not the nearest one.")

    rule: Lines = _term("[CONTRACT.]KEY=VALUE", "Declare a house rule.")
    limit: Lines = _term("[CONTRACT.]KEY=VALUE", "Declare a limit on the inputs tried.")

    contracts: SomeWords = _run("NAME", "Check only this contract, which must be offered.")
    timeout: Positive = _run("SECONDS", "The time for one call.", 10)
    start_timeout: Positive = _run("SECONDS", "The time for a target to start.", 60)
    shrink_time: Seconds = _run("SECONDS", "The time to shrink and diagnose.", 60)
    rate: Positive | None = _run("N", "The most calls a second to the target, over all jobs.")
    laws_only: bool = _run("", "Fail only an answer that breaks a law of the contract.", False)
    allow: Words = _run("FAULT", "Tolerate a known fault, or an error written TYPE@PLACE.")
    watch: Paths = _run("PATH", "Also watch the code in this file or folder.")
    no_watch: bool = _run("", "Run the target as it is: no coverage, steering or suspects.", False)
    cover: Percent | None = _run("PERCENT", "Be inconclusive if fewer of its statements ran.")
    locate: bool = _run("", "Try small edits, in memory, to find the faulty line.", False)
    no_save: bool = _run("", "Do not save failing cases in .lastcent/.", False)
    report: Lines = _run("PATH", "Write .json, .xml, .md, .html, or tests as .py or .mjs.")

    audit: str | None = _csv("NAME", "Use the config's table [audits.NAME].")
    id: str | None = _csv("COLUMN", "Rows with the same value here are one record.")
    column: Lines = _csv("NAME=HEADER", "The file's own header for a field.")
    decimals: Places | None = _csv("N", "Money is in major units, with N decimals.")
    decimal_mark: Literal["point", "comma"] | None = _csv("point|comma", "For unclear numbers.")
    date_order: Literal["dmy", "mdy", "ymd"] | None = _csv("dmy|mdy|ymd", "For unclear dates.")
    unit: Lines = _csv(
        "NAME=UNIT",
        "What a column holds: money, count, percent, fraction, basis-points, foreign, or a zone.",
    )
    sheet: str | None = _csv("NAME", "The sheet of a workbook that holds the records.")
    set: Lines = _csv("NAME=VALUE", "A field that the file lacks, the same in every record.")
    value: Lines = _csv("NAME=THEIRS:OURS", "The file's own word for one of a field's choices.")
    blank: Lines = _csv("TEXT", "The file's own mark for an empty cell.")
    one_record: bool = _csv("", "All the rows are one record.", False)

    mismatches: str | None = _audit("FILE.csv", "Write a row for each difference.")


class Option:
    def __init__(self, own: Field[Any]) -> None:
        self.group, self.metavar, self.help, default = own.metadata["about"]
        self.key = own.name.replace("_", "-")
        self.flag = _FLAGS.get(self.key, self.key)
        self.kind: Any = get_args(own.type)[0] if NoneType in get_args(own.type) else own.type
        """The type that a value is read as. A `bool` is a flag with no value."""
        self.many = self.kind in (Words, SomeWords, Lines, Paths)
        self.default = () if self.many else default
        self.in_config = self.group not in ("term", "csv", "audit") and self.key != "config"
        """Whether it may stand in the config, outside a table [audits.NAME]."""


OPTIONS = {option.key: option for option in map(Option, fields(Options))}
EXPORT_KEYS = [key for key, option in OPTIONS.items() if option.group == "csv" and key != "audit"]
PATH_KEYS = [key for key, option in OPTIONS.items() if option.kind is Paths]
