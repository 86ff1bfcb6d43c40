"""The target's source, and what a report may show of it: nothing that could be a secret."""

import re
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import lru_cache
from pathlib import Path

from msgspec import structs

from lastcent.reports import Failure
from lastcent.reports._internal import Source, Suspect

from .._io.files import read_source, shown
from .._secrets import Secrets
from .._targets.literals import is_harmless, names_a_secret, statements_of, tokens_of

Line = tuple[str, int]

MOST_SUSPECTS = 3
_CONTEXT, _MOST_LINES, _LONGEST_LINE = 2, 200, 300
# A key has a long run of letters and digits, and an address may hold a password.
_LIKE_A_SECRET = re.compile(
    r"(?=[\w+/=-]{0,40}[0-9])(?=[\w+/=-]{0,11}[A-Za-z])[\w+/=-]{12}|(?:[a-z]{1,5}[A-Z]{1,5}){6}"
    r"|(?:[0-9]{3,4}[ -]?){2}[0-9]{3}|://\S{1,200}@|\b[sr]k_|\bBearer |-----BEGIN"
)


@lru_cache(64)
def safe_lines(source: str, suffix: str) -> list[str]:
    """Return the lines, with each text, number or comment that could be a secret hidden.

    All of them are hidden in a statement that speaks of a secret, but for short numbers.
    """
    statements = statements_of(source, suffix)
    hidden = [it for tokens, is_secret in statements for it in tokens if _is_hidden(it, is_secret)]
    for token in reversed(hidden):
        marks = "***" + "\n" * token[0].count("\n")
        source = source[: token.start()] + marks + source[token.end() :]
    return list(map(Secrets().redacted, source.split("\n")))


def _is_hidden(token: re.Match[str], is_secret: bool) -> bool:
    if token.lastgroup == "number":
        digits = re.sub(r"\D", "", token[0])
        return (is_secret and len(digits) > 2) or not is_harmless(Fraction(digits[:40]))
    if token.lastgroup not in ("text", "long", "comment"):
        return False
    return is_secret or bool(_LIKE_A_SECRET.search(token[0]))


def safe_source(path: str) -> list[str]:
    return safe_lines(read_source(path), Path(path).suffix)


def safe_texts(path: str) -> set[str]:
    """Return the texts that a file spells out, but for those that are hidden."""
    tokens = tokens_of("\n".join(safe_source(path)), Path(path).suffix)
    return {token[0][1:-1] for token in tokens if token.lastgroup == "text"}


def tests_a_secret(file: str, line: int) -> bool:
    """Return whether a line compares something with a secret, which no case may come to hold."""
    text = "".join(read_source(file).split("\n")[line - 1 : line])
    return bool(re.search("[=!]=", text)) and any(map(names_a_secret, re.findall(r"\w+", text)))


def by_file(lines: Iterable[Line]) -> dict[str, list[int]]:
    """Return the lines in order, under each file's name as a report gives it."""
    found: dict[str, list[int]] = {}
    for file, line in sorted(lines):
        found.setdefault(shown(Path(file)), []).append(line)
    return found


def excerpts(lines: Mapping[str, Iterable[int]]) -> Source:
    """Return these lines of these files, with a few on each side."""
    found: Source = {}
    for file, numbers in lines.items():
        source = safe_source(file)
        near = {at + step for at in numbers for step in range(-_CONTEXT, _CONTEXT + 1)}
        kept = sorted(at for at in near if 0 < at <= len(source))[:_MOST_LINES]
        found[file] = {str(at): source[at - 1].rstrip()[:_LONGEST_LINE] for at in kept}
    return found


def give_suspects(failure: Failure, suspects: Iterable[Suspect]) -> None:
    """Give a failure the first few of these lines, and the source around them."""
    by_line: dict[Line, Suspect] = {}
    for suspect in suspects:
        file = shown(Path(suspect.file))
        by_line.setdefault((file, suspect.line), structs.replace(suspect, file=file))
    best = list(by_line)[:MOST_SUSPECTS]
    failure.suspects, failure.source = [by_line[line] for line in best], excerpts(by_file(best))
