"""Makes answers that show which columns an own rule needs, beyond those of its oracle."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import cycle, islice, product
from typing import Any

from lastcent.oracles import Oracle
from lastcent.oracles._internal import Case

_A_FRACTION = Decimal("0.5")
_MOST_SHAPES = 64


def other_answers(oracle: Oracle[Any], case: Case) -> list[Any]:
    """Return an answer with the last option of each `either`, and a fraction for each `within`."""

    def taken(pattern: Any) -> Any:
        if isinstance(pattern, dict):
            return {key: taken(item) for key, item in pattern.items()}
        if isinstance(pattern, list):
            return [taken(item) for item in pattern]
        if hasattr(pattern, "options"):
            return taken(pattern.options[-1])
        return _A_FRACTION if hasattr(pattern, "margin") else pattern

    if oracle.basis != "oracle" or not hasattr(oracle, "pattern"):
        return []
    return [taken(oracle.pattern(case))]


def lawful_shapes(oracle: Oracle[Any], cases: list[Case], keys: Sequence[str]) -> list[Any]:
    """Return an answer to each case in the shape on which the laws can be worked out.

    The answer, or each of its keys, is either one value or a list beside the input's first list.
    """

    def answer(case: Case, lists: Sequence[bool], value: Any) -> dict[str, Any]:
        length = next((len(field) for field in case.values() if type(field) is list), 1)
        parts = [[value] * length if is_list else value for is_list in lists]
        return {"answer": dict(zip(keys, parts, strict=True)) if keys else parts[0]}

    def errors(lists: Sequence[bool]) -> int:
        laws = (law for case in cases[:20] for law in oracle.laws(case, answer(case, lists, 1)))
        return sum(law.figures.startswith("it cannot be worked out") for law in laws)

    best = min(islice(product([False, True], repeat=len(keys) or 1), _MOST_SHAPES), key=errors)
    values = cycle([_A_FRACTION, "word", True])
    return [answer(case, best, next(values)) for case in cases]
