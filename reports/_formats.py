"""The table of report formats. A new format is a renderer and a row here."""

from importlib import import_module
from typing import NamedTuple

import msgspec

from ._results import Report
from ._text import encode


class Format(NamedTuple):
    renderer: str
    """`.module:function`. It is imported when used, since the kit starts often."""
    suffixes: tuple[str, ...] = ()
    """The endings of a file name that choose this format."""
    opening: str = ""
    """A pattern for the start of a file that any release wrote. No other file is replaced."""

    def render(self, report: Report) -> str:
        module, _, function = self.renderer.partition(":")
        text: str = getattr(import_module(module, __package__), function)(report)
        return text


FORMATS = {
    "text": Format("._terminal:terminal"),
    "json": Format("._formats:json", (".json",), r'\{\s*"format": 1,\s*"verdict"'),
    "junit": Format("._junit:junit", (".xml",), r'<\?xml[^>]*>\s*<testsuites name="lastcent"'),
    "markdown": Format(
        "._markdown:markdown", (".md",), r"# lastcent (PASS|FAIL|ERROR|INCONCLUSIVE|INTERRUPTED):"
    ),
    "html": Format("._html:html", (".html",), r"(?s)<!doctype html>.*<title>lastcent: [A-Z]{4}"),
}


def json(report: Report) -> str:
    """Return the whole report as JSON."""
    # Field by field, since the pytest plugin watches whether a report is read.
    fields = {name: getattr(report, name) for name in report.__struct_fields__}
    return msgspec.json.format(encode(fields), indent=1).decode() + "\n"
