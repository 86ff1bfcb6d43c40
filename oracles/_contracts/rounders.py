"""The bases of oracles that round exact ratios by a house rule."""

import json
from abc import abstractmethod
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from .._oracle import Case, Oracle, Record, RulesT, Step, about
from .._rounding import ROUND, Mode, Rounding

Negatives = Literal["mirror", "signed"]


class RoundingRules(Record, frozen=True):
    rounding: Annotated[Mode, about("how figures are rounded")] = "half-up"
    negatives: Annotated[Negatives, about("round by size, or along the number line")] = "mirror"


class Rounder(Oracle[RulesT]):
    """An oracle whose roundings all go through one step, which generic faults can override."""

    def __init__(self, rules: RulesT) -> None:
        super().__init__(rules)
        self.mode: Mode = getattr(rules, "rounding", "half-up")

    def rounded(self, numerator: int, denominator: int, mode: Mode | None = None) -> int:
        return ROUND[mode or self.mode](numerator, denominator)


class RoundingOracle(Rounder[RulesT]):
    """An oracle that notes each rounding, so that its working and its situations can be derived."""

    def __init__(self, rules: RulesT) -> None:
        super().__init__(rules)
        self.mirrors = getattr(rules, "negatives", "mirror") == "mirror"
        self._roundings: list[Rounding] = []

    @abstractmethod
    def work(self, case: Case) -> Any:
        """Return the answer. Every rounding on the way goes through `round`."""

    def solve(self, case: Case) -> tuple[Any, list[Rounding]]:
        self._roundings = []
        answer = self.work(case)
        # A step that is called later, by itself, must not add to this case's working.
        roundings, self._roundings = self._roundings, []
        return answer, roundings

    def round(self, label: str, numerator: int, denominator: int, mode: Mode | None = None) -> int:
        """Round a figure, and note that in the working."""
        result = self.rounded(numerator, denominator, mode)
        self._roundings.append(Rounding(label, numerator, denominator, mode or self.mode, result))
        return result

    def rounded(self, numerator: int, denominator: int, mode: Mode | None = None) -> int:
        """Round by the house rules or, if a mode is given, round the magnitude by that mode."""
        if (mode or self.mirrors) and numerator < 0:
            return -ROUND[mode or self.mode](-numerator, denominator)
        return ROUND[mode or self.mode](numerator, denominator)

    def explain(self, case: Case) -> Iterator[Step]:
        answer, roundings = self.solve(case)
        yield from (Step("", str(rounding)) for rounding in roundings)
        by_field = answer if isinstance(answer, dict) else dict.fromkeys(self.fields, answer)
        for name, value in by_field.items():
            yield Step(name, f"{name} is {json.dumps(value, ensure_ascii=False)}")
