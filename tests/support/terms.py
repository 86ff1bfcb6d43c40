"""Contracts under chosen rules and limits, for the tests that look inside the kit."""

from lastcent.conformance._contracts.bound import bind
from lastcent.conformance._contracts.registry import find_contract
from support import ALLOCATION, JOURNAL, ODDS, PARLAY, REFUND, TIEOUT

_MODES = ("half-up", "half-even", "half-down", "floor", "ceil")

# Written out from the contracts, not read from the oracles, so that a lost value is noticed.
DIAGNOSED = {
    REFUND: {
        "rounding": _MODES[1:],
        "method": ("per-refund", "remaining", "full-only", "any-refund"),
        "shortfall": ("negative", "forgive"),
    },
    PARLAY: {
        "payout_rounding": (*_MODES[:3], "ceil"),
        "payout_from": ("rounded",),
        "push": ("void-bet", "lose"),
        "void": ("void-bet", "lose"),
        "payout_unit": (5,),
        "leg_places": (2,),
    },
    TIEOUT: {
        "cutoff": ("exclusive",),
        "difference": ("subledger-minus-control",),
        "name_order": ("any",),
    },
    JOURNAL: {"reversal_day": ("original",)},
    ALLOCATION: {"leftover": ("first", "last", "largest-weight", "any")},
    ODDS: {"rounding": _MODES[1:], "decimal_places": (3,)},
}
DIAGNOSED_RULES = [
    (contract, {key: value})
    for contract, rules in DIAGNOSED.items()
    for key, values in rules.items()
    for value in values
]
OTHER_RULES = [
    (REFUND, {"earn_rate": "1/100"}),
    (PARLAY, {"payout_cap": 1_000_000}),
    (PARLAY, {"price_format": "american"}),
    (PARLAY, {"price_format": "fractional"}),
]
EVERY_RULE = DIAGNOSED_RULES + OTHER_RULES
MIXED_RULES = [
    (REFUND, {"earn_rate": "7/3", "method": "per-refund", "rounding": "ceil"}),
    (REFUND, {"earn_rate": "1/1000", "method": "remaining", "rounding": "floor"}),
    (PARLAY, {"price_format": "american", "leg_places": 1, "payout_from": "rounded"}),
    (PARLAY, {"push": "void-bet", "void": "lose", "payout_unit": 5, "payout_cap": 1003}),
    (ODDS, {"decimal_places": 6, "rounding": "ceil"}),
]


def terms(contract, rules=None, limits=None):
    return bind(find_contract(contract), rules or {}, limits or {})


def call(module, contract, case, **rules):
    function = getattr(module, contract.replace("-", "_"))
    if find_contract(contract).oracle.spread:
        return function(*case.values(), **rules)
    return function(case, **rules)


def rule_id(value):
    return ",".join(f"{k}={v}" for k, v in value.items()) if isinstance(value, dict) else None
