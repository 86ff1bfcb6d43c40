"""What is right: the exact answer of each contract, with house rules as keyword arguments."""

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
from ._models.decorator import model
from ._models.language import Ref, command, read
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


def refund_clawback(x: dict[str, Any], **rules: Any) -> Any:
    """Return `{claws, balance, debt}` for `{earned, order_total, refunds, balance}`."""
    return _answer(RefundClawback.under(rules), x)


def parlay_settlement(legs: list[list[str]], stake_cents: int, **rules: Any) -> Any:
    """Return `[factor, payout]` for legs of `[price, result]`."""
    return _answer(ParlaySettlement.under(rules), {"legs": legs, "stake_cents": stake_cents})


def subledger_tieout(x: dict[str, Any], **rules: Any) -> Any:
    """Return `{control, subledger, difference, credit_balances, open_customers}` for books."""
    return _answer(SubledgerTieout.under(rules), x)


def journal(x: dict[str, Any], **rules: Any) -> Any:
    """Return one result for each command of `{accounts, commands}`."""
    return _answer(Journal.under(rules), x)


def allocation(total: int, weights: list[int], **rules: Any) -> Any:
    """Return the parts of `total`, in the order of the weights."""
    return _answer(Allocation.under(rules), {"total": total, "weights": weights})


def odds_conversion(price: str, source: str, target: str, **rules: Any) -> Any:
    """Return the price, written in the target format."""
    case = {"price": price, "source": source, "target": target}
    return _answer(OddsConversion.under(rules), case)


def invoice_totals(x: dict[str, Any], **rules: Any) -> Any:
    """Return `{net, tax, gross, by_rate}` for `{lines, discount, inclusive}`."""
    return _answer(InvoiceTotals.under(rules), x)


def partial_refund(x: dict[str, Any], **rules: Any) -> Any:
    """Return `{net, tax, gross}`, with a place in each for every return of `{lines, returns}`."""
    return _answer(PartialRefund.under(rules), x)


def currency_conversion(x: dict[str, Any], **rules: Any) -> Any:
    """Return the target's minor units for `{amount, source, target}`."""
    return _answer(CurrencyConversion.under(rules), x)


def minor_units(x: dict[str, Any], **rules: Any) -> Any:
    """Return `{minor, text}` for `{amount, currency}`."""
    return _answer(MinorUnits.under(rules), x)


def points_ledger(x: dict[str, Any], **rules: Any) -> Any:
    """Return one number for each command of `{commands}`."""
    return _answer(PointsLedger.under(rules), x)


def receivables_ageing(x: dict[str, Any], **rules: Any) -> Any:
    """Return `{buckets, balance}` for `{as_of, edges, invoices, credits}`."""
    return _answer(ReceivablesAgeing.under(rules), x)


def bet_settlement(x: dict[str, Any], **rules: Any) -> Any:
    """Return `{staked, payout}` for `{stake, sizes, each_way, legs}`."""
    return _answer(BetSettlement.under(rules), x)


def _answer(ruled: Oracle[Any], case: Case) -> Any:
    ruled.validate(case)
    return ruled.answer(case)
