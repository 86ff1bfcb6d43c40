"""The report as one HTML file, with no script and nothing to fetch."""

from math import log10
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from . import _failure_sections, _result_sections
from ._results import Report
from ._text import setting, visible


def html(report: Report) -> str:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(
        visible=visible, setting=setting, share=_share, grouped="{:,}".format
    )
    template = Path(__file__).with_name("report.html.jinja").read_text(encoding="utf-8")
    return environment.from_string(template).render(
        report=report, say=_result_sections, say_failure=_failure_sections
    )


def _share(value: int, most: int) -> str:
    """A bar's length in percent, on a log scale: counts here span several powers of ten."""
    return f"{100 * log10(max(value, 0) + 1) / log10(max(most, 1) + 1):.1f}"
