"""Rewrites an own rule's laws as plain Python in fractions, which a generated test can hold."""

import ast
import builtins
import inspect
import symtable
import sys
from datetime import date
from fractions import Fraction
from pathlib import Path
from typing import Any

from lastcent.oracles import Oracle
from lastcent.oracles._internal import Case, FunctionOracle

from .._errors import CannotRun
from .._io.files import read_text

_STAND_INS = {"Decimal": "Fraction", "either": "any_of", "require": "bool"}
_IN_THE_TEST = {"Fraction", "rounded", "within", "any_of", *vars(builtins)}


class _NotPlain(Exception):
    """The laws need code that a test file cannot hold."""


def plain_laws(oracle: Oracle[Any], case: Case) -> str:
    """Return statements that assert the laws on `answer`, or "" if they cannot stand alone."""
    if not isinstance(oracle, FunctionOracle):
        return ""
    values = {**oracle.keywords, **oracle.arguments(case)}
    lines = []
    try:
        for law in oracle.law_functions:
            given = [f"{name}={_source(values[name])}" for name in law.parameters if name in values]
            given += ["answer=answer"] * ("answer" in law.parameters)
            lines += [_defined(inspect.unwrap(law.function)), f"law()({', '.join(given)})"]
    except (_NotPlain, CannotRun, SyntaxError):
        return ""
    return "\n".join(lines)


def _defined(function: Any) -> str:
    """Return `def law()`, which returns the function, with what it needs of its file."""
    body = ast.parse(read_text(Path(function.__code__.co_filename), 2**24)).body
    own = [node for node in body if getattr(node, "name", "") == function.__name__]
    if len(own) != 1 or not isinstance(own[0], ast.FunctionDef):
        raise _NotPlain
    own[0].decorator_list = []
    needed = [*own]
    for statement in needed:
        for name in _global_names(_Exact().visit(statement)) - _IN_THE_TEST:
            found = [node for node in body if name in _names_set(node)]
            if not found:
                raise _NotPlain
            needed += [node for node in found if node not in needed]
    wrapper: Any = ast.parse(f"def law():\n    return {function.__name__}")
    wrapper.body[0].body[:0] = sorted(needed, key=body.index)
    return ast.unparse(wrapper)


def _global_names(statement: ast.stmt) -> set[str]:
    tables = [symtable.symtable(ast.unparse(statement), "<law>", "exec")]
    for table in tables:
        tables += table.get_children()
    symbols = (symbol for table in tables for symbol in table.get_symbols())
    return {found.get_name() for found in symbols if found.is_global() and found.is_referenced()}


def _names_set(node: ast.stmt) -> set[str]:
    """Return the names that a statement may set or change. Only the standard library counts."""
    if isinstance(node, ast.Import | ast.ImportFrom):
        tops = ((getattr(node, "module", alias.name) or "").split(".")[0] for alias in node.names)
        names = {alias.asname or alias.name.partition(".")[0] for alias in node.names}
        return names if sys.stdlib_module_names.issuperset(tops) else set()
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return {node.name}
    targets = getattr(node, "targets", None) or [
        node.target if isinstance(node, ast.AnnAssign) else node
    ]
    return {
        part.id for target in targets for part in ast.walk(target) if isinstance(part, ast.Name)
    }


class _Exact(ast.NodeTransformer):
    """Makes division and decimal literals exact."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        node.right = _fraction(node.right) if isinstance(node.op, ast.Div) else node.right
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        self.generic_visit(node)
        node.value = _fraction(node.value) if isinstance(node.op, ast.Div) else node.value
        return node

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        return _fraction(ast.Constant(repr(node.value))) if type(node.value) is float else node

    def visit_Name(self, node: ast.Name) -> ast.expr:
        node.id = _STAND_INS.get(node.id, node.id)
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if node.attr in ("quantize", "Decimal"):
            raise _NotPlain
        return self.generic_visit(node)


def _fraction(node: ast.expr) -> ast.expr:
    return ast.Call(ast.Name("Fraction", ast.Load()), [node], [])


def _source(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {_source(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_source, value))}]"
    if isinstance(value, date):
        kind = "datetime" if hasattr(value, "hour") else "date"
        return f"datetime.{kind}.fromisoformat({value.isoformat()!r})"
    if isinstance(value, Fraction):
        return f"Fraction{value.as_integer_ratio()}"
    return repr(value)
