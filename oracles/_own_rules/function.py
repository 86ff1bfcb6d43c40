"""The class form of a rule that a user wrote as a function: an oracle, or only laws or inputs."""

import ast
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from typing import Any, ClassVar

import msgspec

from .._kinds import Fields
from .._oracle import Case, InvalidInput, Law, Step
from .exact_oracle import ExactOracle, Note
from .language import Accepted, Misuse, OracleMistake, in_words, nearest, nominal
from .laws import Flag, LawFunction, NoAmount, Trial
from .rewrite import hook_call, hook_step, law_name, nodes_in

_MOST_TOLD = 3
_FIRST_KEPT = 20
encode = msgspec.json.Encoder(decimal_format="number").encode


class FunctionOracle(ExactOracle):
    spread = True
    kind: ClassVar[Fields]
    law_functions: ClassVar[tuple[LawFunction, ...]]
    first: ClassVar[list[tuple[Case, Any]] | None] = None
    """If it is a list, the first valid cases are put in it, each with its answer."""
    has_given_several = False
    """Whether any answer so far has held a Within or an Either."""
    has_asserted = False
    """Whether any answer so far has reached an assertion."""

    def __init__(self, rules: Any) -> None:
        super().__init__(rules)
        self._is_one_field = self.fields.keys() == {"answer"}
        self._validated: tuple[Case, tuple[Any, list[Note]]] | None = None
        self._latest: tuple[Case | None, Any, Accepted] = None, None, Accepted()
        """The last case that was run, its pattern, and each Within and Either in that."""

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
        self._latest = case, pattern, accepted
        if not accepted:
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

    def tolerances(self, case: Case) -> Accepted:
        """Return each place in a case's answer where several values are right."""
        self.pattern(case)
        return self._latest[2]

    def closest(self, case: Case, right: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
        if right == given:
            return right
        pattern = self.pattern(case)
        if self._is_one_field and not _is_record(right, pattern):
            return {"answer": nearest(pattern, given["answer"])}
        return nearest(pattern, given)  # type: ignore[no-any-return]

    def explain(self, case: Case) -> Iterator[Step]:
        answer, notes = self._solved(case)
        for number, first, second in notes:
            site = self.sites[number]
            if site.kind == "round":
                yield Step("", first.in_words(int(second)))
            elif pick := {"min": "lesser", "max": "greater"}.get(site.kind):
                figures = f"{in_words(first)} and {in_words(second)}"
                yield Step("", f"{site.kind}({site.left}, {site.right}) is the {pick} of {figures}")
        for several in self.tolerances(case)[:_MOST_TOLD]:
            yield Step("", f"the rule accepts {in_words(several)}")
        by_field = answer if _is_record(self.fields, answer) else {"answer": answer}
        for name, value in by_field.items() if self.basis == "oracle" else ():
            yield Step(name, f"{name} is {msgspec.json.format(encode(value), indent=0).decode()}")

    def laws(self, case: Case, answer: dict[str, Any]) -> Iterator[Law]:
        whole = answer["answer"] if answer.keys() == {"answer"} else answer
        for law in self.law_functions:
            broken = self._broken_by(law, case, whole)
            for name in dict.fromkeys([*law.places, *broken]):
                yield Law(name, (*self.fields,), name not in broken, *broken.get(name, ()))

    def _broken_by(self, law: LawFunction, case: Case, answer: Any) -> dict[str, tuple[str, Any]]:
        def error_in(trial: Trial) -> Exception | None:
            values = {**self.keywords, **self.arguments(case), "answer": trial.exactly(answer)}
            return self.run(partial(law.error_on, values), case, trial)[0]

        error = error_in(trial := Trial())
        self.has_asserted |= trial.figures is not None
        if error and self._is_own_fault(error, case):
            raise self.mistake_of(error, case)
        if trial.has_booleans and not (error or trial.broken or law.tests_for_booleans):
            # Python takes True for 1. A second run shows whether the law did, and nothing else.
            with suppress(OracleMistake):
                error = found if type(found := error_in(Trial(Flag))) is NoAmount else None
        # What follows a broken law may well raise because of it.
        if not error or trial.broken:
            return trial.broken
        place, cause = self.line_of(error), f"{type(error).__name__}: {error}"
        later = (node for node in law.assertions if node.end_lineno >= int(place.split()[-1]))
        name = law_name(next(later, law.assertions[0]))
        return {name: (f"it cannot be worked out on this answer. {place}: {cause}", None)}

    def _is_own_fault(self, error: Exception, case: Case) -> bool:
        """Return whether a law would have raised this error on any answer."""
        return False

    def returning(self, line: int, value: Any) -> Any:
        """Note the line of a `return`, for a mistake that is found in its value."""
        self._last_line = line
        return value

    def fell_through(self) -> None:
        raise Misuse("The function ended here without a `return`")


class NoOracle(FunctionOracle):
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


def _is_record(fields: Mapping[str, Any], answer: Any) -> bool:
    return type(answer) is dict and answer.keys() == fields.keys()


def mark_returns(definition: ast.FunctionDef) -> None:
    """Make an oracle's function note each `return`, and refuse to end without one."""
    nested = nodes_in(nodes_in(definition.body, ast.FunctionDef), ast.Return)
    for node in {*nodes_in(definition, ast.Return)}.difference(nested):
        node.value = hook_call(node, "returning", node.lineno, node.value)
    definition.body.append(hook_step(definition.body[-1], "fell_through"))
