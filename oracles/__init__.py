"""What is right: the exact answer of each contract, with house rules as keyword arguments."""

from collections.abc import Callable
from typing import Any

from ._contracts.allocation import Allocation
from ._contracts.bet_settlement import BetSettlement
from ._contracts.currency_conversion import CurrencyConversion
from ._contracts.invoice_totals import InvoiceTotals
from ._contracts.journal import Journal
from ._contracts.minor_units import MinorUnits
from ._contracts.odds_conversion import OddsConversion
from ._contracts.parlay_settlement import ParlaySettlement
from ._contracts.partial_refund import PartialRefund
from ._contracts.points_ledger import PointsLedger
from ._contracts.receivables_ageing import ReceivablesAgeing
from ._contracts.refund_clawback import RefundClawback
from ._contracts.subledger_tieout import SubledgerTieout
from ._kinds import Choice, Day, Instant, ListOf, MapOf, Maybe, Money, Name, Number, OneOf, Text
from ._models.language import command, model, read
from ._models.oracle import Ref
from ._oracle import Case, Field, InvalidInput, Law, Oracle, Record, Step
from ._own_rules.arithmetic import power
from ._own_rules.decorator import inputs, law, oracle
from ._own_rules.language import either, require, rounded, within

__all__ = [
    "InvalidInput",
    "allocation",
    "bet_settlement",
    "currency_conversion",
    "invoice_totals",
    "journal",
    "minor_units",
    "odds_conversion",
    "parlay_settlement",
    "partial_refund",
    "points_ledger",
    "receivables_ageing",
    "refund_clawback",
    "subledger_tieout",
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


def _function(contract: type[Oracle[Any]]) -> Callable[..., Any]:
    """Return a built-in oracle as a function of one case, with house rules as keywords."""

    def answer(x: Case, **rules: Any) -> Any:
        ruled = contract.under(rules)
        ruled.validate(x)
        return ruled.answer(x)

    answer.__name__ = answer.__qualname__ = contract.name.replace("-", "_")
    given, found = ", ".join(contract.input_type.__struct_fields__), ", ".join(contract.fields)
    answer.__doc__ = f"Return {found} for `{{{given}}}`.\n\n{contract.statement}"
    return answer


bet_settlement = _function(BetSettlement)
currency_conversion = _function(CurrencyConversion)
invoice_totals = _function(InvoiceTotals)
journal = _function(Journal)
minor_units = _function(MinorUnits)
partial_refund = _function(PartialRefund)
points_ledger = _function(PointsLedger)
receivables_ageing = _function(ReceivablesAgeing)
refund_clawback = _function(RefundClawback)
subledger_tieout = _function(SubledgerTieout)


def allocation(total: int, weights: list[int], **rules: Any) -> Any:
    """Return the parts of `total`, in the order of the weights."""
    return _function(Allocation)({"total": total, "weights": weights}, **rules)


def odds_conversion(price: str, source: str, target: str, **rules: Any) -> Any:
    """Return the price, written in the target format."""
    return _function(OddsConversion)({"price": price, "source": source, "target": target}, **rules)


def parlay_settlement(legs: list[list[str]], stake_cents: int, **rules: Any) -> Any:
    """Return `[factor, payout]` for legs of `[price, result]`."""
    return _function(ParlaySettlement)({"legs": legs, "stake_cents": stake_cents}, **rules)
