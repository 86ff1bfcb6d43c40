"""The base of the built-in contracts' generators."""

from collections.abc import Container, Iterable, Iterator
from typing import Any, ClassVar, get_args

from msgspec.inspect import type_info

from lastcent.oracles._internal import Case, Oracle

from ._derived import Derived
from ._draw import Draw
from ._generator import LimitsT, OracleT, Solved
from ._input_kinds import Bounds, InputKinds

Facts = dict[str, object]
"""Each situation, with a value that is true if the case meets it."""


class BuiltInCases(Derived[OracleT, LimitsT]):
    """A generator whose kinds come from the oracle's input type, and situations from `facts`."""

    oracle_type: ClassVar[type[Oracle[Any]]]

    harder_percent = 100
    """The share of cases that the solver works on. It is lower where a family aims each case."""

    lists_tiny_cases = True
    """False where an input has too many fields for every tiny one to be tried."""

    def __init_subclass__(cls) -> None:
        """Take the types of the oracle and the limits from the brackets after the base class."""
        super().__init_subclass__()
        if bases := vars(cls).get("__orig_bases__"):
            cls.oracle_type, cls.limits_type = get_args(bases[0])

    def bounds(self) -> Bounds:
        """Return the places of the input that the limits do not bound in the usual way."""
        return {}

    def kinds(self) -> Any:
        return InputKinds(self.limits, self.bounds()).at("", type_info(self.oracle.input_type))

    def facts(self, case: Case, working: Any) -> Facts:
        """Test a case for each situation. Every case must give the same situations, in order."""
        return {}

    def sample(self) -> Case:
        """Return any case that the oracle can solve under its rules."""
        return self.oracle.example

    def situations(self) -> list[str]:
        return list(self.facts(self.sample(), self.oracle.solve(self.sample())[1]))

    def met(self, case: Case, working: Any) -> set[str]:
        return {situation for situation, holds in self.facts(case, working).items() if holds}

    def harder(self, draw: Draw, solved: Solved) -> Iterator[Solved]:
        if self.harder_percent == 100 or draw.chance(self.harder_percent):
            return super().harder(draw, solved)
        return iter(())

    def tiny(self) -> Iterable[Case]:
        return super().tiny() if self.lists_tiny_cases else ()


def among(situations: Iterable[str], found: Container[str | None]) -> Facts:
    """Return the facts of these situations, each true if it was found."""
    return {situation: situation in found for situation in situations}
