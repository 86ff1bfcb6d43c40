"""Cases for a vendor's own rule. Its limits and its situations are derived, as its cases are."""

import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial
from typing import Annotated, Any

import msgspec

from lastcent.oracles._internal import (
    Case,
    ExactOracle,
    FunctionOracle,
    Kind,
    Note,
    OracleMistake,
    about,
    kinds,
)

from ._derived import Derived, is_long
from ._draw import Draw, SeededDraw
from ._generator import Family, Limits, Solved
from ._halving import around_an_edge
from ._hints import Hints
from ._neighbours import Rows, lists_in
from ._rounding_cases import at_boundaries
from ._situations import KindSituations, Situations

_is_number = re.compile(r"-?[0-9]+(\.[0-9]+)?").fullmatch
_SURVEYED = 1200
_RARE = _SURVEYED // 12
_HALVING_PERCENT = 25


class FunctionCases(Derived[FunctionOracle, Any]):
    derives_situations = refits = True

    def __init__(self, oracle: FunctionOracle, limits: Any) -> None:
        super().__init__(oracle, limits)
        # The oracle's own literals reach what no trace sees, such as a length or a month.
        self.hints = hints_in(oracle)
        self._narrowed = kinds.narrowed(oracle.kind, limits)
        self._situations = Situations(oracle.sites)
        self._of_kinds = KindSituations(self._narrowed)
        self.edges = self._situations.edges.union(self._of_kinds.names)
        """Situations that a pass needs only if they can occur, and does not name if they cannot."""

    def kinds(self) -> Kind:
        return self._narrowed

    def families(self) -> dict[Family, int]:
        return {**super().families(), self.long: 2, self.crossed: 4}

    def fit(self, draw: Draw, case: Case) -> Solved | None:
        """Admit the case, after laying out any rows that must follow on from each other."""
        laid_out = [rows for rows in self.lists if rows.layouts and rows.are_many(draw, case)]
        if laid_out and (solved := self.admit(case)):
            return solved
        for rows in laid_out:
            case = rows.laid_out(draw.bulk(), case, draw.choice(rows.layouts))
        return super().fit(draw, case)

    def harder(self, draw: Draw, solved: Solved) -> Iterator[Solved]:
        yield from super().harder(draw, solved)
        # Each edge is sought from the last one, and so two edges come together.
        while draw.chance(_HALVING_PERCENT) and solved.working and not is_long(solved.case):
            found = self._halved(draw, solved)
            yield from found
            solved = draw.choice(found[-2:] or [solved])

    def _halved(self, draw: Draw, solved: Solved) -> list[Solved]:
        path, axis = self._variable(draw, solved.case)
        if axis is None:
            return []
        moved = partial(self._moved, solved.case, path, axis)
        return around_an_edge(
            draw, self.oracle.sites, solved, axis, lambda move: self.admit(moved(move))
        )

    @cached_property
    def lists(self) -> list[Rows]:
        draw, found = SeededDraw(0), lists_in(self.kind)
        for rows in found:
            # A mistake on the way is for the check to report.
            with suppress(OracleMistake):
                rows.learn(draw, self)
        return found

    def crossed(self, draw: Draw) -> Case:
        """Return a case from one rare branch with fields from another, so as to take both."""
        if not self._rare:
            return self.drawn(draw)
        first, second = (draw.choice(draw.choice(self._rare)) for _ in range(2))
        other = second if draw.chance(70) else self.drawn(draw)
        return first | {key: other[key] for key in draw.some(list(other))}

    @cached_property
    def survey(self) -> list[tuple[Case, set[str]]]:
        """List cases that the oracle accepts, with their situations. Every job finds the same."""
        draw = SeededDraw(0, self.hints)
        fitted = filter(None, (self.fit(draw, self.drawn(draw)) for _ in range(_SURVEYED)))
        return [(solved.case, self.met(solved.case, solved.working)) for solved in fitted]

    @cached_property
    def _rare(self) -> list[list[Case]]:
        """Return the examples of each situation that few cases meet."""
        examples: dict[str, list[Case]] = {}
        for case, situations in self.survey:
            for situation in sorted(situations):
                examples.setdefault(situation, []).append(case)
        # A rounding would not stay on its boundary when other fields change.
        for name in at_boundaries(site.left for site in self.oracle.sites if site.kind == "round"):
            examples.pop(name, None)
        return [cases for cases in examples.values() if len(cases) <= _RARE]

    def situations(self) -> list[str]:
        return [*self._situations.names(), *self._of_kinds.names]

    def met(self, case: Case, working: list[Note]) -> set[str]:
        return self._situations.met(working) | self._of_kinds.met(case)


def hints_in(oracle: ExactOracle) -> Hints:
    literals = oracle.source.literals
    texts = [literal for literal in literals if isinstance(literal, str)]
    numbers = [literal for literal in literals if not isinstance(literal, str)]
    # The keys of a table that came from JSON are text, even where they stand for numbers.
    numbers += [Fraction(text) for text in texts if _is_number(text)]
    methods = {site.right for site in oracle.sites if site.kind == "respell"}
    spellings = [text.swapcase() for text in texts if methods & {"upper", "lower", "casefold"}]
    if any(method.endswith("strip") for method in methods):
        spellings += [padded for text in texts for padded in (f" {text}", f"{text} ")]
    # A test of a suffix may lack the mark that starts it, as "acme.com" does for "@acme.com".
    spellings += [text[1:] for text in texts if text[2:] and not text[0].isalnum()]
    return Hints(numbers, [*texts, *spellings])


def generator_of(oracle: type[FunctionOracle]) -> type[FunctionCases]:
    """Return the class of an own rule's generator, whose limits follow from the rule's kinds."""
    fields = [
        (limit.name, Annotated[limit.type, about(limit.text)], limit.default)
        for limit in kinds.limits_of(oracle.kind)
    ]
    limits = msgspec.defstruct("OwnLimits", fields, bases=(Limits,), frozen=True)
    return type("OwnCases", (FunctionCases,), {"limits_type": limits})
