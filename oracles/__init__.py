"""What is right: the exact answer of each contract, with house rules as keyword arguments."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

from ._kinds import Choice, Day, Instant, ListOf, MapOf, Maybe, Money, Name, Number, OneOf, Text
from ._models.language import command, model, read
from ._models.oracle import Ref
from ._oracle import Case, Field, InvalidInput, Law, Oracle, Record, Step
from ._own_rules.arithmetic import power
from ._own_rules.decorator import inputs, law, oracle
from ._own_rules.language import either, require, rounded, within

__all__ = [
    "InvalidInput",
    # For a rule of your own.
    "Choice",
    "Day",
    "Instant",
    "ListOf",
    "MapOf",
    "Maybe",
    "Money",
    "Name",
    "Number",
    "OneOf",
    "Text",
    "either",
    "inputs",
    "law",
    "oracle",
    "power",
    "require",
    "rounded",
    "within",
    # For a model.
    "Ref",
    "command",
    "model",
    "read",
    # For a contract written as classes.
    "Field",
    "Law",
    "Oracle",
    "Record",
    "Step",
]


def _function(name: str) -> Callable[..., Any]:
    """Return a built-in oracle as a function of one case, with house rules as keywords."""
    contract = resolve_name(f"{__name__}._contracts.{name}:{name.title().replace('_', '')}")

    def answer(x: Case, **rules: Any) -> Any:
        ruled = contract.under(rules)
        ruled.validate(x)
        return ruled.answer(x)

    answer.__name__ = answer.__qualname__ = name
    given, found = ", ".join(contract.input_type.__struct_fields__), ", ".join(contract.fields)
    answer.__doc__ = f"Return {found} for `{{{given}}}`.\n\n{contract.statement}"
    return answer


bet_settlement = _function("bet_settlement")
currency_conversion = _function("currency_conversion")
invoice_totals = _function("invoice_totals")
journal = _function("journal")
minor_units = _function("minor_units")
partial_refund = _function("partial_refund")
points_ledger = _function("points_ledger")
receivables_ageing = _function("receivables_ageing")
refund_clawback = _function("refund_clawback")
subledger_tieout = _function("subledger_tieout")


def allocation(total: int, weights: list[int], **rules: Any) -> Any:
    """Return the parts of `total`, in the order of the weights."""
    return _function("allocation")({"total": total, "weights": weights}, **rules)


def odds_conversion(price: str, source: str, target: str, **rules: Any) -> Any:
    """Return the price, written in the target format."""
    case = {"price": price, "source": source, "target": target}
    return _function("odds_conversion")(case, **rules)


def parlay_settlement(legs: list[list[str]], stake_cents: int, **rules: Any) -> Any:
    """Return `[factor, payout]` for legs of `[price, result]`."""
    return _function("parlay_settlement")({"legs": legs, "stake_cents": stake_cents}, **rules)


_OURS = [name for name, it in globals().items() if getattr(it, "__module__", "") == __name__]
__all__ += [name for name in _OURS if not name.startswith("_")]
