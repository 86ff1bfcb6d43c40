"""A kind for text that matches a regular expression."""

import random
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Annotated, Any, Self

from msgspec import Meta
from rstr.xeger import Xeger

from .._oracle import InvalidInput
from .base import Chance, Limit, SelfDrawing

LONGEST_TEXT = 10_000
_OPEN_REPEATS = 40
"""The most that `*` and `+` repeat."""
_FIRST_TRIES = 1000
_TRIES = 20


class Text(SelfDrawing):
    """Text that matches a regular expression from its start to its end."""

    least, most = "its pattern", "its length"
    longest = LONGEST_TEXT

    def __init__(self, pattern: str) -> None:
        try:
            self._regex = re.compile(pattern)
            self._examples = self._first_matches()
        except (re.error, TypeError) as error:
            raise ValueError(f"{pattern!r} is not a regular expression: {error}") from None
        if not self._examples:
            raise ValueError(
                f"the kit found no text that matches {self._regex.pattern!r}. "
                "Correct the pattern, or write it with no lookaround"
            )

    def _first_matches(self) -> list[str]:
        """Return a few texts that match, shortest first."""
        if _build(self._regex, min) is None:
            return []
        picks = (random.Random(seed).randint if seed else min for seed in range(_FIRST_TRIES))
        found = islice((text for text in map(self._built, picks) if text is not None), _TRIES)
        return sorted(found, key=lambda text: (len(text), text))

    def _built(self, pick: Any) -> str | None:
        """Return the text that these picks spell, or None if it does not match."""
        text = _build(self._regex, pick)
        return None if text is None or self.breach_by(text) else text

    def wire_type(self) -> Any:
        schema = {"pattern": f"^(?:{self._regex.pattern})$"}
        return Annotated[str, Meta(extra={"kind": "text"}, extra_json_schema=schema)]

    def breach(self, column: Sequence[Any]) -> str | None:
        if any(len(text) > self.longest for text in column):
            return self.most
        # Half of a surrogate pair cannot be sent as UTF-8.
        fits = all(map(self._regex.fullmatch, column)) and not _has_surrogate("".join(column))
        return None if fits else self.least

    def limits(self, stem: str) -> Iterator[Limit]:
        yield Limit(f"max_{stem}", int, self.longest, f"the most characters in {stem}")

    def narrowed(self, stem: str, limits: Any) -> Self:
        narrow = self.limited_by(f"max_{stem}", self.least)
        narrow.longest = getattr(limits, narrow.most)
        narrow._examples = [text for text in self._examples if not narrow.breach_by(text)]
        if narrow.longest > self.longest or not narrow._examples:
            raise InvalidInput(
                f"{narrow.most} must be from {len(self.simplest())} to {self.longest}"
            )
        return narrow

    def draw(self, chance: Chance, earlier: Sequence[str]) -> str:
        if earlier and chance.chance(40) and not self.breach_by(text := chance.choice(earlier)):
            return text if chance.chance(70) else self._respelt(chance, text)
        ends = chance.choice((0, 30, 30, 90))

        def pick(low: int, high: int) -> int:
            """Favour the ends of each range: leading zeros, the last letter, the longest run."""
            if chance.chance(ends):
                return chance.choice((low, low, high))
            return chance.integer(low, low + ((high - low) >> chance.choice((0, 0, 0, 2))))

        built = (self._built(pick) for _ in range(_TRIES))
        text = next((text for text in built if text is not None), chance.choice(self._examples))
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


_has_surrogate = re.compile("[\ud800-\udfff]").search


def _build(regex: re.Pattern[str], pick: Any) -> str | None:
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

    def __init__(self, pick: Any) -> None:
        self._pick, self._left = pick, 2 * LONGEST_TEXT

    def randint(self, low: int, high: int) -> int:
        count: int = self._pick(low, max(low, high))
        # Repeats within repeats could fill the memory.
        self._left -= count
        if self._left < 0:
            raise OverflowError
        return count

    def choice(self, options: Sequence[Any]) -> Any:
        # Some come from a set, whose order differs between processes.
        ordered = sorted(options) if isinstance(options[0], str) else options
        return ordered[self._pick(0, len(ordered) - 1)]
