"""What the kit's other packages may use of this one, beyond its public names."""

# ruff: noqa: F401
# mypy: implicit-reexport

from typing import TYPE_CHECKING, Any

from lastcent.oracles._internal import Knob, Path, SeededDraw, at, numbered

from ._generator import Generator, Met, NothingToGenerate, Solved
from ._models.cases import ModelCases, model_generator
from ._models.survey import ScriptSurvey
from ._own_rules import FunctionCases, generator_of
from ._sweep import BLOCK, Sweep, varied

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy


def solved_cases(generator: Generator[Any, Any], reduced: bool = True) -> "SearchStrategy[Solved]":
    # Hypothesis is slow to import, and most of the kit's processes do without it.
    from . import _hypothesis

    return _hypothesis.solved_cases(generator, reduced)
