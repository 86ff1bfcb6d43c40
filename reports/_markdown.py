"""The report as Markdown, fit for a CI job's summary."""

import re
from collections.abc import Iterable, Iterator

from . import _wording as say
from ._failures import failure_sections, headline
from ._results import Report
from ._scope import code_sections
from ._text import Section, inert, prose

# Markup, and what hosts turn into links, mentions and emoji.
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$#@!]|:(?=\S)|(?<=www)\.|^[-+=]|(?<=^\d)[.)]")
# Once rendered, these spaces would vanish, and two names could look alike.
_LOST_SPACE = re.compile(r"^ | (?= |$)")


def markdown(report: Report) -> str:
    blocks = [f"# lastcent {_text(say.closing_line(report))}"]
    if report.results:
        blocks.append(_table(say.verdict_rows(report)))
    blocks += map(_text, say.not_offered_lines(report))
    blocks += _blocks([prose("Warning", *report.warnings)])
    for result in report.results:
        for failure in result.failures:
            heading = say.title(result, headline(failure))
            blocks += [f"## {_text(heading)}", *_blocks(failure_sections(failure))]
    for result in report.results:
        if result.verdict != "not-checked":
            sections = [*say.result_sections(result), *code_sections(result.scope)]
            blocks += [f"## {_text(say.title(result))}", *_blocks(sections)]
        if result.situations:
            situations = _table(say.situation_table(result).rows)
            blocks += ["<details><summary>Situations met</summary>", situations, "</details>"]
    return inert("\n\n".join([*blocks, _text(say.versions_line(report))])) + "\n"


def _blocks(sections: Iterable[Section]) -> Iterator[str]:
    for section in filter(None, sections):
        label = f"**{section.label}**" if section.label else ""
        if section.form == "prose" and len(section.lines) == 1:
            yield f"{label} {_text(section.lines[0])}".strip()
            continue
        if label:
            yield label
        if section.form == "table":
            yield _table(section.rows)
        elif section.form == "prose":
            yield "\n".join(f"- {_text(line)}" for line in section.lines)
        else:
            text = "\n".join(section.lines)
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            yield f"{fence}\n{text}\n{fence}"


def _table(rows: list[list[str]]) -> str:
    lines = [" | ".join(map(_text, row)) for row in rows]
    lines.insert(1, " | ".join(["---"] * len(rows[0])))
    return "\n".join(f"| {line} |" for line in lines)


def _text(text: str) -> str:
    escaped = _MARKUP.sub(lambda found: "\\" + found[0], text)
    return _LOST_SPACE.sub("&nbsp;", escaped)
