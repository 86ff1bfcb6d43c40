"""The cases of a generator, as a Hypothesis strategy."""

from collections.abc import Callable
from typing import Any, TypeVar

from hypothesis import reject
from hypothesis import strategies as st

from ._derived import Derived
from ._draw import Draw, SeededDraw
from ._generator import Generator, Solved
from ._sweep import built

T = TypeVar("T")

# Hypothesis holds about 8 KB of choices for one example.
_MOST_CHOICES = 700
# A choice costs as much as a whole case of the sweep.
_FEW_CHOICES = 16


class _HypothesisDraw(Draw):
    def __init__(self, draw: st.DrawFn) -> None:
        self._draw = draw

    def integer(self, low: int, high: int) -> int:
        return self._draw(st.integers(int(low), int(high)))

    def together(self, build: Callable[[Any], T]) -> T:
        return self._draw(_together(build))


@st.composite
def _together(draw: st.DrawFn, build: Callable[[Any], T]) -> T:
    return build(_HypothesisDraw(draw))


@st.composite
def solved_cases(draw: st.DrawFn, generator: Generator[Any, Any], reduced: bool = False) -> Solved:
    """Draw a case. With `reduced`, the kit's reducer follows, so only short ones can shrink."""
    pen = _HypothesisDraw(draw)
    if isinstance(generator, Derived):
        return _from_kinds(pen, generator, reduced) or reject()
    turns = [family for family, count in generator.families().items() for _ in range(count)]
    return generator.admit(pen.choice(turns)(pen)) or reject()


def _from_kinds(pen: _HypothesisDraw, generator: Derived[Any, Any], reduced: bool) -> Solved | None:
    """Draw a seed, and then a case: the solver's, or with a seed of 0 Hypothesis's own.

    That case is then drawn value by value, each from a range of one. So when shrinking sets the
    seed to 0, the same choices give the same case, and every part of it is free to shrink.
    """
    seed = pen.integer(0, 2**24 - 1)
    if not seed:
        case = generator.source.build(pen)
        return generator.admit(case) or generator.admit(generator.repair(case))
    for solved in built(generator, SeededDraw(seed, generator.hints)):
        choices = list(generator.source.choices(solved.case))
        if reduced and len(choices) > _FEW_CHOICES:
            return solved
        if len(choices) <= _MOST_CHOICES:
            for choice in choices:
                pen.integer(choice, choice)
            return solved
    return None
