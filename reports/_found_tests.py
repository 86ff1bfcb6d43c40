"""Writes a report's failures as a file of plain tests, for pytest or for `node --test`."""

import ast
import json
import re
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

from ._failures import Failure
from ._recipes import ANYTHING, BETWEEN, EITHER, sealed
from ._result_sections import title
from ._results import Report
from ._text import encode

_MODULES = (
    "ast asyncio collections.abc contextlib dataclasses datetime enum faulthandler functools "
    "importlib.util inspect json math numbers os re string subprocess sys threading typing "
    "urllib.request uuid"
)


class _Test(NamedTuple):
    name: str
    title: str
    failure: Failure
    left_out: str
    """Why it has no test, if so."""


def pytest_file(report: Report) -> str:
    """Return a pytest file. It imports only the standard library, pytest and the targets."""
    body = _filled("found.py.jinja", report, "python")
    used = (name for name in _MODULES.split() if re.search(rf"(?<![\w.]){name}\.", body))
    return sealed("#", body.replace("import ...\n", "".join(f"import {n}\n" for n in used), 1))


def node_file(report: Report) -> str:
    """Return a file for `node --test`. It imports only Node's own modules and the targets."""
    return sealed("//", _filled("found.mjs.jinja", report, "javascript"))


def _filled(template: str, report: Report, language: str) -> str:
    from jinja2 import Environment, StrictUndefined

    tests = list(_tests(report, language))
    written = [test.failure for test in tests if not test.left_out]
    recipes = [failure.recipe for failure in written if failure.recipe]
    environment = Environment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.keep_trailing_newline = True
    # Users' text reaches the file only through these filters.
    environment.filters.update(
        literal=lambda value: _source(value, language, is_pattern=False),
        pattern=lambda value: _source(value, language, is_pattern=True),
        sent=lambda case: _source(json.loads(encode(case)), language, is_pattern=False),
        statements=lambda source: ast.unparse(ast.parse(source)),
    )
    source = Path(__file__).with_name(template).read_text(encoding="utf-8")
    return environment.from_string(source).render(
        tests=tests,
        kinds={recipe.kind for recipe in recipes},
        has_script=any(recipe.script for recipe in recipes),
        laws="\n".join(recipe.laws for recipe in recipes).strip(),
        is_compared=any(recipe.how.get("compared") for recipe in recipes),
        afresh=_afresh,
        has_afresh=any(map(_afresh, written)),
    )


def _tests(report: Report, language: str) -> Iterator[_Test]:
    names: set[str] = set()
    for result in report.results:
        # For a fix, NEW is right already.
        for failure in (found for found in result.failures if found.change != "fix"):
            name = re.sub(r"[^A-Za-z0-9]", "_", f"{result.contract}_{failure.id}")
            name += f"_{len(names)}" * (name in names)
            names.add(name)
            yield _Test(name, title(result, failure), failure, _left_out(failure, language))


def _left_out(failure: Failure, language: str) -> str:
    if failure.kind == "crash" or (failure.story and not failure.recipe):
        return "Races and crashes are left out. Replay the saved case with lastcent."
    if not failure.recipe:
        return "The report does not say how to call a target for this failure."
    if failure.recipe.kind not in (language, "program", "service"):
        ending = ".mjs" if language == "python" else ".py"
        return f"The target is in another language. Ask for a report that ends in {ending}."
    return ""


def _afresh(failure: Failure) -> bool:
    """Return whether a test needs a process of its own."""
    return bool(failure.environment or failure.earlier_inputs or failure.kind == "timeout")


def _source(value: Any, language: str, is_pattern: bool) -> str:
    """Return JSON data, or a pattern, as an expression."""

    def joined(items: Any) -> str:
        return ", ".join(_source(item, language, is_pattern) for item in items)

    is_python = language == "python"
    if isinstance(value, list | tuple):
        return f"[{joined(value)}]"
    if isinstance(value, dict):
        for key in value.keys() & {BETWEEN, EITHER, ANYTHING} if is_pattern else ():
            return f"{key.partition('_')[2]}({joined(() if key == ANYTHING else value[key])})"
        # In JavaScript, only a computed key makes __proto__ a plain one.
        keys = [joined([[key] if key == "__proto__" and not is_python else key]) for key in value]
        pairs = zip(keys, value.values(), strict=True)
        return "{" + ", ".join(f"{key}: {joined([item])}" for key, item in pairs) + "}"
    if isinstance(value, Decimal):
        return f'{"Decimal" if is_python else "exactly"}("{value:f}")'
    if is_python:
        is_plain = isinstance(value, str) and value.isascii() and value.isprintable()
        return json.dumps(value) if is_plain else repr(value)
    return json.dumps(value) + "n" * (type(value) is int and abs(value) >= 2**53)
