"""Writes a report's failures as a file of plain tests, for pytest or for `node --test`."""

import ast
import json
import re
from collections.abc import Iterator
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ._failures import Failure
from ._recipes import ANYTHING, BETWEEN, EITHER, sealed
from ._result_sections import title
from ._results import Report
from ._text import encode

_HELPERS = "\0"
"""Stands between a template's tests and its helpers. Users' text never holds it unescaped."""
_RACED = "Races and crashes are left out. Replay the saved case with lastcent."
_IMPORT = re.compile(r"(?m)^(?:from \S+ )?import (?:\{ )?([\w, ]+?)(?: \}| from|\.|$).*\n")


class _Test(NamedTuple):
    name: str
    title: str
    failure: Failure
    left_out: str
    """Why the failure cannot be shown in this file, if so."""
    is_refused: bool = False
    """Whether it is left out and still fails, since a file of skipped tests would pass."""

    @property
    def is_alone(self) -> bool:
        """Return whether the test needs a process of its own."""
        found = self.failure
        is_needed = found.environment or found.earlier_inputs or found.kind == "timeout"
        return bool(is_needed) and not self.left_out


def pytest_file(report: Report) -> str:
    """Return a pytest file. It imports only the standard library, pytest and the targets."""
    return sealed("#", _filled("found.py.jinja", report, "python"))


def node_file(report: Report) -> str:
    """Return a file for `node --test`. It imports only Node's own modules and the targets."""
    return sealed("//", _filled("found.mjs.jinja", report, "javascript"))


def _filled(template: str, report: Report, language: str) -> str:
    from jinja2 import Environment, StrictUndefined

    tests = list(_tests(report, language))
    written = [test.failure for test in tests if not test.left_out]
    if not written:
        tests = [test._replace(is_refused=test.left_out != _RACED) for test in tests]
    environment = Environment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    # Users' text reaches the file only through these filters.
    literal = partial(_source, language=language, is_pattern=False)
    environment.filters.update(
        literal=literal,
        pattern=partial(literal, is_pattern=True),
        sent=lambda case: literal(json.loads(encode(case))),
        keywords=lambda how: ", ".join(f"{k}={literal(how[k])}" for k in how if k.isidentifier()),
        statements=lambda source: ast.unparse(ast.parse(source)),
    )
    source = environment.from_string(Path(__file__).with_name(template).read_text("utf-8"))
    text = source.render(tests=tests, HELPERS=_HELPERS, **_needs(written))
    return _without_unused(text, gap="\n\n\n" if language == "python" else "\n\n")


def _needs(failures: list[Failure]) -> dict[str, set[str]]:
    """Return the ways of calling, and the types of inputs and answers, that the helpers need."""
    needs: dict[str, set[str]] = {"ways": set(), "inputs": set(), "answers": set()}
    for failure, recipe in ((found, found.recipe) for found in failures if found.recipe):
        needs["ways"] |= {*recipe.how, "module" if "module" in recipe.how else "script"}
        needs["ways"] |= {"method"} if "." in recipe.how.get("function", "") else set()
        for case in (failure.input, *failure.earlier_inputs):
            needs["inputs"] |= _types_in(*case.values() if "placed" in recipe.how else [case])
        is_any = recipe.is_open or recipe.script or "listed" in recipe.how
        needs["answers"] |= {"list", "dict", "str"} if is_any else _types_in(recipe.right)
    return needs


def _types_in(*values: Any) -> set[str]:
    names = set()
    for value in values:
        parts = value.values() if isinstance(value, dict) else value
        if isinstance(value, dict | list | tuple):
            names |= {"dict" if isinstance(value, dict) else "list", *_types_in(*parts)}
        else:
            names.add("str" if isinstance(value, Decimal) else type(value).__name__)
    return names


def _without_unused(text: str, gap: str) -> str:
    """Return the tests with only the helpers and imports that they use, directly or not."""
    tests, helpers = text.split(_HELPERS)
    blocks = re.split(r"\n\n+(?=\S)", helpers.strip())
    by_name = {re.findall(r"\b(?:def|class|function) (\w+)[(:]", b)[0]: b for b in blocks}
    used, kept = _names_in(_IMPORT.sub("", tests)), set[str]()
    while more := used & by_name.keys() - kept:
        kept |= more
        used |= _names_in(*(by_name[name] for name in more))
    tests = _IMPORT.sub(lambda line: line[0] * bool(used & {*line[1].split(", ")}), tests)
    return gap.join([tests.rstrip(), *(by_name[name] for name in by_name if name in kept)]) + "\n"


def _names_in(*sources: str) -> set[str]:
    """Return each word that may be a name in use. One too many does no harm."""
    return set(re.findall(r"(?<![\w.])\w+(?=[.,()\]]| if | and )", "\n".join(sources)))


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
        return _RACED
    if not failure.recipe:
        return "The report does not say how to call a target. Replay it with --report."
    if failure.recipe.kind not in (language, "program", "service"):
        ending = ".mjs" if language == "python" else ".py"
        return f"The target is in another language. Ask for a report that ends in {ending}."
    return ""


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
