"""Says how a failure can be shown without the kit, for the reports that are files of tests."""

import shlex
from collections.abc import Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from os.path import abspath
from pathlib import Path
from typing import Any

from lastcent.oracles._internal import KILL, Case, Either, FunctionOracle, RacedOracle, Within
from lastcent.reports import Failure
from lastcent.reports._internal import ANYTHING, BETWEEN, EITHER, Recipe

from .._contracts.answers import answer_of, first_wrong, named
from .._contracts.bound import BoundContract
from .._contracts.variants import deviations_of, variant
from .._settings.config import folders_above
from .._settings.settings import path_of
from .._targets.offers import shape_of
from .._targets.target import Target
from .plain_laws import plain_laws
from .repeat import hidden


def recipe_for(
    failure: Failure, bound: BoundContract, target: Target, seconds: float
) -> Recipe | None:
    """Return the recipe of a failure's test, or None if it needs a race or a kill."""
    oracle, case = bound.oracle, failure.input
    if target.address.kind == "target" and bound.contract.name not in target.loaded.calls:
        return None
    recipe = _call(target, bound, seconds)
    # Only a plugin's own `closest` knows which answers it accepts.
    is_plugin = not oracle.closest.__module__.startswith("lastcent.")
    if isinstance(oracle, RacedOracle):
        if any(step[1:] or KILL in step for step in case["steps"]):
            return None
        recipe.script = list(_script(oracle, [command for (command,) in case["steps"]]))
    elif oracle.basis == "inputs":
        recipe.right = failure.expected
    elif bound.laws_only or is_plugin or oracle.basis == "laws":
        recipe.is_open = True
        recipe.laws = plain_laws(oracle, case) if recipe.kind != "javascript" else ""
    else:
        recipe.right = _either([_compared(right, bound) for right in _right_answers(bound, case)])
    return recipe


def _call(target: Target, bound: BoundContract, seconds: float) -> Recipe:
    address, loaded, name = target.address, target.loaded, bound.contract.name
    *_, top = folders_above(address.folder)
    top = top if (top / ".git").exists() else Path.cwd()

    def placed(path: str | Path) -> str:
        whole = Path(abspath(path))
        return (whole.relative_to(top) if whole.is_relative_to(top) else whole).as_posix()

    how: dict[str, Any] = {"folder": placed(address.folder), "steps": bound.oracle.raced}
    kind: Any
    if address.kind == "url":
        pairs = (hidden(header).partition(":")[::2] for header in address.headers)
        kind, url = "service", f"{(address.text or '').rstrip('/')}/{name}"
        how = {"url": url, "seconds": seconds, "headers": {k: v.strip() for k, v in pairs}}
    elif address.kind == "exec":
        kind, path = "program", path_of(address)
        how |= {"command": shlex.split(address.shown_text), "contract": name, "seconds": seconds}
        how["file"] = path and placed(path)
    else:
        call, shape = loaded.calls[name], shape_of(type(bound.oracle))
        kind, file = "python" if "module" in call else "javascript", next(iter(loaded.files), "")
        how |= {key: call.get(key) or None for key in ("function", "holder", "named")}
        how |= {"placed": call["placed"], "compared": shape.get("any_value")}
        how |= {"file": placed(file) if file else None, "typescript": file.endswith("ts")}
        if kind == "python":
            how |= {"paths": list(map(placed, loaded.roots)), "listed": shape["places"] or None}
            how["module"] = _module(call["module"], target)
            how["deferred"] = not file or any(map(_defers_imports, loaded.files))
    given = {key: value for key, value in how.items() if value not in (None, False)}
    return Recipe(kind=kind, how=given, seconds=seconds)


def _defers_imports(file: str) -> bool:
    return Path(file).is_file() and b"TYPE_CHECKING" in Path(file).read_bytes()


def _module(name: str, target: Target) -> str | None:
    """Return the name to import. A file outside any package has none, and is loaded by its path."""
    files, roots = target.loaded.files, target.loaded.roots
    if not (files and roots and Path(files[0]).is_relative_to(roots[0])):
        return name
    parts = Path(files[0]).relative_to(roots[0]).with_suffix("").parts
    return ".".join(parts).removesuffix(".__init__") if parts[1:] else None


def _right_answers(bound: BoundContract, case: Case) -> Iterator[Any]:
    """Yield the oracle's answer, any other rule's that it accepts, and each that is allowed."""
    oracle = bound.oracle
    answer = oracle.answer(case)
    yield _pattern(oracle.pattern(case)) if isinstance(oracle, FunctionOracle) else answer
    is_own = isinstance(oracle, FunctionOracle)
    for deviation in bound.allowed if is_own else deviations_of(bound.contract, oracle):
        other = variant(oracle, [deviation])
        if (deviation.key or deviation in bound.allowed) and (given := answer_of(other, case)):
            is_wrong = first_wrong(oracle, bound.fields, case, named(oracle, answer), given)
            if deviation in bound.allowed or not is_wrong:
                yield other.answer(case)


def _script(oracle: RacedOracle[Any, Any], commands: list[Case]) -> Iterator[tuple[Case, Any]]:
    """Yield each command with its right answers, on the state that the first of them leaves."""
    state = oracle.opened(commands[0])
    yield commands[0], "ok"
    for command in commands[1:]:
        outcomes = list(oracle.outcomes(command, [state]))
        yield command, _either([_pattern(right) for right, _ in outcomes])
        state = outcomes[0][1]


def _compared(right: Any, bound: BoundContract) -> Any:
    """Return the pattern with any value allowed in the fields that are not compared."""
    fields = list(bound.oracle.fields)
    if len(bound.fields) == len(fields):
        return right
    values = right if isinstance(right, dict) else dict(zip(fields, right, strict=True))
    loose = {key: values[key] if key in bound.fields else {ANYTHING: True} for key in fields}
    short = [values[key] for key in bound.fields]
    return loose if isinstance(right, dict) else _either([list(loose.values()), short])


def _either(options: list[Any]) -> Any:
    unlike = [option for at, option in enumerate(options) if option not in options[:at]]
    return {EITHER: unlike} if unlike[1:] else unlike[0]


def _pattern(value: Any) -> Any:
    """Return an own rule's answers as JSON data."""
    if isinstance(value, Either):
        return _either(list(map(_pattern, value.options)))
    if isinstance(value, Within):
        ends = {ROUND_FLOOR: value.value - value.margin, ROUND_CEILING: value.value + value.margin}
        near = (Context(40, way).divide(*end.as_integer_ratio()) for way, end in ends.items())
        return {BETWEEN: [f"{end:f}" for end in near]}
    if isinstance(value, dict):
        return {key: _pattern(item) for key, item in value.items()}
    return list(map(_pattern, value)) if isinstance(value, list) else value
