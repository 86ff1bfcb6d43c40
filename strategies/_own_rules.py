"""Cases for a vendor's own rule. Its limits and its situations are derived, as its cases are."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from fractions import Fraction
from functools import cached_property, partial
from typing import Annotated, Any, NamedTuple

import msgspec

from lastcent.oracles._internal import (
    Alphabet,
    Case,
    Choice,
    Day,
    Fields,
    FunctionOracle,
    InvalidInput,
    Kind,
    ListOf,
    Money,
    Name,
    Note,
    Number,
    OracleMistake,
    about,
)

from ._derived import Derived, is_long
from ._draw import Draw, SeededDraw
from ._generator import Family, Limits, Solved, SomeOf
from ._halving import around_an_edge
from ._hints import Hints
from ._neighbours import Rows, lists_in
from ._rounding_cases import at_boundaries
from ._situations import Situations

Path = tuple[str, ...]

_is_number = re.compile(r"-?[0-9]+(\.[0-9]+)?").fullmatch
_SURVEYED = 1200
_RARE = _SURVEYED // 12
_HALVING_PERCENT = 25


class FunctionCases(Derived[FunctionOracle, Any]):
    derives_situations = refits = True

    def __init__(self, oracle: FunctionOracle, limits: Any) -> None:
        super().__init__(oracle, limits)
        # The oracle's own literals reach what no trace sees, such as a length or a month.
        self.hints = _hints_in(oracle)
        self._narrowed = _narrowed(oracle.kind, (), _stems(oracle.kind), limits)
        self._situations = Situations(oracle.sites)
        self.edges = self._situations.edges
        """Situations that a pass needs only if they can occur, and does not name if they cannot."""

    def kinds(self) -> Kind:
        return self._narrowed

    def families(self) -> dict[Family, int]:
        return {**super().families(), self.long: 2, self.crossed: 4}

    def fit(self, draw: Draw, case: Case) -> Solved | None:
        """Rows that do not follow on from each other are laid out again, and then solved for."""
        laid_out = [rows for rows in self.lists if rows.layouts and rows.are_many(draw, case)]
        if laid_out and (solved := self.admit(case)):
            return solved
        for rows in laid_out:
            case = rows.laid_out(draw.bulk(), case, draw.choice(rows.layouts))
        return super().fit(draw, case)

    def harder(self, draw: Draw, solved: Solved) -> Iterator[Solved]:
        yield from super().harder(draw, solved)
        # Each edge is sought from the last one, and so two edges come together.
        while draw.chance(_HALVING_PERCENT) and solved.working and not is_long(solved.case):
            found = self._halved(draw, solved)
            yield from found
            solved = draw.choice(found[-2:] or [solved])

    def _halved(self, draw: Draw, solved: Solved) -> list[Solved]:
        path, axis = self._variable(draw, solved.case)
        if axis is None:
            return []
        moved = partial(self._moved, solved.case, path, axis)
        return around_an_edge(
            draw, self.oracle.sites, solved, axis, lambda move: self.admit(moved(move))
        )

    @cached_property
    def lists(self) -> list[Rows]:
        draw, found = SeededDraw(0), lists_in(self.kind)
        for rows in found:
            # A mistake on the way is for the check to report.
            with suppress(OracleMistake):
                rows.learn(draw, self)
        return found

    def crossed(self, draw: Draw) -> Case:
        """A case from one rare branch, with fields of a case from another, so as to take both."""
        if not self._rare:
            return self.drawn(draw)
        first, second = (draw.choice(draw.choice(self._rare)) for _ in range(2))
        other = second if draw.chance(70) else self.drawn(draw)
        return first | {key: other[key] for key in draw.some(list(other))}

    @cached_property
    def survey(self) -> list[tuple[Case, set[str]]]:
        """Cases that the oracle accepts, with their situations. Every job finds the same ones."""
        draw = SeededDraw(0, self.hints)
        fitted = filter(None, (self.fit(draw, self.drawn(draw)) for _ in range(_SURVEYED)))
        return [(solved.case, self.met(solved.case, solved.working)) for solved in fitted]

    @cached_property
    def _rare(self) -> list[list[Case]]:
        """The examples of each situation that few cases meet."""
        examples: dict[str, list[Case]] = {}
        for case, situations in self.survey:
            for situation in sorted(situations):
                examples.setdefault(situation, []).append(case)
        # A rounding would not stay on its boundary when other fields change.
        for name in at_boundaries(site.left for site in self.oracle.sites if site.kind == "round"):
            examples.pop(name, None)
        return [cases for cases in examples.values() if len(cases) <= _RARE]

    def situations(self) -> list[str]:
        return self._situations.names()

    def met(self, case: Case, working: list[Note]) -> set[str]:
        return self._situations.met(working)


def _hints_in(oracle: FunctionOracle) -> Hints:
    literals = oracle.source.literals
    texts = [literal for literal in literals if isinstance(literal, str)]
    numbers = [literal for literal in literals if not isinstance(literal, str)]
    # The keys of a table that came from JSON are text, even where they stand for numbers.
    numbers += [Fraction(text) for text in texts if _is_number(text)]
    methods = {site.right for site in oracle.sites if site.kind == "respell"}
    spellings = [text.swapcase() for text in texts if methods & {"upper", "lower", "casefold"}]
    if any(method.endswith("strip") for method in methods):
        spellings += [padded for text in texts for padded in (f" {text}", f"{text} ")]
    # A test of a suffix may lack the mark that starts it, as "acme.com" does for "@acme.com".
    spellings += [text[1:] for text in texts if text[2:] and not text[0].isalnum()]
    return Hints(numbers, [*texts, *spellings])


def generator_of(oracle: type[FunctionOracle]) -> type[FunctionCases]:
    stems = _stems(oracle.kind)
    bounds = [
        bound for path, kind in _walk(oracle.kind, ()) for bound in _bounds(kind, stems[path])
    ]
    amounts = [kind for _, kind in _walk(oracle.kind, ()) if isinstance(kind, Money)]
    if amounts and "amount" not in stems.values():
        largest = max(max(kind.high, -kind.low) for kind in amounts)
        bounds.append(_Bound("max_amount", int, largest, "the largest of any amount of money"))
    fields = [(name, Annotated[kind, about(text)], value) for name, kind, value, text in bounds]
    limits = msgspec.defstruct("OwnLimits", fields, bases=(Limits,), frozen=True)
    return type("OwnCases", (FunctionCases,), {"limits_type": limits})


class _Bound(NamedTuple):
    name: str
    type: Any
    default: Any
    text: str


def _walk(kind: Kind, path: Path) -> Iterator[tuple[Path, Kind]]:
    if isinstance(kind, Fields):
        for key, field in kind.kinds.items():
            yield from _walk(field, (*path, str(key)))
        return
    yield path, kind
    if isinstance(kind, ListOf):
        yield from _walk(kind.item, (*path, "item"))


def _stems(kind: Kind) -> dict[Path, str]:
    """What each field's limits are called after: its own name, unless another field shares it."""
    paths = [path for path, _ in _walk(kind, ())]
    short = {path: "_".join(path[-2:] if path[-1] == "item" else path[-1:]) for path in paths}
    counts = Counter([*short.values(), "fields"])
    stems = {
        path: stem if counts[stem] == 1 else "_".join(key for key in path if key != "item")
        for path, stem in short.items()
    }
    counts = Counter([*stems.values(), "fields"])
    return {
        path: stem if counts[stem] == 1 else f"{'_'.join(path)}_field"
        for path, stem in stems.items()
    }


def _bounds(kind: Kind, stem: str) -> Iterator[_Bound]:
    if isinstance(kind, ListOf):
        yield _Bound(f"min_{stem}", int, kind.low, f"the fewest {stem}")
        yield _Bound(f"max_{stem}", int, kind.high, f"the most {stem}")
    elif isinstance(kind, Number):
        written = str if kind.is_text or isinstance(kind, Day) else int
        yield _Bound(f"min_{stem}", written, kind.write(kind.low), f"the lowest {stem}")
        yield _Bound(f"max_{stem}", written, kind.write(kind.high), f"the highest {stem}")
        if kind.is_text:
            yield _Bound(f"{stem}_places", int, kind.places, f"the most decimals in {stem}")
    elif isinstance(kind, Choice) and len(set(map(type, kind.values))) == 1:
        chosen: Any = SomeOf
        yield _Bound(stem, chosen[kind.wire_type()], kind.values, f"the values of {stem} tried")
    elif isinstance(kind, Name):
        yield _Bound(f"{stem}_names", Alphabet, "unicode", "any printable text, or a to z")


def _narrowed(kind: Kind, path: Path, stems: dict[Path, str], limits: Any) -> Kind:
    if isinstance(kind, Fields):
        record = copy(kind)
        record.kinds = {
            key: _narrowed(field, (*path, str(key)), stems, limits)
            for key, field in kind.kinds.items()
        }
        return record
    stem = stems[path]
    if isinstance(kind, Name):
        return kind.within(getattr(limits, f"{stem}_names")).limited_by(f"{stem}_names")
    if isinstance(kind, Choice):
        chosen = Choice(*getattr(limits, stem, kind.values))
        if kind.breach(chosen.values):
            raise InvalidInput(f"{stem} can only be narrowed, to some of {kind.values}")
        return chosen.limited_by(stem)
    assert isinstance(kind, ListOf | Number)
    narrow = kind.limited_by(f"max_{stem}", f"min_{stem}", f"{stem}_places")
    low, high = getattr(limits, narrow.least), getattr(limits, narrow.most)
    try:
        narrow.low, narrow.high = (
            map(kind.units, (low, high)) if isinstance(kind, Number) else (low, high)
        )
    except ValueError as error:
        raise InvalidInput(f"{narrow.least} and {narrow.most}: {error}") from None
    if narrow.low < kind.low or narrow.high > kind.high:
        limit = narrow.least if narrow.low < kind.low else narrow.most
        raise InvalidInput(
            f"{limit} is outside the oracle's own bounds, which a limit can only narrow"
        )
    if isinstance(narrow, ListOf):
        narrow.item = _narrowed(narrow.item, (*path, "item"), stems, limits)
    elif isinstance(narrow, Money) and "amount" not in stems.values():
        if narrow.high > limits.max_amount:
            narrow.high, narrow.most = limits.max_amount, "max_amount"
        if narrow.low < -limits.max_amount:
            narrow.low, narrow.least = -limits.max_amount, "max_amount"
    elif narrow.is_text:
        places = getattr(limits, narrow.finest)
        if not 0 <= places <= narrow.places:
            raise InvalidInput(f"{narrow.finest} must be from 0 to {narrow.places}")
        step, narrow.places = 10 ** (narrow.places - places), places
        narrow.low, narrow.high = -(-narrow.low // step), narrow.high // step
    if narrow.low > narrow.high:
        raise InvalidInput(f"no value lies between {narrow.least} and {narrow.most}")
    return narrow
