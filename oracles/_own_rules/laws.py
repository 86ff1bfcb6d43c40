"""Laws written as assertions: running them on an answer, and on a case that has none yet."""

import ast
import inspect
import operator
from collections.abc import Iterator
from decimal import Decimal
from numbers import Number
from types import FunctionType
from typing import Any

from .._exact import Exact, Operation, as_decimal
from .._oracle import InvalidInput
from .arithmetic import NumericText, rational
from .hooks import Hooks
from .language import Misuse, OracleMistake, comparable, in_words, number_in
from .rewrite import hook_call, law_name, names_bound, names_in, names_read, nodes_in
from .source import Source

_LONGEST = 200
_WORTH_RUNNING = ast.BinOp | ast.Call | ast.Compare | ast.Subscript | ast.IfExp


class LawFunction:
    """An exact function whose assertions are laws."""

    def __init__(self, function: FunctionType) -> None:
        self.function, self.parameters = function, [*inspect.signature(function).parameters]
        written = Source(function).written
        self.assertions = nodes_in(written, ast.Assert)
        tests = nodes_in(written, ast.Compare | ast.MatchSingleton)
        self.tests_for_booleans = "bool" in names_in(written) or any(map(_is_by_identity, tests))
        """Whether it could tell a Flag from a boolean, and so take another way."""
        code = inspect.unwrap(function).__code__
        self.places = {law_name(a): f"{code.co_filename}, line {a.lineno}" for a in self.assertions}
        """Where each law is, by its name."""
        line, problem = code.co_firstlineno, "" if self.assertions else "it has no `assert`"
        if "answer" in {*self.parameters} - names_read(function):
            problem = "it never reads `answer`"
        for node in self.assertions:
            is_true = isinstance(node.test, ast.Constant) and node.test.value
            if is_true or isinstance(node.test, ast.Tuple | ast.GeneratorExp):
                line, problem = node.lineno, f"`{ast.unparse(node.test)}` is always true"
        if problem:
            raise OracleMistake(
                f"{code.co_filename}, line {line}: the law {function.__name__} asserts nothing: "
                f'{problem}. Write `assert CONDITION, "what it means"`.'
            )

    def error_on(self, values: dict[str, Any]) -> Exception | None:
        """Call it with those values that it takes. Return any error that the answer may cause."""
        try:
            self.function(**{name: values[name] for name in self.parameters if name in values})
        except InvalidInput:
            raise Misuse("A `require` must not depend on the answer. Put it first") from None
        except (Misuse, NameError, ImportError):
            raise
        except Exception as error:
            return error
        return None


def _is_by_identity(test: Any) -> bool:
    if isinstance(test, ast.MatchSingleton):
        return test.value is not None
    return type(test.ops[0]) in (ast.Is, ast.IsNot) and ast.unparse(test.comparators[0]) != "None"


class Trial(Hooks):
    """One run of a law's function. It notes each assertion that fails, and lets the run go on."""

    def __init__(self, boolean: Operation = bool) -> None:
        self._boolean, self.has_booleans = boolean, False
        self.broken: dict[str, tuple[str, Any]] = {}
        """The `figures` and the `sides` of each law that is broken."""
        self.figures: Any = None
        """The values in the latest assertion, by their source."""

    def exactly(self, value: Any) -> Any:
        """Return JSON data with each number as an int or an Exact."""
        if type(value) is bool:
            self.has_booleans = True
            return self._boolean(value)
        if type(value) is Decimal:
            return int(value) if value == int(value) else Exact(value)
        if type(value) is str:
            return value if number_in(value) is None else NumericText(value)
        if type(value) is dict:
            return {key: self.exactly(item) for key, item in value.items()}
        return list(map(self.exactly, value)) if type(value) is list else value

    def asserting(self) -> None:
        self.figures = {}

    def figure(self, source: str, value: Any) -> Any:
        self.figures[source] = value
        return comparable(value)

    def failed(self, name: str, message: object) -> None:
        shown = ((source, in_words(value)) for source, value in self.figures.items())
        parts = [f"{source} = {text[:_LONGEST]}" for source, text in shown if source != text]
        text = ", ".join([str(message)][: message != name] + parts)
        sides = [*map(rational, self.figures.values())]
        is_pair = len(sides) == 2 and all(isinstance(side, int | Exact) for side in sides)
        as_json = (int(side) if side == int(side) else as_decimal(side) for side in sides)
        self.broken.setdefault(name, (text, tuple(as_json) if is_pair else None))


class NoAmount(TypeError):
    """A law took a boolean of the answer for a number, as Python lets it."""


class _Count(int):
    """A sum of booleans."""


def _unless_amount(operation: Operation) -> Any:
    def apply(self: "Flag", other: Any) -> Any:
        result = operation(self.value, other)
        is_number = type(other) is not bool and isinstance(other, Number | NumericText)
        if is_number and (result or operation is not operator.eq):
            raise NoAmount(f"{str(self.value).lower()} stands where a number belongs")
        return result

    return apply


class Flag:
    """A boolean of the answer that may be tested, counted or a factor, but is no amount."""

    def __init__(self, value: bool) -> None:
        self.value = value

    def __bool__(self) -> bool:
        return self.value

    def __mul__(self, other: Any) -> Any:
        return self.value * other

    def __add__(self, other: Any) -> Any:
        is_count = type(other) in (bool, Flag, _Count) or other == 0
        return _Count(self.value + other) if is_count else _unless_amount(operator.add)(self, other)

    __radd__, __rmul__, __eq__ = __add__, __mul__, _unless_amount(operator.eq)
    __sub__, __rsub__ = _unless_amount(operator.sub), _unless_amount(lambda a, b: b - a)
    __lt__, __le__ = _unless_amount(operator.lt), _unless_amount(operator.le)
    __gt__, __ge__ = _unless_amount(operator.gt), _unless_amount(operator.ge)


def without_answer(definition: ast.FunctionDef) -> None:
    """Take out of a function all that depends on the answer. An assertion leaves the rest."""
    unknown = {argument.arg for argument in definition.args.args} & {"answer"}
    definition.body = _sliced(definition.body, unknown)


def _sliced(block: list[ast.stmt], unknown: set[str]) -> list[ast.stmt]:
    """Return the statements that can run. `unknown` gains each name that the answer decides."""
    kept: list[ast.stmt] = []
    for node in block:
        header = node.iter if isinstance(node, ast.For) else getattr(node, "test", node)
        if isinstance(node, ast.If | ast.For | ast.While) and not _reads(header) & unknown:
            node.body, node.orelse = _sliced(node.body, unknown), _sliced(node.orelse, unknown)
            # A step that was left out may be the one that ends the loop.
            is_endless = isinstance(node, ast.While) and _reads(header) & unknown
            kept += [] if is_endless or isinstance(header, ast.Constant) else [node]
        elif isinstance(node, ast.Assert) or _reads(node) & unknown:
            unknown |= _written(node)
            for part in _known_parts(node.test if isinstance(node, ast.Assert) else node, unknown):
                guard = ast.withitem(hook_call(part, "attempt"))
                kept.append(ast.copy_location(ast.With([guard], [ast.Expr(part)]), part))
        else:
            kept.append(node)
    return kept or [ast.copy_location(ast.Pass(), node) for node in block[:1]]


def _known_parts(node: ast.AST, unknown: set[str]) -> Iterator[ast.expr]:
    # A `require` must not run without the test of the answer that guards it.
    has_require = isinstance(node, ast.stmt) and "require" in names_in(node)
    if isinstance(node, _WORTH_RUNNING) and not _reads(node) & unknown:
        if not isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
            yield node
    elif not isinstance(node, ast.FunctionDef | ast.Lambda) and not has_require:
        inner = unknown | _loop_names(node) if hasattr(node, "generators") else unknown
        for child in ast.iter_child_nodes(node):
            yield from _known_parts(child, inner)


def _reads(node: ast.AST) -> set[str]:
    updated = names_bound(node) if isinstance(node, ast.AugAssign) else set()
    return (names_in(node) | updated) - _loop_names(node)


def _written(node: ast.AST) -> set[str]:
    """Return the names that a statement binds, and those whose objects it changes in place."""
    places = nodes_in(node, ast.Subscript | ast.Attribute)
    changed = [place.value for place in places if isinstance(place.ctx, ast.Store)]
    calls = (getattr(step.value, "func", None) for step in nodes_in(node, ast.Expr))
    changed += (call.value for call in calls if isinstance(call, ast.Attribute))
    return (names_bound(node) | names_in(changed)) - _loop_names(node)


def _loop_names(node: ast.AST) -> set[str]:
    """Return the names that the comprehensions in this node bind for themselves."""
    return names_in([loop.target for loop in nodes_in(node, ast.comprehension)], ast.Store)
