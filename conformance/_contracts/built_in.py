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


def _joined(name: str, cases: str) -> Contract:
    """Return a contract from the modules that carry its name. `cases` names its generator."""
    module = name.replace("-", "_")
    faults = resolve_name(f"lastcent.oracles._contracts.{module}_faults:Faults")
    generator = resolve_name(f"lastcent.strategies._contracts.{module}:{cases}")
    published = files("lastcent.oracles._contracts.vectors") / f"{name}.jsonl"
    lines = published.read_bytes().splitlines() if published.is_file() else []
    return Contract(faults.__base__, generator, list(map(json.loads, lines)), catalogue(faults))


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
    model = resolve_name(f"lastcent.oracles._contracts.{name.replace('-', '_')}:{MODELS[name]}")
    return replace(model_contract(model), files=())


class BuiltIns(UserDict[str, Any]):
    """Every built-in contract by name. A model is slow to build, so that waits until it is used."""

    def __init__(self) -> None:
        super().__init__({contract.name: contract for contract in BUILT_IN} | dict.fromkeys(MODELS))

    def __getitem__(self, name: str) -> Any:
        return self.data[name] or built_in_model(name)
