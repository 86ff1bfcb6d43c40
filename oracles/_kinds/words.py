"""Kinds for a choice among given values, and for text that must have some form."""

import random
import re
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from itertools import islice
from operator import or_
from typing import Annotated, Any, Literal, Self

from msgspec import Meta
from rstr.xeger import Xeger

from .._oracle import InvalidInput
from .base import Kind, Knob, Limit, Path, SomeOf
from .draw import Draw, DrawContext, SeededDraw

Pick = Callable[[int, int], int]
"""Gives a number between two bounds, for each choice that spells a text."""

_CHOSEN = (str, int, bool, type(None))
_LONGEST, _MOST_TINY, _OVERLAY_TRIES = 10_000, 4, 12
_OPEN_REPEATS = 40
"""The most that `*` and `+` repeat."""
_FIRST_TRIES, _TRIES = 1000, 20
_has_surrogate = re.compile("[\ud800-\udfff]").search


class Choice(Kind):
    """One of the given values: text, whole numbers, true, false or null."""

    most = "its choices"

    def __init__(self, *values: Any) -> None:
        if not values or any(type(value) not in _CHOSEN for value in values):
            raise ValueError(
                "write Choice('a', 'b'): one or more texts, integers, booleans or None"
            )
        self.values = values

    def wire_type(self) -> Any:
        types = [member for member in _CHOSEN if member in map(type, self.values)]
        return Literal[self.values] if types == [str] else reduce(or_, types)

    def breach(self, column: Sequence[Any]) -> str | None:
        return None if set(column).issubset(self.values) else self.most

    def breach_by(self, value: Any) -> str | None:
        return None if value in self.values else self.most

    def limits(self, stem: str) -> Iterator[Limit]:
        if len(set(map(type, self.values))) == 1:
            some: Any = SomeOf
            yield Limit(stem, some[self.wire_type()], self.values, f"the values of {stem} tried")

    def narrowed(self, stem: str, limits: Any) -> Self:
        values = tuple(getattr(limits, stem, self.values))
        if self.breach(values):
            raise InvalidInput(f"{stem} can only be narrowed, to some of {self.values}")
        return self.replace(most=stem, values=values)

    def one(self, context: DrawContext) -> Any:
        return context.draw.choice(self.values)

    def many(self, context: DrawContext, count: int) -> list[Any]:
        """Draw from a few of the values at a time, so that rare ones meet."""
        draw, way = context.draw, context.draw.integer(0, 9)
        if way < 3 or (count > 12 and way < 5):
            values = [self.values[0] if way in (1, 2) else draw.choice(self.values)] * count
        else:
            # The first value is as a rule the ordinary one.
            some = [value for value in self.values if draw.chance(35) or way == 9]
            some += self.values[:1] if not some or draw.chance(60) else []
            values = [draw.choice(some) for _ in range(count)]
        if values and draw.chance(30):
            values[draw.choice((-1, 0, count // 2))] = draw.choice(self.values)
        return values

    def tiny(self, most: int) -> list[Any]:
        return list(self.values[:most])

    def simpler(self, value: Any) -> Iterable[Any]:
        return self.values[: self.values.index(value)]

    def knobs(self, draw: Draw, value: Any, path: Path) -> Iterator[Knob]:
        if last := len(self.values) - 1:
            index = self.values.index(value)
            yield Knob(path, "choice", self.fresh, index, 0, last, self.values.__getitem__)


class Spelt(Kind):
    """Text of some form, into which the literals of the oracle and the target are written."""

    @abstractmethod
    def draw(self, draw: Draw, earlier: Sequence[str]) -> str:
        """Return a hard value. `earlier` holds what kinds of this class have drawn for the case."""

    @abstractmethod
    def simplest(self) -> str: ...

    def takes(self, text: str) -> bool:
        """Return whether a text that was changed letter by letter may be sent."""
        return not self.breach_by(text)

    def one(self, context: DrawContext) -> Any:
        draw, earlier = context.draw, context.drawn.setdefault(type(self), [])
        value = self.draw(draw, earlier)
        if context.hinted and draw.chance(context.hinted):
            value = self._with_a_literal(draw, value)
        earlier.append(value)
        return value

    def _with_a_literal(self, draw: Draw, value: str) -> str:
        """Return the value with a literal written into it, if the kind then still takes it."""
        tries = (self._overlaid(draw, value) for _ in range(_OVERLAY_TRIES))
        return next(filter(self.takes, tries), value)

    def knobs(self, draw: Draw, value: Any, path: Path) -> Iterable[Knob]:
        def redraw(draw: Draw) -> Any:
            # Writing a literal over the present value lets one text hold two of them.
            return self._with_a_literal(draw, value) if draw.chance(70) else self.fresh(draw)

        return (knob._replace(redraw=redraw) for knob in super().knobs(draw, value, path))

    def _overlaid(self, draw: Draw, value: str) -> str:
        """Return a literal, or the value with a literal at its start, its end or inside it."""
        if draw.hints.texts and (not draw.hints.whole or draw.chance(65)):
            literal = draw.choice(draw.hints.texts)
        else:
            literal = str(draw.hinted(0, 10**20))
        room = max(0, len(value) - len(literal))
        start = draw.choice((0, room, draw.integer(0, room)))
        rest = value[start + len(literal) * draw.chance(75) :]
        return literal if draw.chance(30) else value[:start] + literal + rest

    def tiny(self, most: int) -> list[Any]:
        draw = SeededDraw(0)
        others = {self.draw(draw, ()) for _ in range(2 * _MOST_TINY)}
        values = [self.simplest(), *sorted(others, key=lambda text: (len(text), text))]
        return list(dict.fromkeys(values))[: min(most, _MOST_TINY)]


class Text(Spelt):
    """Text that matches a regular expression from its start to its end."""

    least, most = "its pattern", "its length"
    longest = _LONGEST

    def __init__(self, pattern: str) -> None:
        try:
            self._regex = re.compile(pattern)
            seeds = range(0 if _build(self._regex, min) is None else _FIRST_TRIES)
        except (re.error, TypeError) as error:
            raise ValueError(f"{pattern!r} is not a regular expression: {error}") from None
        found = self._matches(random.Random(seed).randint if seed else min for seed in seeds)
        self._examples = sorted(islice(found, _TRIES), key=lambda text: (len(text), text))
        if not self._examples:
            raise ValueError(
                f"the kit found no text that matches {self._regex.pattern!r}. "
                "Correct the pattern, or write it with no lookaround"
            )

    def _matches(self, picks: Iterable[Pick]) -> Iterator[str]:
        """Yield the text that each way of picking spells, if it matches."""
        built = (_build(self._regex, pick) for pick in picks)
        return (text for text in built if text is not None and not self.breach_by(text))

    def wire_type(self) -> Any:
        schema = {"pattern": f"^(?:{self._regex.pattern})$"}
        return Annotated[str, Meta(extra={"kind": "text"}, extra_json_schema=schema)]

    def breach_by(self, value: Any) -> str | None:
        if len(value) > self.longest:
            return self.most
        # Half of a surrogate pair cannot be sent as UTF-8.
        return None if self._regex.fullmatch(value) and not _has_surrogate(value) else self.least

    def limits(self, stem: str) -> Iterator[Limit]:
        yield Limit(f"max_{stem}", int, self.longest, f"the most characters in {stem}")

    def narrowed(self, stem: str, limits: Any) -> Self:
        most, shortest = f"max_{stem}", len(self.simplest())
        if not shortest <= (longest := getattr(limits, most)) <= self.longest:
            raise InvalidInput(f"{most} must be from {shortest} to {self.longest}")
        examples = [text for text in self._examples if len(text) <= longest]
        return self.replace(most=most, longest=longest, _examples=examples)

    def draw(self, draw: Draw, earlier: Sequence[str]) -> str:
        if earlier and draw.chance(40) and not self.breach_by(text := draw.choice(earlier)):
            return text if draw.chance(70) else self._respelt(draw, text)
        ends = draw.choice((0, 30, 30, 90))

        def pick(low: int, high: int) -> int:
            """Favour the ends of each range: leading zeros, the last letter, the longest run."""
            if draw.chance(ends):
                return draw.choice((low, low, high))
            return draw.integer(low, low + ((high - low) >> draw.choice((0, 0, 0, 2))))

        text = next(self._matches([pick] * _TRIES), draw.choice(self._examples))
        return self._respelt(draw, text) if draw.chance(25) else text

    def _respelt(self, draw: Draw, text: str) -> str:
        """Return the text with a change that careless code overlooks, if it then still matches."""
        at = draw.integer(0, len(text))
        wide = text[:at] + draw.choice("\u20ac\U0001f600") + text[at + 1 :]
        changed = draw.choice((text.swapcase(), f" {text}", f"{text} ", f"0{text}", wide))
        return text if self.breach_by(changed) else changed

    def simplest(self) -> str:
        return self._examples[0]

    def simpler(self, value: str) -> Iterator[str]:
        yield self.simplest()
        for plain in ([""], "a01A5"):
            for at in range(len(value)):
                yield from filter(self.takes, (value[:at] + new + value[at + 1 :] for new in plain))


def _build(regex: re.Pattern[str], pick: Pick) -> str | None:
    """Return the text that these picks spell, which may fail a lookaround, or None."""
    builder = Xeger(_Picks(pick), star_plus_limit=_OPEN_REPEATS)  # type: ignore[arg-type]
    # It would write out a lookahead, which matches no text of its own.
    builder._cases = {**builder._cases, "assert": lambda _: ""}
    try:
        return builder.xeger(regex)
    except (LookupError, OverflowError):
        return None


class _Picks:
    """Stands in for the `Random` of rstr, so that the kit's own source makes each choice."""

    def __init__(self, pick: Pick) -> None:
        self._pick, self._left = pick, 2 * _LONGEST

    def randint(self, low: int, high: int) -> int:
        count = self._pick(low, max(low, high))
        # Repeats within repeats could fill the memory.
        self._left -= count
        if self._left < 0:
            raise OverflowError
        return count

    def choice(self, options: Sequence[Any]) -> Any:
        # Some come from a set, whose order differs between processes.
        ordered = sorted(options) if isinstance(options[0], str) else options
        return ordered[self._pick(0, len(ordered) - 1)]
