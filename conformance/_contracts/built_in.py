"""The built-in contracts: each joins an oracle, a generator of cases and the known faults."""

from collections import UserDict
from dataclasses import replace
from functools import cache
from importlib import import_module
from typing import Any

from lastcent.oracles._contracts.faults import catalogue
from lastcent.oracles._contracts.vectors import published

from .contract import Contract
from .models import model_contract


def _joined(name: str, cases: str) -> Contract:
    """Return a contract from the modules that carry its name. `cases` names its generator."""
    module = name.replace("-", "_")
    faults = import_module(f"lastcent.oracles._contracts.{module}_faults").Faults
    generator = getattr(import_module(f"lastcent.strategies._contracts.{module}"), cases)
    return Contract(faults.__base__, generator, published(name), catalogue(faults))


BUILT_IN = (
    _joined("refund-clawback", "RefundCases"),
    _joined("parlay-settlement", "ParlayCases"),
    _joined("subledger-tieout", "TieoutCases"),
    _joined("journal", "JournalCases"),
    _joined("allocation", "AllocationCases"),
    _joined("odds-conversion", "OddsCases"),
    _joined("invoice-totals", "InvoiceCases"),
    _joined("partial-refund", "ReturnCases"),
    _joined("currency-conversion", "ConversionCases"),
    _joined("minor-units", "MinorUnitCases"),
    _joined("points-ledger", "PointsCases"),
    _joined("receivables-ageing", "AgeingCases"),
    _joined("bet-settlement", "BetCases"),
    _joined("concurrent-journal", "RaceCases"),
)
MODELS = {"payment-holds": "PaymentHolds", "multi-currency-journal": "MultiCurrencyJournal"}


@cache
def built_in_model(name: str) -> Contract:
    """Return the contract of one of `MODELS`."""
    module = import_module(f"lastcent.oracles._contracts.{name.replace('-', '_')}")
    return replace(model_contract(getattr(module, MODELS[name])), files=())


class BuiltIns(UserDict[str, Any]):
    """Every built-in contract by name. A model is slow to build, so that waits until it is used."""

    def __init__(self) -> None:
        super().__init__({contract.name: contract for contract in BUILT_IN} | dict.fromkeys(MODELS))

    def __getitem__(self, name: str) -> Any:
        return self.data[name] or built_in_model(name)
