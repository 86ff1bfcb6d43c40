"""The class form of an oracle that a user wrote as a function."""

import ast
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, ClassVar

import msgspec

from .._kinds import Fields
from .._oracle import Case, InvalidInput, Step
from .answers import Accepted, in_words, nearest, nominal, tolerances
from .exact_oracle import ExactOracle, Note
from .language import Misuse
from .rewrite import hook_call, nodes_in

_MOST_TOLD = 3
_FIRST_KEPT = 20
_encode = msgspec.json.Encoder(decimal_format="number").encode


class FunctionOracle(ExactOracle):
    spread = True
    kind: ClassVar[Fields]
    first: ClassVar[list[tuple[Case, Any]] | None] = None
    """If it is a list, the first valid cases are put in it, each with its answer."""
    has_given_several = False
    """Whether any answer so far has held a Within or an Either."""

    def __init__(self, rules: Any) -> None:
        super().__init__(rules)
        self._is_one_field = self.fields.keys() == {"answer"}
        self._validated: tuple[Case, tuple[Any, list[Note]]] | None = None
        self._latest: tuple[Case | None, Any] = None, None
        """The last case that was run, and its pattern."""

    def validate(self, case: Case) -> None:
        super().validate(case)
        # Only running the function shows whether its conditions hold, so the result is kept.
        self._validated = case, self._solved(case)
        if self.first is not None and len(self.first) < _FIRST_KEPT:
            self.first.append((case, self._validated[1][0]))

    def solve(self, case: Case) -> tuple[Any, list[Note]]:
        validated, self._validated = self._validated, None
        return validated[1] if validated and validated[0] is case else self._solved(case)

    def arguments(self, case: Case) -> dict[str, Any]:
        """Return the case's fields as the function gets them."""
        try:
            return self.kind.read(case)  # type: ignore[no-any-return]
        except ValueError as error:
            raise InvalidInput(f"a date is not in the calendar: {error}") from None

    def _solved(self, case: Case) -> tuple[Any, list[Note]]:
        arguments, accepted = self.arguments(case).values(), Accepted()

        def call() -> Any:
            answer = self.source.root(*arguments, **self.keywords)
            pattern = answer if type(answer) is int else accepted.pattern(answer)
            return pattern if self._is_one_field else self._with_its_fields(pattern)

        pattern, notes = self.run(call, case)
        self._latest = case, pattern
        if accepted.is_plain:
            return pattern, notes
        self.has_given_several = True
        return nominal(pattern), notes

    def _with_its_fields(self, pattern: Any) -> Any:
        for option in getattr(pattern, "options", [pattern]):
            if not _is_record(self.fields, option):
                raise Misuse(
                    f"Nearly every answer has just the keys {', '.join(self.fields)}, and this one "
                    "does not. Give every answer the same keys, with None where one does not apply"
                )
        return pattern

    def pattern(self, case: Case) -> Any:
        """Return all the right answers to a case: JSON data that may hold Within and Either."""
        if self._latest[0] is not case:
            self._solved(case)
        return self._latest[1]

    def closest(self, case: Case, right: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
        if right == given:
            return right
        pattern = self.pattern(case)
        if self._is_one_field and not _is_record(right, pattern):
            return {"answer": nearest(pattern, given["answer"])}
        return nearest(pattern, given)  # type: ignore[no-any-return]

    def explain(self, case: Case) -> Iterator[Step]:
        answer, notes = self._solved(case)
        yield from self.steps(notes)
        for several in islice(tolerances(self._latest[1]), _MOST_TOLD):
            yield Step("", f"the rule accepts {in_words(several)}")
        by_field = answer if _is_record(self.fields, answer) else {"answer": answer}
        for name, value in by_field.items() if self.basis == "oracle" else ():
            yield Step(name, f"{name} is {msgspec.json.format(_encode(value), indent=0).decode()}")

    def returning(self, line: int, value: Any) -> Any:
        """Note the line of a `return`, for a mistake that is found in its value."""
        self._last_line = line
        return value

    def fell_through(self) -> None:
        raise Misuse("The function ended here without a `return`")


def _is_record(fields: Mapping[str, Any], answer: Any) -> bool:
    return type(answer) is dict and answer.keys() == fields.keys()


def mark_returns(definition: ast.FunctionDef) -> None:
    """Make an oracle's function note each `return`, and refuse to end without one."""
    nested = nodes_in(nodes_in(definition.body, ast.FunctionDef), ast.Return)
    for node in nodes_in(definition, ast.Return):
        if node not in nested:
            value = node.value or ast.Constant(None)
            node.value = hook_call(node, "returning", ast.Constant(node.lineno), value)
    end = hook_call(definition.body[-1], "fell_through")
    definition.body.append(ast.copy_location(ast.Expr(end), end))
