"""Renders the report as one HTML file, with no script and nothing to fetch."""

from math import log10
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from . import _failures, _wording
from ._results import Report
from ._scope import code_sections
from ._text import setting, visible


def html(report: Report) -> str:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(
        visible=visible,
        setting=setting,
        share=_share,
        grouped="{:,}".format,
        suspect_lines=lambda failure: {(found.file, found.line) for found in failure.suspects},
        places=lambda files: {(file, line) for file, lines in files.items() for line in lines},
    )
    environment.globals.update(say=_wording, say_of=_failures)
    # The results of one target name the same code.
    parts = (part for result in report.results for part in code_sections(result.scope))
    template = Path(__file__).with_name("report.html.jinja").read_text(encoding="utf-8")
    checked = {repr(part): part for part in parts}.values()
    return environment.from_string(template).render(report=report, checked=checked)


def _share(value: int, most: int) -> str:
    """Return a bar's length in percent, on a log scale: counts span several powers of ten."""
    return f"{100 * log10(max(value, 0) + 1) / log10(max(most, 1) + 1):.1f}"
