"""Says how a failure can be shown without the kit, for the reports that are files of tests."""

import ast
import builtins
import inspect
import shlex
import symtable
import sys
from collections.abc import Iterator
from contextlib import suppress
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction
from os.path import abspath, dirname
from pathlib import Path
from typing import Any

from lastcent.oracles._internal import KILL, Case, Either, FunctionOracle, RacedOracle, Within
from lastcent.reports import Failure
from lastcent.reports._internal import ANYTHING, BETWEEN, EITHER, Recipe

from .._contracts.answers import answer_of, first_wrong, named
from .._contracts.bound import BoundContract, deviations_of, variant
from .._errors import CannotRun
from .._io.files import read_text
from .._search.caller import Caller
from .._settings.config import folders_above
from .._settings.settings import path_of
from .._targets.modules import shape_of
from .._targets.target import Target
from .repeat import hidden

_STAND_INS = {"Decimal": "Fraction", "either": "any_of", "require": "bool"}
_IN_THE_TEST = {"Fraction", "rounded", "within", "any_of", *vars(builtins)}


def recipe_for(failure: Failure, caller: Caller) -> Recipe | None:
    """Return the recipe of a failure's test, or None if it needs a race or a kill."""
    bound, target = caller.bound, caller.sides[-1].target
    oracle, case = bound.oracle, failure.input
    if target.address.kind == "target" and bound.contract.name not in target.loaded.calls:
        return None
    recipe = _call(target, bound, float(caller.settings.timeout))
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
        if isinstance(oracle, FunctionOracle) and recipe.kind != "javascript":
            with suppress(NotImplementedError, CannotRun, SyntaxError):
                recipe.laws = "\n".join(_plain_laws(oracle, case))
    else:
        recipe.right = _either([_compared(right, bound) for right in _right_answers(bound, case)])
    return recipe


def _call(target: Target, bound: BoundContract, seconds: float) -> Recipe:
    """Return a recipe that says how the target is called, and no more."""
    address, files, name = target.address, target.loaded.files, bound.contract.name
    if address.kind == "url":
        pairs = (hidden(header).partition(":")[::2] for header in address.headers)
        url, headers = (address.text or "").rstrip("/"), {key: text.strip() for key, text in pairs}
        how: dict[str, Any] = {"url": f"{url}/{name}", "seconds": seconds, "headers": headers}
        return Recipe(kind="service", how=how, seconds=seconds)
    *_, top = folders_above(address.folder)
    top = top if (top / ".git").exists() else Path.cwd()

    def placed(path: str | Path) -> str:
        whole = Path(abspath(path))
        return (whole.relative_to(top) if whole.is_relative_to(top) else whole).as_posix()

    file = files[0] if files else path_of(address)
    how = {"folder": placed(address.folder), "file": file and placed(file)}
    kind: Any = "program"
    if call := target.loaded.calls.get(name):
        kind, shape = "python" if "module" in call else "javascript", shape_of(type(bound.oracle))
        how |= {key: call.get(key) or None for key in ("function", "holder", "named")}
        how |= {"placed": call["placed"], "compared": shape.get("any_value")}
        how["typescript"] = str(file).endswith("ts")
    else:
        how |= {"command": shlex.split(address.shown_text), "contract": name, "seconds": seconds}
    if call and kind == "python":
        how |= {"paths": list(map(placed, target.loaded.roots)), "listed": shape["places"] or None}
        # A file outside any package is loaded by its path.
        is_script = "." not in call["module"] and dirname(file or "") in target.loaded.roots
        how["module"] = None if is_script else call["module"]
        texts = (path.read_bytes() for path in map(Path, files) if path.is_file())
        how["deferred"] = not files or any(b"TYPE_CHECKING" in text for text in texts)
    how["steps"] = bound.oracle.raced
    given = {key: value for key, value in how.items() if value not in (None, False)}
    return Recipe(kind=kind, how=given, seconds=seconds)


def _right_answers(bound: BoundContract, case: Case) -> Iterator[Any]:
    """Yield the oracle's answer, any other rule's that it accepts, and each that is allowed."""
    oracle, answer = bound.oracle, bound.oracle.answer(case)
    yield _pattern(oracle.pattern(case)) if isinstance(oracle, FunctionOracle) else answer
    others = [] if isinstance(oracle, FunctionOracle) else deviations_of(bound.contract, oracle)
    for deviation in [*(rule for rule in others if rule.key), *bound.allowed]:
        if given := answer_of(other := variant(oracle, [deviation]), case):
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
    """Return an own rule's answers, or its arguments, as plain data."""
    if isinstance(value, Either):
        return _either(list(map(_pattern, value.options)))
    if isinstance(value, Within):
        ends = {ROUND_FLOOR: value.value - value.margin, ROUND_CEILING: value.value + value.margin}
        near = (Context(40, way).divide(*end.as_integer_ratio()) for way, end in ends.items())
        return {BETWEEN: [f"{end:f}" for end in near]}
    if isinstance(value, dict):
        return {key: _pattern(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_pattern, value))
    return Fraction(*value.as_integer_ratio()) if isinstance(value, Fraction) else value


def _plain_laws(oracle: FunctionOracle, case: Case) -> Iterator[str]:
    """Yield plain statements that assert the laws on `answer`, or raise NotImplementedError."""
    values = _pattern(oracle.keywords | oracle.arguments(case))
    given = {name: repr(value) for name, value in values.items()} | {"answer": "answer"}
    for law in oracle.law_functions:
        yield _defined(inspect.unwrap(law.function))
        yield f"law()({', '.join(f'{key}={given[key]}' for key in law.parameters if key in given)})"


def _defined(function: Any) -> str:
    """Return `def law()`, which returns the function, with what it needs of its file."""
    body = ast.parse(read_text(Path(function.__code__.co_filename), 2**24)).body
    needed = [node for node in body if getattr(node, "name", "") == function.__name__]
    if len(needed) != 1 or not isinstance(needed[0], ast.FunctionDef):
        raise NotImplementedError
    needed[0].decorator_list = []
    for statement in needed:
        table = symtable.symtable(ast.unparse(_Exact().visit(statement)), "<law>", "exec")
        for name in _global_names(table) - _IN_THE_TEST:
            if not (found := [node for node in body if name in _names_set(node)]):
                raise NotImplementedError
            needed += [node for node in found if node not in needed]
    wrapper: Any = ast.parse(f"def law():\n    return {function.__name__}")
    wrapper.body[0].body[:0] = sorted(needed, key=body.index)
    return ast.unparse(wrapper)


def _global_names(table: symtable.SymbolTable) -> set[str]:
    read = (each for each in table.get_symbols() if each.is_global() and each.is_referenced())
    return {each.get_name() for each in read}.union(*map(_global_names, table.get_children()))


def _names_set(node: ast.AST) -> set[str]:
    """Return the names that a statement may set or change. Only the standard library counts."""
    if isinstance(node, ast.Import | ast.ImportFrom):
        tops = ((getattr(node, "module", alias.name) or "").split(".")[0] for alias in node.names)
        names = {alias.asname or alias.name.partition(".")[0] for alias in node.names}
        return names if sys.stdlib_module_names.issuperset(tops) else set()
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return {node.name}
    # Of an assignment only the left side counts. Any other statement may change all that it names.
    sides = getattr(node, "targets", [node.target if isinstance(node, ast.AnnAssign) else node])
    return {part.id for side in sides for part in ast.walk(side) if isinstance(part, ast.Name)}


class _Exact(ast.NodeTransformer):
    """Makes division and decimal literals exact."""

    def visit(self, node: ast.AST) -> Any:
        match self.generic_visit(node):
            case ast.BinOp(op=ast.Div()) as division:
                division.right = _fraction(division.right)
            case ast.AugAssign(op=ast.Div()) as step:
                step.value = _fraction(step.value)
            case ast.Constant(float(number)):
                return _fraction(ast.Constant(repr(number)))
            case ast.Name(name) if name in _STAND_INS:
                return ast.Name(_STAND_INS[name], ast.Load())
            case ast.Attribute(attr="quantize" | "Decimal"):
                raise NotImplementedError
        return node


def _fraction(node: ast.expr) -> ast.expr:
    return ast.Call(ast.Name("Fraction", ast.Load()), [node], [])
