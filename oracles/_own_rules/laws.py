"""Laws written as assertions: beside an oracle, or as a contract with no oracle."""

import ast
import inspect
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from decimal import Decimal
from types import FunctionType
from typing import Any, ClassVar

from .._exact import Exact, as_decimal
from .._oracle import Case, InvalidInput, Law
from .answers import Accepted, agrees, in_words, number_in
from .arithmetic import NumericText, no_float, rational
from .exact_oracle import Note
from .function import FunctionOracle
from .hooks import Hooks
from .house_rules import names_read
from .language import Either, Misuse, OracleMistake, Within
from .rewrite import law_name
from .source import Source

_LONGEST = 200
_Evidence = tuple[str, Any]
"""The `figures` and the `sides` of a law that is broken."""


class LawFunction:
    """An exact function whose assertions are laws."""

    def __init__(self, function: FunctionType) -> None:
        self.function, self.parameters = function, [*inspect.signature(function).parameters]
        self.assertions = Source(function).assertions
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


class _Matching:
    """A Within or an Either in an assertion. It equals each value that it accepts."""

    def __init__(self, several: Any) -> None:
        self._pattern = Accepted().pattern(several)

    def __eq__(self, other: object) -> bool:
        return agrees(self._pattern, Accepted().pattern(other))


class _LawHooks(Hooks):
    """Notes each assertion that fails, with its figures, and lets the function go on."""

    def __init__(self) -> None:
        self.broken: dict[str, _Evidence] = {}
        self.figures: Any = None
        """The values in the latest assertion, by their source."""

    def asserting(self) -> None:
        self.figures = {}

    def figure(self, source: str, value: Any) -> Any:
        self.figures[source] = no_float(value)
        return _Matching(value) if type(value) in (Within, Either) else value

    def failed(self, name: str, message: object) -> None:
        shown = ((source, in_words(value)) for source, value in self.figures.items())
        parts = [f"{source} = {text[:_LONGEST]}" for source, text in shown if source != text]
        text = ", ".join([str(message)][: message != name] + parts)
        sides = [*map(rational, self.figures.values())]
        is_pair = len(sides) == 2 and all(isinstance(side, int | Exact) for side in sides)
        self.broken.setdefault(name, (text, tuple(map(_as_json, sides)) if is_pair else None))


class LawfulOracle(FunctionOracle):
    """An oracle with the laws that `@rule.law` added to it."""

    law_functions: ClassVar[tuple[LawFunction, ...]] = ()
    has_asserted = False
    """Whether any answer so far has reached an assertion."""

    def laws(self, case: Case, answer: dict[str, Any]) -> Iterable[Law]:
        whole = answer["answer"] if answer.keys() == {"answer"} else answer
        found: list[Law] = []
        for law in self.law_functions:
            broken = self._broken_by(law, case, whole)
            for name in dict.fromkeys([*law.places, *broken]):
                found.append(Law(name, (*self.fields,), name not in broken, *broken.get(name, ())))
        return found

    def _broken_by(self, law: LawFunction, case: Case, answer: Any) -> dict[str, _Evidence]:
        values = {**self.keywords, **self.arguments(case), "answer": _exactly(answer)}
        given = {name: values[name] for name in law.parameters if name in values}

        def call() -> Exception | None:
            try:
                law.function(**given)
            except InvalidInput:
                raise Misuse("A `require` must not depend on the answer. Put it first") from None
            except (Misuse, NameError, ImportError):
                raise
            except Exception as error:
                return error
            return None

        hooks = _LawHooks()
        error, broken = self.run(call, case, hooks)[0], hooks.broken
        self.has_asserted |= hooks.figures is not None
        if error and self._is_own_fault(error, case):
            raise self.mistake_of(error, case)
        # What follows a broken law may well raise because of it.
        if error and not broken:
            place = self.line_of(error)
            later = (n for n in law.assertions if (n.end_lineno or 0) >= int(place.split()[-1]))
            name = law_name(next(later, law.assertions[0]))
            cause = f"{type(error).__name__}: {error}"
            broken[name] = f"it cannot be worked out on this answer. {place}: {cause}", None
        return broken

    def _is_own_fault(self, error: Exception, case: Case) -> bool:
        """Return whether a law would have raised this error on any answer."""
        return False


class NoOracle(LawfulOracle):
    """A contract that has no right answer: only laws, or only inputs.

    Its source is the function less all that depends on the answer. That is run on each case, for
    its conditions and for the edges in its arithmetic.
    """

    def _solved(self, case: Case) -> tuple[Any, list[Note]]:
        given = self.arguments(case) | self.keywords
        given |= {"answer": None} if self.basis == "laws" else {}
        self._errors: list[Exception] = []

        def call() -> None:
            with self.attempt() if self.basis == "laws" else nullcontext():
                self.source.root(**given)

        return self.run(call, case)

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Note an error and go on, since a test of the answer may have guarded that step."""
        try:
            yield
        except (InvalidInput, Misuse):
            raise
        except Exception as error:
            self._errors.append(error)

    def _is_own_fault(self, error: Exception, case: Case) -> bool:
        self._solved(case)
        own = [(type(other), self.line_of(other)) for other in self._errors]
        return self.basis != "laws" or (type(error), self.line_of(error)) in own

    def failed(self, name: str, message: object) -> None:
        if self.basis == "inputs":
            super().failed(name, message)

    def closest(self, case: Case, right: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
        """Return OLD's answer in a comparison. Otherwise return `given`, which `laws` judges."""
        return right if self.basis == "inputs" else given

    def suggested_rules(self, *answers: Any, **named: Any) -> Iterable[tuple[str, Any]]:
        return ()


def _exactly(value: Any) -> Any:
    """Return JSON data with each number as an int or an Exact."""
    if type(value) is Decimal:
        return int(value) if value == int(value) else Exact(value)
    if type(value) is str:
        return value if number_in(value) is None else NumericText(value)
    if type(value) is dict:
        return {key: _exactly(item) for key, item in value.items()}
    return list(map(_exactly, value)) if type(value) is list else value


def _as_json(number: int | Exact) -> int | Decimal:
    return int(number) if number == int(number) else as_decimal(number)
