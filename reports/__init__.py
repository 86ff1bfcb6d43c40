"""What to say: the result of a run, and its renderings."""

from ._formats import FORMATS
from ._results import Diagnosis, Failure, Report, Result

__all__ = ["Diagnosis", "Failure", "Report", "Result", "render"]


def render(report: Report, form: str = "text") -> str:
    """Return the report in a format, such as "text", "json", "junit", "markdown" or "html"."""
    if form not in FORMATS:
        raise ValueError(f"form={form!r} is not one of {', '.join(FORMATS)}")
    return FORMATS[form].render(report)
