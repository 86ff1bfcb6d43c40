"""The cases of a generator, as a Hypothesis strategy."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import msgspec
from hypothesis import reject
from hypothesis import strategies as st

from lastcent.oracles._internal import Draw, SeededDraw, kinds

from ._derived import Derived
from ._generator import AnyGenerator, Solved
from ._sweep import Sweep

# Hypothesis holds about 8 KB of choices for one example, and a case has at most two for a byte.
_MOST_BYTES = 2500
# A choice costs as much as a whole case of the sweep.
_FEW_BYTES = 90
_CODES, _TRIES = 0x110000, 50
FREE: Any = object()
"""Stands for a value that Hypothesis is to choose."""


class HypothesisDraw(Draw):
    def __init__(self, draw: st.DrawFn) -> None:
        self._draw = draw

    def integer(self, low: int, high: int) -> int:
        return self._draw(st.integers(int(low), int(high)))

    def together(self, build: Callable[["HypothesisDraw"], bool]) -> bool:
        """Make choices that shrinking may move or drop as one."""
        return self._draw(_together(build))

    def value(self, kind: Any, known: Any) -> Any:
        """Draw a value of a kind, from choices of which lower ones give simpler values.

        A known value is drawn too, each choice from a range of one, so that it can shrink.
        """

        def choose(low: int, high: int, choice_for: Callable[[Any], int]) -> int:
            return self.integer(*((low, high) if known is FREE else [choice_for(known)] * 2))

        def pick(options: Any, option_for: Callable[[Any], Any]) -> Any:
            listed = list(options)
            return listed[choose(0, len(listed) - 1, lambda given: listed.index(option_for(given)))]

        match kind := kind.kind or kind:
            case kinds.Number():
                spellings = kind.spellings(choose(kind.low, kind.high, kind.units))
                last = len(spellings) - 1
                return spellings[last and choose(0, last, kind.spelling_of)]
            case kinds.Choice():
                return pick(kind.values, lambda given: given)
            case kinds.OneOf():
                return self.value(kind.options[pick(kind.options, kind.label_of)], known)
            case kinds.Fields():
                given = dict.fromkeys(kind.kinds, FREE) if known is FREE else known
                record = {key: self.value(field, given[key]) for key, field in kind.kinds.items()}
                return list(record.values()) if kind.is_list else record
            case kinds.ListOf():
                return self._rows(kind.item, kind.low, kind.high, known)
            case kinds.MapOf():
                pairs = known if known is FREE else list(known.items())
                return dict(self.value(kind.pairs, pairs))
        return self._text(kind, known)

    def _text(self, kind: kinds.Kind, known: Any) -> Any:
        """Draw text letter by letter. If the kind refuses it, return the kind's simplest value."""
        first = ord("a" if isinstance(kind, kinds.Name) else "0")
        codes = known if known is FREE else [(ord(letter) - first) % _CODES for letter in known]
        drawn = self._rows(kinds.Number(0, _CODES - 1), 0, _MOST_BYTES, codes)
        text = "".join(chr((code + first) % _CODES) for code in drawn)
        with suppress(ValueError, ArithmeticError, LookupError):
            if not kind.breach_by(text):
                return text
        return kind.tiny(1)[0]

    def _rows(self, kind: kinds.Kind, fewest: int, most: int, known: Any) -> list[Any]:
        rows: list[Any] = []
        low, high = (fewest, most) if known is FREE else [len(known)] * 2

        def grows(draw: HypothesisDraw) -> bool:
            if is_wanted := draw.integer(len(rows) < low, len(rows) < high):
                rows.append(draw.value(kind, known if known is FREE else known[len(rows)]))
            return bool(is_wanted)

        while self.together(grows):
            pass
        return rows


@st.composite
def _together(draw: st.DrawFn, build: Callable[[HypothesisDraw], bool]) -> bool:
    return build(HypothesisDraw(draw))


@st.composite
def solved_cases(draw: st.DrawFn, generator: AnyGenerator, reduced: bool = False) -> Solved:
    """Draw a case. With `reduced`, the kit's reducer follows, so only short ones can shrink."""
    pen = HypothesisDraw(draw)
    if isinstance(generator, Derived):
        return _from_kinds(pen, generator, reduced) or reject()
    turns = [family for family, count in generator.families().items() for _ in range(count)]
    return generator.admit(pen.choice(turns)(pen)) or reject()


def _from_kinds(pen: HypothesisDraw, generator: Derived[Any, Any], reduced: bool) -> Solved | None:
    """Draw a seed, and then a case: the solver's, or with a seed of 0 Hypothesis's own.

    When shrinking sets the seed to 0, the same choices give the same case, free to shrink.
    """
    seed = pen.integer(0, 2**24 - 1)
    if not seed:
        case = pen.value(generator.kind, FREE)
        return generator.admit(case) or generator.admit_changed(case)
    draw, turns = SeededDraw(seed, generator.hints), Sweep(generator, seed).turns
    tries = (generator.fit(draw, draw.choice(turns)(draw)) for _ in range(_TRIES))
    for solved in (generator.hardest(draw, fitted) for fitted in tries if fitted):
        size = len(msgspec.json.encode(solved.case))
        if reduced and size > _FEW_BYTES:
            return solved
        if size <= _MOST_BYTES:
            pen.value(generator.kind, solved.case)
            return solved
    return None
