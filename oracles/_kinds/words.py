"""Kinds for names, for a choice among given values, and for text that matches a pattern."""

import random
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from itertools import islice
from operator import or_
from typing import Annotated, Any, Literal, Self

from msgspec import Meta
from rstr.xeger import Xeger

from .._oracle import InvalidInput
from .base import Chance, Kind, Limit, SelfDrawing, SomeOf

LONGEST_NAME, LONGEST_TEXT = 40, 10_000
Alphabet = Literal["unicode", "simple"]
Pick = Callable[[int, int], int]
"""Gives a number between two bounds, for each choice that spells a text."""

_CHOSEN = (str, int, bool, type(None))
_OPEN_REPEATS = 40
"""The most that `*` and `+` repeat."""
_FIRST_TRIES, _TRIES = 1000, 20
_has_surrogate = re.compile("[\ud800-\udfff]").search


class Name(Kind):
    """Printable text of 1 to 40 characters, such as a customer or a product code."""

    most = "names"
    alphabet: Alphabet = "unicode"

    def within(self, alphabet: Alphabet) -> Self:
        """Return a copy that keeps to this alphabet."""
        return self.replace(alphabet=alphabet)

    def wire_type(self) -> Any:
        return str

    def breach(self, column: Sequence[Any]) -> str | None:
        if not column:
            return None
        letters = "".join(column)
        if self.alphabet == "simple":
            allowed = letters.isascii() and letters.isalpha() and letters.islower()
        else:
            allowed = letters.isprintable()
        fits = all(column) and max(map(len, column)) <= LONGEST_NAME
        return None if allowed and fits else self.most

    def limits(self, stem: str) -> Iterator[Limit]:
        yield Limit(f"{stem}_names", Alphabet, "unicode", "any printable text, or a to z")

    def narrowed(self, stem: str, limits: Any) -> Self:
        return self.within(getattr(limits, f"{stem}_names")).limited_by(f"{stem}_names")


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


class Text(SelfDrawing):
    """Text that matches a regular expression from its start to its end."""

    least, most = "its pattern", "its length"
    longest = LONGEST_TEXT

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

    def draw(self, chance: Chance, earlier: Sequence[str]) -> str:
        if earlier and chance.chance(40) and not self.breach_by(text := chance.choice(earlier)):
            return text if chance.chance(70) else self._respelt(chance, text)
        ends = chance.choice((0, 30, 30, 90))

        def pick(low: int, high: int) -> int:
            """Favour the ends of each range: leading zeros, the last letter, the longest run."""
            if chance.chance(ends):
                return chance.choice((low, low, high))
            return chance.integer(low, low + ((high - low) >> chance.choice((0, 0, 0, 2))))

        text = next(self._matches([pick] * _TRIES), chance.choice(self._examples))
        return self._respelt(chance, text) if chance.chance(25) else text

    def _respelt(self, chance: Chance, text: str) -> str:
        """Return the text with a change that careless code overlooks, if it then still matches."""
        at = chance.integer(0, len(text))
        wide = text[:at] + chance.choice("\u20ac\U0001f600") + text[at + 1 :]
        changed = chance.choice((text.swapcase(), f" {text}", f"{text} ", f"0{text}", wide))
        return text if self.breach_by(changed) else changed

    def simplest(self) -> str:
        return self._examples[0]

    def simpler(self, value: str) -> Iterator[str]:
        for at in range(len(value)):
            yield value[:at] + value[at + 1 :]
        for at in range(len(value)):
            yield from (value[:at] + plain + value[at + 1 :] for plain in "a01A5")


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
        self._pick, self._left = pick, 2 * LONGEST_TEXT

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
