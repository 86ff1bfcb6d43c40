"""Types of fields that several contracts have, and the values that their house rules can take."""

from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

from msgspec import Meta

from .._oracle import DAY, MONEY, Natural, Positive, Record

DayNumber = Annotated[Natural, DAY]
NaturalCents = Annotated[Natural, MONEY]
PositiveCents = Annotated[Positive, MONEY]
UnsignedText = Annotated[
    str, Meta(pattern=r"^[0-9]{1,50}(\.[0-9]{1,50})?(?![\s\S])", examples=["19.5"])
]
Percent = Annotated[UnsignedText, Meta(extra={"kind": "percent"})]


def choices_of(rules: type[Record], but: str = "") -> dict[str, tuple[Any, ...]]:
    """Return the values of each rule that is a choice of words, for an oracle's `alternatives`."""
    return {
        rule: get_args(hint)
        for rule, hint in get_type_hints(rules).items()
        if get_origin(hint) is Literal and rule != but
    }
