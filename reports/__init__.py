"""What to say: the result of a run, and its renderings."""

from typing import Literal

import msgspec

from ._failures import Diagnosis, Failure
from ._results import Report, Result
from ._text import encode

__all__ = ["Diagnosis", "Failure", "Report", "Result", "render"]


def render(
    report: Report, form: Literal["text", "json", "junit", "markdown", "html"] = "text"
) -> str:
    """The report in one of its formats."""
    # Each renderer is imported when used: the kit starts often, in other people's environments.
    if form == "json":
        return msgspec.json.format(encode(report), indent=1).decode() + "\n"
    if form == "text":
        from ._terminal import terminal

        return terminal(report)
    if form == "junit":
        from ._junit import junit

        return junit(report)
    if form == "markdown":
        from ._markdown import markdown

        return markdown(report)
    if form == "html":
        from ._html import html

        return html(report)
    raise ValueError(f"form={form!r} is not one of text, json, junit, markdown and html")
