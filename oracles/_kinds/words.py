"""Kinds for names, and for a choice among given values."""

from collections.abc import Iterator, Sequence
from copy import copy
from typing import Any, Literal, Self

from .._oracle import InvalidInput
from .base import Kind, Limit, SomeOf

LONGEST_NAME = 40
Alphabet = Literal["unicode", "simple"]

_CHOSEN = (str, int, bool, type(None))


class Name(Kind):
    """Printable text of 1 to 40 characters, such as a customer or a product code."""

    most = "names"
    alphabet: Alphabet = "unicode"

    def within(self, alphabet: Alphabet) -> Self:
        """Return a copy that keeps to this alphabet."""
        narrowed = copy(self)
        narrowed.alphabet = alphabet
        return narrowed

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
        types = {type(value) for value in self.values}
        if types == {str}:
            return Literal[self.values]
        union: Any = next(member for member in _CHOSEN if member in types)
        for member in _CHOSEN:
            union = union | member if member in types else union
        return union

    def breach(self, column: Sequence[Any]) -> str | None:
        return None if set(column).issubset(self.values) else self.most

    def breach_by(self, value: Any) -> str | None:
        return None if value in self.values else self.most

    def limits(self, stem: str) -> Iterator[Limit]:
        if len(set(map(type, self.values))) == 1:
            some: Any = SomeOf
            yield Limit(stem, some[self.wire_type()], self.values, f"the values of {stem} tried")

    def narrowed(self, stem: str, limits: Any) -> Self:
        chosen = self.limited_by(stem)
        chosen.values = tuple(getattr(limits, stem, self.values))
        if self.breach(chosen.values):
            raise InvalidInput(f"{stem} can only be narrowed, to some of {self.values}")
        return chosen
