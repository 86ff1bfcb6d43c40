"""The built-in contracts: each joins an oracle, a generator of cases and the known faults."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from importlib import import_module
from typing import Any

from lastcent.oracles._contracts import (
    allocation_faults,
    bet_settlement_faults,
    concurrent_journal_faults,
    currency_conversion_faults,
    invoice_totals_faults,
    journal_faults,
    minor_units_faults,
    odds_conversion_faults,
    parlay_settlement_faults,
    partial_refund_faults,
    points_ledger_faults,
    receivables_ageing_faults,
    refund_clawback_faults,
    subledger_tieout_faults,
)
from lastcent.oracles._contracts.vectors import published
from lastcent.oracles._internal import Catalogue
from lastcent.strategies import Generator
from lastcent.strategies._contracts.allocation import AllocationCases
from lastcent.strategies._contracts.bet_settlement import BetCases
from lastcent.strategies._contracts.concurrent_journal import RaceCases
from lastcent.strategies._contracts.currency_conversion import ConversionCases
from lastcent.strategies._contracts.invoice_totals import InvoiceCases
from lastcent.strategies._contracts.journal import JournalCases
from lastcent.strategies._contracts.minor_units import MinorUnitCases
from lastcent.strategies._contracts.odds_conversion import OddsCases
from lastcent.strategies._contracts.parlay_settlement import ParlayCases
from lastcent.strategies._contracts.partial_refund import ReturnCases
from lastcent.strategies._contracts.points_ledger import PointsCases
from lastcent.strategies._contracts.receivables_ageing import AgeingCases
from lastcent.strategies._contracts.refund_clawback import RefundCases
from lastcent.strategies._contracts.subledger_tieout import TieoutCases

from .contract import Contract
from .models import model_contract


def _joined(faults: Catalogue, cases: type[Generator[Any, Any]]) -> Contract:
    return Contract(faults.oracle, cases, published(faults.oracle.name), faults)


BUILT_IN = (
    _joined(refund_clawback_faults.FAULTS, RefundCases),
    _joined(parlay_settlement_faults.FAULTS, ParlayCases),
    _joined(subledger_tieout_faults.FAULTS, TieoutCases),
    _joined(journal_faults.FAULTS, JournalCases),
    _joined(allocation_faults.FAULTS, AllocationCases),
    _joined(odds_conversion_faults.FAULTS, OddsCases),
    _joined(invoice_totals_faults.FAULTS, InvoiceCases),
    _joined(partial_refund_faults.FAULTS, ReturnCases),
    _joined(currency_conversion_faults.FAULTS, ConversionCases),
    _joined(minor_units_faults.FAULTS, MinorUnitCases),
    _joined(points_ledger_faults.FAULTS, PointsCases),
    _joined(receivables_ageing_faults.FAULTS, AgeingCases),
    _joined(bet_settlement_faults.FAULTS, BetCases),
    _joined(concurrent_journal_faults.FAULTS, RaceCases),
)
MODELS = {"payment-holds": "PaymentHolds", "multi-currency-journal": "MultiCurrencyJournal"}


@cache
def built_in_model(name: str) -> Contract:
    """Return the contract of one of `MODELS`."""
    class_name = MODELS[name]
    module = import_module(f"lastcent.oracles._contracts.{name.replace('-', '_')}")
    return replace(model_contract(getattr(module, class_name)), files=())


class BuiltIns(Mapping[str, Contract]):
    """Every built-in contract by name. A model is slow to build, so that waits until it is used."""

    def __init__(self) -> None:
        self._ready = {contract.name: contract for contract in BUILT_IN}

    def __getitem__(self, name: str) -> Contract:
        return self._ready.get(name) or built_in_model(name)

    def __contains__(self, name: object) -> bool:
        return name in self._ready or name in MODELS

    def __iter__(self) -> Iterator[str]:
        return iter((*self._ready, *MODELS))

    def __len__(self) -> int:
        return len(self._ready) + len(MODELS)
