"""The built-in contracts: each joins an oracle, a generator of cases and the known faults."""

import json
from collections import UserDict
from dataclasses import replace
from functools import cache
from importlib.resources import files
from pkgutil import resolve_name
from typing import Any

from lastcent.oracles._contracts.faults import catalogue

from .contract import Contract
from .models import model_contract


def _joined(faults: str, cases: str) -> Contract:
    """Return a contract from the class of its known faults and its generator, as module:class."""
    known = resolve_name(f"lastcent.oracles._contracts.{faults}")
    generator = resolve_name(f"lastcent.strategies._contracts.{cases}")
    published = files("lastcent.oracles._contracts.vectors") / f"{known.name}.jsonl"
    lines = published.read_bytes().splitlines() if published.is_file() else []
    return Contract(known.__base__, generator, list(map(json.loads, lines)), catalogue(known))


BUILT_IN = (
    _joined("loyalty_faults:RefundClawbackFaults", "refund_clawback:RefundCases"),
    _joined("betting_faults:ParlaySettlementFaults", "parlay_settlement:ParlayCases"),
    _joined("receivables_faults:SubledgerTieoutFaults", "subledger_tieout:TieoutCases"),
    _joined("books_faults:JournalFaults", "journal:JournalCases"),
    _joined("sales_faults:AllocationFaults", "allocation:AllocationCases"),
    _joined("betting_faults:OddsConversionFaults", "odds_conversion:OddsCases"),
    _joined("sales_faults:InvoiceTotalsFaults", "invoice_totals:InvoiceCases"),
    _joined("sales_faults:PartialRefundFaults", "partial_refund:ReturnCases"),
    _joined("currency_faults:CurrencyConversionFaults", "currencies:ConversionCases"),
    _joined("currency_faults:MinorUnitsFaults", "currencies:MinorUnitCases"),
    _joined("loyalty_faults:PointsLedgerFaults", "points_ledger:PointsCases"),
    _joined("receivables_faults:ReceivablesAgeingFaults", "receivables_ageing:AgeingCases"),
    _joined("betting_faults:BetSettlementFaults", "bet_settlement:BetCases"),
    _joined("books_faults:ConcurrentJournalFaults", "concurrent_journal:RaceCases"),
)
MODELS = {"payment-holds": "PaymentHolds", "multi-currency-journal": "MultiCurrencyJournal"}


@cache
def built_in_model(name: str) -> Contract:
    """Return the contract of one of `MODELS`."""
    model = resolve_name(f"lastcent.oracles._contracts.{name.replace('-', '_')}:{MODELS[name]}")
    return replace(model_contract(model), files=())


class BuiltIns(UserDict[str, Any]):
    """Every built-in contract by name. A model is slow to build, so that waits until it is used."""

    def __init__(self) -> None:
        super().__init__({contract.name: contract for contract in BUILT_IN} | dict.fromkeys(MODELS))

    def __getitem__(self, name: str) -> Any:
        return self.data[name] or built_in_model(name)
