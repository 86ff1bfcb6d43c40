"""Hypothesis as a driver of the generators."""

from typing import Any

from hypothesis import reject
from hypothesis import strategies as st

from ._draw import Draw
from ._generator import Generator, Solved


class _HypothesisDraw(Draw):
    def __init__(self, draw: st.DrawFn) -> None:
        self._draw = draw

    def integer(self, low: int, high: int) -> int:
        return self._draw(st.integers(low, high))


def solved_cases(generator: Generator[Any, Any]) -> st.SearchStrategy[Solved]:
    turns = [family for family, count in generator.families().items() for _ in range(count)]

    @st.composite
    def cases(draw: st.DrawFn) -> Solved:
        source = _HypothesisDraw(draw)
        return generator.admit(source.choice(turns)(source)) or reject()

    return cases()
