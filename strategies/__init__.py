"""What to try: Hypothesis strategies of valid inputs, for use in your own `@given`.

Each draws the input of one contract as a mapping of its fields. `rules` and `limits` take the
keys that `lastcent explain CONTRACT` lists.
"""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from lastcent import oracles
from lastcent.oracles._contracts.allocation import Allocation
from lastcent.oracles._contracts.bet_settlement import BetSettlement
from lastcent.oracles._contracts.currency_conversion import CurrencyConversion
from lastcent.oracles._contracts.invoice_totals import InvoiceTotals
from lastcent.oracles._contracts.journal import Journal
from lastcent.oracles._contracts.minor_units import MinorUnits
from lastcent.oracles._contracts.odds_conversion import OddsConversion
from lastcent.oracles._contracts.parlay_settlement import ParlaySettlement
from lastcent.oracles._contracts.partial_refund import PartialRefund
from lastcent.oracles._contracts.points_ledger import PointsLedger
from lastcent.oracles._contracts.receivables_ageing import ReceivablesAgeing
from lastcent.oracles._contracts.refund_clawback import RefundClawback
from lastcent.oracles._contracts.subledger_tieout import SubledgerTieout
from lastcent.oracles._internal import Oracle, OwnRule, class_form, convert

from ._contracts.allocation import AllocationCases
from ._contracts.bet_settlement import BetCases
from ._contracts.currency_conversion import ConversionCases
from ._contracts.invoice_totals import InvoiceCases
from ._contracts.journal import JournalCases
from ._contracts.minor_units import MinorUnitCases
from ._contracts.odds_conversion import OddsCases
from ._contracts.parlay_settlement import ParlayCases
from ._contracts.partial_refund import ReturnCases
from ._contracts.points_ledger import PointsCases
from ._contracts.receivables_ageing import AgeingCases
from ._contracts.refund_clawback import RefundCases
from ._contracts.subledger_tieout import TieoutCases
from ._draw import Draw
from ._generator import Generator, Limits
from ._own_rules import generator_of

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

__all__ = [
    "allocations",
    "bets",
    "cases",
    "currency_conversions",
    "decimal_amounts",
    "invoices",
    "journal_scripts",
    "ledgers",
    "leg_lists",
    "odds_conversions",
    "partial_refunds",
    "points_scripts",
    "receivables",
    "refund_sequences",
    # For a contract written as classes.
    "Draw",
    "Generator",
    "Limits",
]

_Options = Mapping[str, Any] | None


def refund_sequences(
    *, rules: _Options = None, limits: _Options = None
) -> "SearchStrategy[dict[str, Any]]":
    """`{earned, order_total, refunds, balance}`, for refund-clawback."""
    return _inputs(RefundCases, RefundClawback.under(rules or {}), limits)


def leg_lists(
    *, rules: _Options = None, limits: _Options = None
) -> "SearchStrategy[dict[str, Any]]":
    """`{legs, stake_cents}`, for parlay-settlement. The stake is solved for the legs."""
    return _inputs(ParlayCases, ParlaySettlement.under(rules or {}), limits)


def ledgers(*, rules: _Options = None, limits: _Options = None) -> "SearchStrategy[dict[str, Any]]":
    """`{control, sub, as_of}`, for subledger-tieout."""
    return _inputs(TieoutCases, SubledgerTieout.under(rules or {}), limits)


def journal_scripts(
    *, rules: _Options = None, limits: _Options = None
) -> "SearchStrategy[dict[str, Any]]":
    """`{accounts, commands}`, for journal."""
    return _inputs(JournalCases, Journal.under(rules or {}), limits)


def allocations(
    *, rules: _Options = None, limits: _Options = None
) -> "SearchStrategy[dict[str, Any]]":
    """`{total, weights}`, for allocation."""
    return _inputs(AllocationCases, Allocation.under(rules or {}), limits)


def odds_conversions(
    *, rules: _Options = None, limits: _Options = None
) -> "SearchStrategy[dict[str, Any]]":
    """`{price, source, target}`, for odds-conversion."""
    return _inputs(OddsCases, OddsConversion.under(rules or {}), limits)


def invoices(
    *, rules: _Options = None, limits: _Options = None
) -> "SearchStrategy[dict[str, Any]]":
    """`{lines, discount, inclusive}`, for invoice-totals."""
    return _inputs(InvoiceCases, InvoiceTotals.under(rules or {}), limits)


def partial_refunds(
    *, rules: _Options = None, limits: _Options = None
) -> "SearchStrategy[dict[str, Any]]":
    """`{lines, returns}`, for partial-refund."""
    return _inputs(ReturnCases, PartialRefund.under(rules or {}), limits)


def currency_conversions(
    *, rules: _Options = None, limits: _Options = None
) -> "SearchStrategy[dict[str, Any]]":
    """`{amount, source, target}`, for currency-conversion."""
    return _inputs(ConversionCases, CurrencyConversion.under(rules or {}), limits)


def decimal_amounts(
    *, rules: _Options = None, limits: _Options = None
) -> "SearchStrategy[dict[str, Any]]":
    """`{amount, currency}`, for minor-units."""
    return _inputs(MinorUnitCases, MinorUnits.under(rules or {}), limits)


def points_scripts(
    *, rules: _Options = None, limits: _Options = None
) -> "SearchStrategy[dict[str, Any]]":
    """`{commands}`, for points-ledger."""
    return _inputs(PointsCases, PointsLedger.under(rules or {}), limits)


def receivables(
    *, rules: _Options = None, limits: _Options = None
) -> "SearchStrategy[dict[str, Any]]":
    """`{as_of, edges, invoices, credits}`, for receivables-ageing."""
    return _inputs(AgeingCases, ReceivablesAgeing.under(rules or {}), limits)


def bets(*, rules: _Options = None, limits: _Options = None) -> "SearchStrategy[dict[str, Any]]":
    """`{stake, sizes, each_way, legs}`, for bet-settlement."""
    return _inputs(BetCases, BetSettlement.under(rules or {}), limits)


def cases(
    oracle: Any, *, rules: _Options = None, limits: _Options = None
) -> "SearchStrategy[dict[str, Any]]":
    """The inputs of an `@oracle` function, of one in `lastcent.oracles`, or of a `Contract`."""
    if isinstance(oracle, OwnRule):
        kind: Any = class_form(oracle)
        return _inputs(generator_of(kind), kind.under(rules or {}), limits)
    if hasattr(oracle, "generator"):
        return _inputs(oracle.generator, oracle.oracle.under(rules or {}), limits)
    name = getattr(oracle, "__name__", "")
    if getattr(oracles, name, None) is not oracle or name not in _BY_ORACLE:
        raise TypeError(f"{oracle!r} is no oracle. Put @oracle(...) above the function.")
    return _BY_ORACLE[name](rules=rules, limits=limits)


_BY_ORACLE = {
    "refund_clawback": refund_sequences,
    "parlay_settlement": leg_lists,
    "subledger_tieout": ledgers,
    "journal": journal_scripts,
    "allocation": allocations,
    "odds_conversion": odds_conversions,
    "invoice_totals": invoices,
    "partial_refund": partial_refunds,
    "currency_conversion": currency_conversions,
    "minor_units": decimal_amounts,
    "points_ledger": points_scripts,
    "receivables_ageing": receivables,
    "bet_settlement": bets,
}


def _inputs(
    kind: type[Generator[Any, Any]], oracle: Oracle[Any], limits: _Options
) -> "SearchStrategy[dict[str, Any]]":
    # Hypothesis is slow to import, and the sweep's jobs do without it.
    from ._hypothesis import solved_cases

    generator = kind(oracle, convert(limits or {}, kind.limits_type))
    # Through JSON, so that no two places in a case share a list that a test might change.
    return solved_cases(generator).map(lambda solved: json.loads(json.dumps(solved.case)))
