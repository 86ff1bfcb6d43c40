"""The table of report formats. A new format is a renderer and a row here."""

import re
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

import msgspec

from ._results import Report
from ._text import encode, sealed


class Format(NamedTuple):
    renderer: str
    """`.module:function`. It is imported when used, since the kit starts often."""
    suffixes: tuple[str, ...] = ()
    """The endings of a file name that choose this format."""
    signature: str = "(?!)"
    """A pattern for the start of a file that any release wrote. By default, no file matches."""
    is_tests: bool = False
    """Such a file is replaced only by other tests, and only if it was not edited."""

    def render(self, report: Report) -> str:
        return str(resolve_name(f"{__package__}{self.renderer}")(report))

    def is_own(self, path: Path) -> bool:
        """Return whether the kit wrote this file, so that it may be replaced."""
        with path.open(encoding="utf-8", errors="replace") as file:
            if not self.is_tests:
                return bool(re.match(self.signature, file.read(1000)))
            first, rest = file.readline(1000), file.read(2**26)
        return first + rest == sealed(first.partition(" ")[0], rest)


FORMATS = {
    "text": Format("._terminal:terminal"),
    "json": Format("._formats:json", (".json",), r'\{\s*"format": 1,\s*"verdict"'),
    "junit": Format("._junit:junit", (".xml",), r'<\?xml[^>]*>\s*<testsuites name="lastcent"'),
    "markdown": Format(
        "._markdown:markdown", (".md",), r"# lastcent (PASS|FAIL|ERROR|INCONCLUSIVE|INTERRUPTED):"
    ),
    "html": Format("._html:html", (".html",), r"(?s)<!doctype html>.*<title>lastcent: [A-Z]{4}"),
    "pytest": Format("._found_tests:pytest_file", (".py",), is_tests=True),
    "node-test": Format("._found_tests:node_file", (".mjs",), is_tests=True),
}


def json(report: Report) -> str:
    """Return the whole report as JSON."""
    # pytest fails a run whose report nobody read, and sees `getattr` but not the encoder's reads.
    fields = {name: getattr(report, name) for name in report.__struct_fields__}
    return msgspec.json.format(encode(fields), indent=1).decode() + "\n"
