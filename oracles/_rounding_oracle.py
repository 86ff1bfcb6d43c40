"""The bases of oracles that round exact ratios by a house rule."""

import json
from abc import abstractmethod
from collections.abc import Iterator
from typing import Annotated, Any, Literal, TypeVar

from ._oracle import Case, Oracle, Record, Step, about
from ._rounding import ROUND, Mode, Rounding

Negatives = Literal["mirror", "signed"]
Roundings = list[Rounding]


class RoundingRules(Record, frozen=True):
    rounding: Annotated[Mode, about("how figures are rounded")] = "half-up"
    negatives: Annotated[Negatives, about("round the magnitude, or along the number line")] = (
        "mirror"
    )


RulesT = TypeVar("RulesT", bound=Record)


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

    @abstractmethod
    def work(self, case: Case, roundings: Roundings) -> Any:
        """Return the answer. Every rounding on the way goes through `round`."""

    def solve(self, case: Case) -> tuple[Any, Roundings]:
        roundings: Roundings = []
        return self.work(case, roundings), roundings

    def round(
        self,
        roundings: Roundings,
        label: str,
        numerator: int,
        denominator: int,
        mode: Mode | None = None,
    ) -> int:
        """Round a figure, and add a note of that to `roundings`."""
        result = self.rounded(numerator, denominator, mode)
        roundings.append(Rounding(label, numerator, denominator, mode or self.mode, result))
        return result

    def rounded(self, numerator: int, denominator: int, mode: Mode | None = None) -> int:
        """Round by the house rules or, if a mode is given, round the magnitude by that mode."""
        if (mode or self.mirrors) and numerator < 0:
            return -ROUND[mode or self.mode](-numerator, denominator)
        return ROUND[mode or self.mode](numerator, denominator)

    def explain(self, case: Case) -> Iterator[Step]:
        answer, roundings = self.solve(case)
        yield from (Step("", str(rounding)) for rounding in roundings)
        yield from answer_steps(self, answer)


def answer_steps(oracle: Oracle[Any], answer: Any) -> Iterator[Step]:
    """Yield one line of working for each field of the answer."""
    is_record = isinstance(answer, dict) and answer.keys() == oracle.fields.keys()
    for name, value in (answer if is_record else dict.fromkeys(oracle.fields, answer)).items():
        yield Step(name, f"{name} is {json.dumps(value, ensure_ascii=False)}")
