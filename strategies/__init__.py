"""What to try: Hypothesis strategies of valid inputs, for use in your own `@given`.

Each draws the input of one contract as a mapping of its fields. `rules` and `limits` take the
keys that `lastcent explain CONTRACT` lists.
"""

import json
from collections.abc import Mapping
from functools import partial
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, TypeAlias

from lastcent import oracles
from lastcent.oracles._internal import OwnRule, class_form, convert, is_model, model_oracle

from ._generator import Draw, Generator, Limits
from ._internal import generator_of, model_generator, solved_cases

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

_Options = Mapping[str, Any] | None
_Inputs: TypeAlias = "SearchStrategy[dict[str, Any]]"
_BUILT_IN: dict[str, partial[_Inputs]] = {}


def cases(oracle: Any, *, rules: _Options = None, limits: _Options = None) -> _Inputs:
    """Draw the inputs of an `@oracle`, a `@model`, a built-in oracle or a `Contract`."""
    if isinstance(oracle, OwnRule):
        kind: Any = class_form(oracle)
        return _inputs(generator_of(kind), kind, rules=rules, limits=limits)
    if is_model(oracle):
        kind = model_oracle(oracle)
        return _inputs(model_generator(kind), kind, rules=rules, limits=limits)
    if hasattr(oracle, "generator"):
        return _inputs(oracle.generator, oracle.oracle, rules=rules, limits=limits)
    name = getattr(oracle, "__name__", "")
    if getattr(oracles, name, None) is not oracle or name not in _BUILT_IN:
        raise TypeError(f"{oracle!r} is no oracle. Put @oracle(...) above the function.")
    return _BUILT_IN[name](rules=rules, limits=limits)


def _inputs(kind: Any, oracle: Any, *, rules: _Options = None, limits: _Options = None) -> _Inputs:
    """Return the strategy for a class of generator and a class of oracle."""
    generator = kind(oracle.under(rules or {}), convert(limits or {}, kind.limits_type))
    # Whatever the generator works out on first use would fail Hypothesis's check for slowness.
    generator.rare()
    # Through JSON, so that no two places in a case share a list that a test might change.
    return solved_cases(generator, reduced=False).map(lambda it: json.loads(json.dumps(it.case)))


def _of(address: str) -> partial[_Inputs]:
    """Return the public strategy of a built-in contract."""
    generator = resolve_name(f"{__name__}._contracts.{address}")
    oracle = generator.oracle_type
    strategy = _BUILT_IN[oracle.name.replace("-", "_")] = partial(_inputs, generator, oracle)
    strategy.__doc__ = f"Draw the inputs of {oracle.name}."
    return strategy


refund_sequences = _of("refund_clawback:RefundCases")
leg_lists = _of("parlay_settlement:ParlayCases")
ledgers = _of("subledger_tieout:TieoutCases")
journal_scripts = _of("journal:JournalCases")
allocations = _of("allocation:AllocationCases")
odds_conversions = _of("odds_conversion:OddsCases")
invoices = _of("invoice_totals:InvoiceCases")
partial_refunds = _of("partial_refund:ReturnCases")
currency_conversions = _of("currency_conversion:ConversionCases")
decimal_amounts = _of("minor_units:MinorUnitCases")
points_scripts = _of("points_ledger:PointsCases")
receivables = _of("receivables_ageing:AgeingCases")
bets = _of("bet_settlement:BetCases")

# The classes are for a contract that is written as classes.
__all__ = ["cases", "Draw", "Generator", "Limits"]
__all__ += [name for name, value in globals().items() if isinstance(value, partial)]
