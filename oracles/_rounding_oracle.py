"""An oracle that notes each rounding, so that its working and its situations can be derived."""

import json
from abc import abstractmethod
from collections.abc import Iterator
from typing import Annotated, Any, Literal, TypeVar, get_args

from ._oracle import Case, Oracle, Record, Step, about
from ._rounding import MODES, ROUND, Mode, Rounding, mirrored

Negatives = Literal["mirror", "signed"]
Roundings = list[Rounding]


class RoundingRules(Record, frozen=True):
    rounding: Annotated[Mode, about("how figures are rounded")] = "half-up"
    negatives: Annotated[Negatives, about("round the magnitude, or along the number line")] = (
        "mirror"
    )


ROUNDING_ALTERNATIVES = {"rounding": MODES, "negatives": get_args(Negatives)}
RulesT = TypeVar("RulesT", bound=Record)


class RoundingOracle(Oracle[RulesT]):
    def __init__(self, rules: RulesT) -> None:
        super().__init__(rules)
        self.mode: Mode = getattr(rules, "rounding", "half-up")
        self.mirrors = getattr(rules, "negatives", "mirror") == "mirror"

    @abstractmethod
    def work(self, case: Case, roundings: Roundings) -> Any:
        """The answer. Every rounding on the way goes through `round`."""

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
        """Round by the house rules, or on the magnitude by a mode of its own."""
        if mode or self.mirrors:
            result = mirrored(mode or self.mode, numerator, denominator)
        else:
            result = ROUND[self.mode](numerator, denominator)
        roundings.append(Rounding(label, numerator, denominator, mode or self.mode, result))
        return result

    def explain(self, case: Case) -> Iterator[Step]:
        answer, roundings = self.solve(case)
        yield from (Step("", str(rounding)) for rounding in roundings)
        yield from answer_steps(self, answer)


def answer_steps(oracle: Oracle[Any], answer: Any) -> Iterator[Step]:
    is_record = isinstance(answer, dict) and answer.keys() == oracle.fields.keys()
    for name, value in (answer if is_record else dict.fromkeys(oracle.fields, answer)).items():
        yield Step(name, f"{name} is {json.dumps(value, ensure_ascii=False)}")
