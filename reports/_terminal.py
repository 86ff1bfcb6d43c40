"""The report as text for a terminal or a log."""

import re
import textwrap
from collections.abc import Iterable, Iterator

from . import _wording as say
from ._failures import failure_sections, headline
from ._results import Report, Result
from ._scope import code_sections
from ._text import Section, counted, inert, prose

_LABEL = 12
_FIGURE = re.compile(r"[-+]?[0-9][0-9,.]*( s)?|\.\.\.|")
_COLOURS = {"PASS": 32, "FAIL": 31, "ERROR": 31, "INCONCLUSIVE": 33, "INTERRUPTED": 33}


def terminal(report: Report, *, width: int = 80, colour: bool = False) -> str:
    """Return the report as text: the failures first, and the verdicts last, in view."""
    has_failed = any(result.verdict == "fail" for result in report.results)
    blocks = [
        result_text(result, width=width, colour=colour, whole=False)
        for result in sorted(report.results, key=lambda result: result.verdict != "fail")
        # Beside a failure, a pass needs only its row of the table.
        if result.verdict != "not-checked" and not (has_failed and result and not result.warnings)
    ]
    if report.warnings:
        blocks.append("\n".join(laid_out([prose("Warning", *report.warnings)], width)))
    rows = say.verdict_rows(report)
    room = max(12, width - sum(max(len(row[n]) for row in rows) + 2 for n in range(1, 5)))
    for row in rows[1:]:
        # The headings above give a long name in full.
        row[0] = row[0] if len(row[0]) <= room else f"...{row[0][3 - room :]}"
        row[2] = _painted(row[2], _COLOURS.get(row[2], 2), colour)
    if lines := say.not_offered_lines(report):
        blocks.append("\n".join(part for line in lines for part in _wrapped(line, width, "  ")))
    if rows[1:]:
        blocks.append("\n".join(_table(rows, width)))
    verdict, _, rest = say.closing_line(report).partition(":")
    blocks.append(f"{_painted(verdict, _COLOURS.get(verdict, 1), colour)}:{rest}")
    return inert("\n\n".join(blocks)) + "\n"


def result_text(result: Result, width: int = 80, colour: bool = False, whole: bool = True) -> str:
    """Return one result as text: its failures, and then what its verdict holds for."""
    blocks = []
    for failure in result.failures:
        heading = _painted(say.title(result, headline(failure)), 31, colour)
        blocks.append([heading, *laid_out(failure_sections(failure), width)])
    sections = say.result_sections(result, whole)
    sections += code_sections(result.scope) if whole else ()
    if result.situations and result.verdict == "inconclusive":
        sections.append(say.situation_table(result))
    elif result.situations and result.verdict == "pass":
        counts = "; ".join(f"{name} ({count:,})" for name, count in result.situations.items())
        brief = counted(len(result.situations), "situation")
        sections.append(prose("Met", counts if whole else brief))
    blocks.append([_painted(say.title(result), 1, colour), *laid_out(sections, width)])
    return inert("\n\n".join("\n".join(block) for block in blocks))


def laid_out(sections: Iterable[Section], width: int) -> Iterator[str]:
    room = max(30, width - _LABEL)
    for section in sections:
        if section.form == "table":
            lines = _table(section.rows, room)
        elif section.form == "code":
            # Never wrapped, so that it can be copied.
            lines = section.lines
        else:
            indent = "  " if len(section.lines) > 1 else ""
            lines = [part for line in section.lines for part in _wrapped(line, room, indent)]
        for index, line in enumerate(lines):
            yield f"  {'' if index else section.label:<{_LABEL - 3}} {line}".rstrip()


def _wrapped(text: str, width: int, indent: str = "") -> list[str]:
    return textwrap.wrap(text, width, subsequent_indent=indent, break_on_hyphens=False) or [""]


def _table(rows: list[list[str]], room: int) -> list[str]:
    """Return the lines of a table in which the widest columns wrap until the whole fits."""
    # The processes that search import this module too, and never print a table.
    from tabulate import tabulate

    columns = list(zip(*rows, strict=True))
    figures = [all(_FIGURE.fullmatch(cell) for cell in column[1:]) for column in columns]
    widths = [max(len(re.sub(r"\x1b\[\d+m", "", cell)) for cell in column) for column in columns]
    while sum(widths) + 2 * len(widths) - 2 > room and max(widths) > 21:
        widths[widths.index(max(widths))] -= 1
    cells = [
        ["\n".join(_wrapped(cell, max(21, most))) for cell, most in zip(row, widths, strict=True)]
        for row in rows
    ]
    sides = ["right" if figure else "left" for figure in figures]
    # Left to parse numbers, tabulate would show "3.0000" as 3.
    text = tabulate(cells, tablefmt="plain", disable_numparse=True, colalign=sides)
    return [line.rstrip() for line in text.split("\n")]


def _painted(text: str, style: int, colour: bool) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if colour else text
