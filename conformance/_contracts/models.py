"""From a `@model` class to a contract. It serves a user's models and the built-in ones alike."""

from typing import Any

from lastcent.oracles._internal import OracleMistake, model_oracle
from lastcent.strategies._internal import SeededDraw, Solved, model_generator

from .contract import Contract

_EXAMPLES = 8


def model_contract(model: type, mistake: type[OracleMistake] = OracleMistake) -> Contract:
    """Return a model's contract. A mistake in the model raises `mistake`."""
    oracle: Any = type("Model", (model_oracle(model),), {"mistake": mistake})
    generator = model_generator(oracle)
    cases, draw = generator(oracle.under({}), generator.limits_type()), SeededDraw(0)
    examples = filter(None, (cases.admit(cases.ordinary(draw, (2,))) for _ in range(_EXAMPLES)))

    def variety(example: Solved) -> tuple[int, int]:
        accepted = cases.accepted_in(cases.met(example.case, example.working))
        return len(accepted), -len(str(example.case))

    oracle.example = max(examples, key=variety).case
    return Contract(oracle, generator, files=(*oracle.source.files,))
