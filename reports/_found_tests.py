"""Writes a report's failures as a file of plain tests, for pytest or for `node --test`."""

import ast
import json
import re
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from ._failures import headline
from ._results import ANYTHING, BETWEEN, EITHER, Failure, Recipe, Report
from ._text import encode, sealed
from ._wording import title

_HELPERS = "\0"
"""Stands between a template's tests and its helpers. Users' text never holds it unescaped."""
_RACED = "Races and crashes are left out. Replay the saved case with lastcent."
_IMPORT = re.compile(r"(?m)^(?:from \S+ )?import (?:\{ )?([\w, ]+?)(?: \}| from|\.|$).*\n")
_NAME = re.compile(r"(?<![\w.])\w+(?=[.,()\]]| if | and )")
"""A word that may be a name in use. One too many does no harm."""


def _file_of_tests(language: str, comment_mark: str, template: str, report: Report) -> str:
    """Return a file that imports only its language's own modules, its runner and the targets."""
    tests = _tests(report, language)
    written = [test["failure"] for test in tests.values() if not test["left_out"]]
    needs = {
        "ways": {way for failure in written for way in failure.recipe.how},
        "nested": any(_is_nested(failure, failure.recipe) for failure in written),
        # A file of skipped tests would pass, so with none written they fail.
        "refused": [name for name in tests if not written and tests[name]["left_out"] != _RACED],
    }
    environment = Environment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    # Users' text reaches the file only through these filters.
    literal = partial(_source, language, False)
    environment.filters.update(
        literal=literal,
        pattern=partial(_source, language, True),
        sent=lambda case: literal(json.loads(encode(case))),
        keywords=lambda how: ", ".join(f"{k}={literal(how[k])}" for k in how if k.isidentifier()),
        statements=lambda source: ast.unparse(ast.parse(source)),
    )
    source = environment.from_string(Path(__file__).with_name(template).read_text("utf-8"))
    text = source.render(tests=tests, HELPERS=_HELPERS, **needs)
    return sealed(comment_mark, _without_unused(text, "\n\n\n" if language == "python" else "\n\n"))


pytest_file = partial(_file_of_tests, "python", "#", "found.py.jinja")
node_file = partial(_file_of_tests, "javascript", "//", "found.mjs.jinja")


def _is_nested(failure: Failure, recipe: Recipe) -> bool:
    """Say whether a test may meet a list or an object, for which its helpers are far longer."""
    values = [recipe.right]
    for case in (failure.input, *failure.earlier_inputs) if recipe.kind == "python" else ():
        values += case.values() if "placed" in recipe.how else [case]
    is_any = recipe.is_open or bool(recipe.script)
    return is_any or any(isinstance(value, dict | list | tuple) for value in values)


def _without_unused(text: str, gap: str) -> str:
    """Return the tests with only the helpers and imports that they use, directly or not."""
    tests, helpers = text.split(_HELPERS)
    blocks = re.split(r"\n\n+(?=\S)", helpers.strip())
    by_name = {re.findall(r"\b(?:def|class|function) (\w+)[(:]", b)[0]: b for b in blocks}
    used: set[str] = set()
    unread = _IMPORT.sub("", tests)
    while more := set(_NAME.findall(unread)) - used:
        used |= more
        unread = "\n".join(by_name.get(name, "") for name in more)
    tests = _IMPORT.sub(lambda line: line[0] * bool(used & {*line[1].split(", ")}), tests)
    return gap.join([tests.rstrip(), *(by_name[name] for name in by_name if name in used)]) + "\n"


def _tests(report: Report, language: str) -> dict[str, Any]:
    """Return a test for each failure, by its name. One that `is_alone` needs a new process."""
    tests: dict[str, Any] = {}
    for result in report.results:
        # For a fix, NEW is right already.
        for found in (failure for failure in result.failures if failure.change != "fix"):
            name = re.sub(r"[^A-Za-z0-9]", "_", f"{result.contract}_{found.id}")
            name += f"_{len(tests)}" * (name in tests)
            is_alone = found.environment or found.earlier_inputs or found.kind == "timeout"
            test = {"title": title(result, headline(found)), "failure": found, "is_alone": is_alone}
            tests[name] = {**test, "left_out": _left_out(found, language)}
    return tests


def _left_out(failure: Failure, language: str) -> str:
    """Return why a failure cannot be shown in a file of this language, if so."""
    if failure.kind == "crash" or (failure.story and not failure.recipe):
        return _RACED
    if not failure.recipe:
        return "The report does not say how to call a target. Replay it with --report."
    if failure.recipe.kind not in (language, "program", "service"):
        ending = ".mjs" if language == "python" else ".py"
        return f"The target is in another language. Ask for a report that ends in {ending}."
    return ""


def _source(language: str, is_pattern: bool, value: Any) -> str:
    """Return JSON data, or a pattern, as an expression."""
    is_python, inner = language == "python", partial(_source, language, is_pattern)
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(inner, value))}]"
    if isinstance(value, dict):
        for key in value.keys() & {BETWEEN, EITHER, ANYTHING} if is_pattern else ():
            return f"{key.partition('_')[2]}({'' if key == ANYTHING else inner(value[key])[1:-1]})"
        # In JavaScript, only a computed key makes __proto__ a plain one.
        keys = {key: inner([key] if key == "__proto__" and not is_python else key) for key in value}
        return "{" + ", ".join(f"{keys[key]}: {inner(value[key])}" for key in value) + "}"
    if isinstance(value, Decimal):
        return f'{"Decimal" if is_python else "exactly"}("{value:f}")'
    if is_python:
        is_plain = isinstance(value, str) and value.isascii() and value.isprintable()
        return json.dumps(value) if is_plain else repr(value)
    return json.dumps(value) + "n" * (type(value) is int and abs(value) >= 2**53)
