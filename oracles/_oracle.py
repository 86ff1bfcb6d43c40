"""What every oracle offers, whatever its contract."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, Generic, Literal, Self, TypeVar

import msgspec

Case = dict[str, Any]
"""One input, as plain JSON data with named fields."""

Natural = Annotated[int, msgspec.Meta(ge=0)]
Positive = Annotated[int, msgspec.Meta(ge=1)]

# These mark the fields of an input that people write in major units, or as dates.
MONEY = msgspec.Meta(extra={"kind": "money"})
DAY = msgspec.Meta(extra={"kind": "day"})
Cents = Annotated[int, MONEY]


class InvalidInput(ValueError):
    """An input or a rule that the contract gives no meaning. The message names the field."""


class Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The base of input types, rules and limits. Rules and limits default every field."""


@dataclass(frozen=True)
class Field:
    """One field of an answer: its unit, and who loses when it is too high or too low."""

    unit: str = ""
    too_high: str = ""
    too_low: str = ""


@dataclass(frozen=True)
class Step:
    """One line of working, and the place in the answer that it settles, such as `claws[1]`."""

    place: str
    text: str


@dataclass(frozen=True)
class Law:
    """Something true of every right answer under any rounding, and whether this answer obeys."""

    text: str
    fields: tuple[str, ...]
    holds: bool
    figures: str = ""
    """The values in a law that is broken, as text for a reader."""
    sides: tuple[Any, Any] | None = None
    """The two numbers, as JSON data, if the law that is broken is one comparison of numbers."""


RulesT = TypeVar("RulesT", bound=Record)
T = TypeVar("T")


class Oracle(ABC, Generic[RulesT]):
    """The specification of one contract, under one set of house rules."""

    name: ClassVar[str]
    statement: ClassVar[str]
    purpose: ClassVar[str] = ""
    """What the contract is for, in a few words."""

    input_type: ClassVar[type[Record]]
    answer_type: ClassVar[Any] = Any
    rules_type: type[RulesT]
    example: ClassVar[Case]

    fields: ClassVar[Mapping[str, Field]]
    """An object's keys, an array's places in order, or one name for the whole answer."""

    basis: ClassVar[Literal["oracle", "laws", "record-laws", "inputs"]] = "oracle"
    """What an answer is held to. On any basis but an oracle, the answer to each case is None.

    Laws of a record take no answer, and serve `audit` only. Inputs alone serve `compare` only.
    """

    unread_rules: ClassVar[frozenset[str]] = frozenset()
    """The house rules that the oracle's code never reads. Declaring one is a mistake."""

    spread: ClassVar[bool] = False
    """Whether a Python target takes the input's fields as arguments, rather than one mapping."""

    raced: ClassVar[bool] = False
    """Whether the target runs one command, as `function(book, command)`, and the kit races them."""

    alternatives: ClassVar[Mapping[str, tuple[Any, ...]]] = {}
    """The rule values that diagnosis tries. None of them may change how an input is written."""

    def __init__(self, rules: RulesT) -> None:
        self.rules = rules

    @classmethod
    def under(cls, rules: Mapping[str, Any]) -> Self:
        return cls(convert(rules, cls.rules_type))

    @abstractmethod
    def solve(self, case: Case) -> tuple[Any, Any]:
        """Return the answer to a valid case, and the raw figures behind it."""

    @abstractmethod
    def explain(self, case: Case) -> Iterable[Step]:
        """Return the working, in words."""

    def answer(self, case: Case) -> Any:
        return self.solve(case)[0]

    def validate(self, case: Case) -> None:
        """Raise InvalidInput unless the case has a meaning under these rules."""
        convert(case, self.input_type)

    def laws(self, case: Case, answer: dict[str, Any]) -> Iterable[Law]:
        """Hold an answer, given by field, against the contract's laws."""
        return ()

    def closest(self, case: Case, right: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
        """Return the right answer nearest to `given`, for a rule that accepts several."""
        return right

    def suggested_rules(
        self, case: Case, right: dict[str, Any], given: dict[str, Any]
    ) -> Iterable[tuple[str, Any]]:
        """Yield rules and values that might explain a wrong answer, for diagnosis to test.

        A whole-number rule may be a cap, which shows as the figure itself, or a fee, which shows
        as the difference. A rule that is set may be one that the target does not have.
        """
        wrong = [(right[key], got) for key, got in given.items() if got != right[key]]
        whole = [(due, got) for due, got in wrong if type(due) is type(got) is int]
        for rule, value in msgspec.structs.asdict(self.rules).items():
            yield rule, None
            if value is None:
                yield from ((rule, got) for _, got in whole if got)
            for due, got in whole if type(value) is int else ():
                # The rule may be an exponent, so a guess stays near the value that is set.
                guesses = (got, value + got - due, value - got + due)
                yield from ((rule, n) for n in guesses if abs(n) <= 1000 * max(abs(value), 1))

    def tidy(self, case: Case) -> Case:
        """Respell a recorded case the way that the contract writes it."""
        return case

    def describe(self, case: Case) -> list[str]:
        """Return the case for a reader, with one item for each field."""
        return [f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in case.items()]


@dataclass(frozen=True)
class Fault:
    """One known way to be wrong: a subclass of an oracle that overrides one step.

    Configs store its name. A choice that right code may make is no fault, but a house rule.
    """

    name: str
    description: str
    mend: str
    variant: type[Oracle[Any]]
    assumes: Mapping[str, tuple[Any, ...]] = field(default_factory=dict, hash=False)
    """The values that a house rule must have for `mend` to be enough. Advice names the first."""
    fix: Callable[[Any], str] | None = None
    """Takes the house rules in force, and returns more exact advice than `mend`."""


def convert(data: object, kind: type[T]) -> T:
    try:
        return msgspec.convert(data, kind)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$")
        place = place.strip(".`")
        raise InvalidInput(f"{place}: {problem}" if place else problem) from None


def about(text: str) -> msgspec.Meta:
    """Annotate a rule or a limit with the line that `lastcent explain` shows."""
    return msgspec.Meta(description=text)
