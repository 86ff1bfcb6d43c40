"""The bases of the built-in oracles, and the types of fields that several of them have."""

import json
import sys
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from typing import Annotated, Any, Generic, Literal, TypeVar, get_args, get_origin, get_type_hints

from msgspec import Meta

from .._oracle import DAY, MONEY, Case, InvalidInput, Oracle, Record, RulesT, Step, about, convert
from .._rounding import ROUND, Mode, Rounding
from .._spelling import matching

InputT = TypeVar("InputT")
AnswerT = TypeVar("AnswerT")
Negatives = Literal["mirror", "signed"]

DayNumber = Annotated[int, Meta(ge=0), DAY]
NaturalCents = Annotated[int, Meta(ge=0), MONEY]
PositiveCents = Annotated[int, Meta(ge=1), MONEY]
UnsignedText = Annotated[str, matching(r"^[0-9]{1,50}(\.[0-9]{1,50})?(?![\s\S])", "19.5")]
Percent = Annotated[UnsignedText, Meta(extra={"kind": "percent"})]


class RoundingRules(Record, frozen=True):
    rounding: Annotated[Mode, about("how figures are rounded")] = "half-up"
    negatives: Annotated[Negatives, about("round by size, or along the number line")] = "mirror"


class BuiltIn(Oracle[RulesT], Generic[InputT, AnswerT, RulesT]):
    """An oracle that is named after its module, whose docstring reads "name: purpose".

    Diagnosis tries every word of each rule that is a choice of words, and then `alternatives`.
    """

    mirrors = False
    """Whether a negative figure is rounded by its size, or else along the number line."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "statement" not in vars(cls) or "__orig_bases__" not in vars(cls):
            return
        cls.name = cls.__module__.rpartition(".")[2].replace("_", "-")
        cls.purpose = (sys.modules[cls.__module__].__doc__ or "").partition(": ")[2].rstrip(".")
        cls.input_type, cls.answer_type, cls.rules_type = get_args(vars(cls)["__orig_bases__"][0])
        words = {
            rule: get_args(hint)
            for rule, hint in get_type_hints(cls.rules_type).items()
            # Another price format would change how the input is written.
            if get_origin(hint) is Literal and rule not in ("price_format", *cls.alternatives)
        }
        cls.alternatives = {**words, **cls.alternatives}

    def __init__(self, rules: RulesT) -> None:
        super().__init__(rules)
        self.mode: Mode = getattr(rules, "rounding", "half-up")

    def problems(self, case: Case) -> Iterable[str]:
        """List what makes a case of the right type meaningless. Only the first is asked for."""
        return ()

    def validate(self, case: Case) -> None:
        convert(case, self.input_type)
        for problem in self.problems(case):
            raise InvalidInput(problem)

    def rounded(self, numerator: int, denominator: int, mode: Mode | None = None) -> int:
        """Round by the house rules or, if a mode is given, round the magnitude by that mode."""
        if (mode or self.mirrors) and numerator < 0:
            return -ROUND[mode or self.mode](-numerator, denominator)
        return ROUND[mode or self.mode](numerator, denominator)


class RoundingOracle(BuiltIn[InputT, AnswerT, RulesT]):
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

    def explain(self, case: Case) -> Iterator[Step]:
        answer, roundings = self.solve(case)
        yield from (Step("", rounding.in_words()) for rounding in roundings)
        by_field = answer if isinstance(answer, dict) else dict.fromkeys(self.fields, answer)
        for name, value in by_field.items():
            yield Step(name, f"{name} is {json.dumps(value, ensure_ascii=False)}")
