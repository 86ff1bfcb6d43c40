"""Cases for a vendor's own rule. Its limits and its situations are derived, as its cases are."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import filterfalse
from typing import Any

from lastcent.oracles._internal import Case, Draw, ExactOracle, FunctionOracle, OracleMistake, kinds

from ._built_in_cases import at_boundaries
from ._derived import Derived, is_long
from ._formulas import trace_a_formula
from ._generator import Solved
from ._neighbours import lists_in
from ._situations import Situations, of_kinds
from ._solver import around_an_edge
from ._survey import Survey, changed, switched_off
from ._work import Budget, Working

_is_number = re.compile(r"-?[0-9]+(\.[0-9]+)?").fullmatch
_quoted = re.compile(r"(?<!\w)'([^']*)'").findall
_PROBES = 100


class FunctionCases(Derived[FunctionOracle, Any]):
    derives_situations = refits = True
    traced_steps = 400

    def __init__(self, oracle: FunctionOracle, limits: Any) -> None:
        super().__init__(oracle, limits)
        # Ties matter where an oracle ranks the rows.
        long = {"long_and_tied": 1} if oracle.basis == "oracle" else {"long": 2}
        self.turns = {**self.turns, **long, "crossed": 4}
        # The oracle's own literals reach what no trace sees, such as a length or a month.
        self.hints = hints_in(oracle)
        self._situations = Situations(oracle.sites, oracle.source.home * (oracle.basis == "oracle"))
        self._of_kinds = [name for name, _ in of_kinds(self.kind, [])]
        self.edges = self._situations.edges.union(self._of_kinds)
        """Situations that a pass needs only if they can occur, and does not name if they cannot."""

    def kinds(self) -> Any:
        return kinds.narrowed(self.oracle.kind, self.limits)

    def long_and_tied(self, draw: Draw) -> Case:
        """Return long lists of tiny numbers, which tie or nearly tie far down the list."""
        context = kinds.DrawContext(draw, long=150 // (self.kind.lists or 1))
        context.size = kinds.TINY if self.kind.lists else context.size
        return self.repair(self.kind.one(context))

    @cached_property
    def budget(self) -> Budget:
        """The budget of work. What it takes to mend a case is learnt first, while there is none."""
        draw, self._lists = kinds.SeededDraw(0), lists_in(self.kind)
        for rows in self._lists:
            # A mistake on the way is for the check to report.
            with suppress(OracleMistake):
                rows.learn(draw, self)
        draw = kinds.SeededDraw(0, self.hints)
        tries = (Derived.fit(self, draw, self.drawn(draw)) for _ in range(400))
        if (budget := Budget(filter(None, tries))).is_cheap and not self.kind.lists:
            self.conditioned = self._conditioned(draw)
        return budget

    def _conditioned(self, draw: Draw) -> set[tuple[Any, ...]]:
        """Return the paths of the numbers that the conditions compare, if most cases fail one."""
        refused = list(filterfalse(self.admit, (self.drawn(draw) for _ in range(_PROBES))))
        picked = refused * 3 if 2 * len(refused) > _PROBES else ()
        axes = filter(None, (self.kind.variable(draw, case) for case in picked))
        return {axis.path for axis in axes if self.trace(draw, axis).comparisons}

    def solved(self, case: Case) -> Solved:
        answer, notes = self.oracle.solve(case)
        return Solved(case, answer, Working(notes, self.oracle.rounds))

    def fit(self, draw: Draw, case: Case) -> Solved | None:
        if not self.budget.is_rationed:
            return super().fit(draw, case)
        with self.budget.rationing(draw, self.oracle):
            solved = super().fit(draw, case)
        return solved and self.budget.charged(draw, solved)

    def mended(self, draw: Draw, case: Case) -> Solved | None:
        """Lay out any rows that must follow on from each other, and then solve for the rest."""
        if self.oracle.rounds > self.oracle.allowance:
            return None
        laid_out = [rows for rows in self._lists if rows.layouts and rows.are_many(draw, case)]
        for rows in laid_out:
            case = rows.laid_out(draw.bulk(), case, draw.choice(rows.layouts))
        return (self.admit(case) if laid_out else None) or super().mended(draw, case)

    def is_worth_mutants(self, solved: Solved) -> bool:
        return type(solved.working) is not Working or self.budget.allows_mutants(solved.working)

    def traced_working(self, draw: Draw, case: Case) -> Any:
        working = self.oracle.solve(case)[1]
        if self.oracle.basis != "oracle":
            trace_a_formula(draw, self.kind.read(case))
        return working

    def hardest(self, draw: Draw, solved: Solved) -> Solved:
        is_allowed = self.budget.allows_solving(draw, solved)
        return super().hardest(draw, solved) if is_allowed else solved

    def harder(self, draw: Draw, solved: Solved) -> Iterator[Solved]:
        if self.budget.is_cheap:
            yield from self._harder(draw, solved)
        elif self.budget.allows_solving(draw, solved):
            with self.budget.rationing(draw, self.oracle, solved.working.work):
                made = list(self._harder(draw, solved))
            yield from (self.budget.charged(draw, harder) for harder in made)

    def _harder(self, draw: Draw, solved: Solved) -> Iterator[Solved]:
        # A made-up formula is seldom the target's own, so more of them are tried.
        for _ in range(1 if self.oracle.basis == "oracle" else 4):
            yield from super().harder(draw, solved)
        # Each edge is sought from the last one, and so two edges come together.
        while draw.chance(25) and solved.working and not is_long(solved.case):
            axis = self.budget.allows_solving(draw) and self.kind.variable(draw, solved.case)
            found = around_an_edge(draw, self, solved, axis) if axis else []
            yield from found
            solved = draw.choice(found[-2:] or [solved])

    def crossed(self, draw: Draw) -> Case:
        """Return a case from one rare branch with fields from another, or with a small change."""
        if not self._examples:
            return self.drawn(draw)
        first, second = (draw.choice(draw.choice(self._examples)) for _ in range(2))
        if self.kind.lists and draw.chance(25):
            return changed(draw, self, first)
        other = second if draw.chance(70) else self.drawn(draw)
        return first | {key: other[key] for key in draw.some(list(other))}

    def rare(self) -> list[Case]:
        rare = self._survey.rare()
        return [rare[name][0] for name in self._situations.branches if name in rare]

    @cached_property
    def _examples(self) -> list[list[Case]]:
        """List the examples of each situation that few cases meet."""
        # A rounding would not stay on its boundary when other fields change.
        roundings = {*at_boundaries(s.left for s in self.oracle.sites if s.kind == "round")}
        return [cases for name, cases in self._survey.rare().items() if name not in roundings]

    @cached_property
    def _survey(self) -> Survey:
        return Survey(self).run(self._situations.branches.keys())

    def never_run(self, unmet: Iterable[str]) -> dict[str, Any]:
        """Return the site of each branch among these that no house rule or limit switches off."""
        branches = self._situations.branches
        unmet = [name for name in unmet if name in branches]
        unseen = {name for name in unmet if name not in self._survey.examples}
        excused = switched_off(unseen, self, Survey)
        return {name: branches[name] for name in unmet if name not in excused}

    def situations(self) -> list[str]:
        return [*self._situations.names, *self._of_kinds]

    def met(self, case: Case, working: Any) -> set[str]:
        found = self._situations.met(working)
        if self._of_kinds:
            found.update(name for name, is_met in of_kinds(self.kind, [case]) if is_met)
        return found


def hints_in(oracle: ExactOracle) -> kinds.Hints:
    """Return the literals of an oracle, and other spellings of the texts that it may respell."""
    texts = [literal for literal in oracle.source.literals if isinstance(literal, str)]
    # A long text is a hint only where it is compared or looked up.
    for site in oracle.sites:
        quoted = _quoted(f"{site.left} {site.right}") if site.kind != "round" else []
        texts += [text for text in (*quoted, *site.keys) if type(text) is str]
    numbers = [literal for literal in oracle.source.literals if not isinstance(literal, str)]
    # The keys of a table that came from JSON are text, even where they stand for numbers.
    numbers += [Fraction(text) for text in texts if _is_number(text)]
    methods = {site.right for site in oracle.sites if site.kind == "respell"}
    spellings = [text.swapcase() for text in texts if methods & {"upper", "lower", "casefold"}]
    if any(method.endswith("strip") for method in methods):
        spellings += [padded for text in texts for padded in (f" {text}", f"{text} ")]
    # A test of a suffix may lack the mark that starts it, as "acme.com" does for "@acme.com".
    spellings += [text[1:] for text in texts if text[2:] and not text[0].isalnum()]
    return kinds.Hints(numbers, [*texts, *spellings])


def generator_of(oracle: type[FunctionOracle]) -> type[FunctionCases]:
    """Return the class of an own rule's generator, whose limits follow from the rule's kinds."""
    return FunctionCases.with_limits(kinds.limits_of(oracle.kind))
