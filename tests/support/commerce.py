"""The seven commerce contracts, with their rules written out so that a lost value is noticed."""

from functools import cache

from lastcent import oracles
from lastcent.conformance._contracts.registry import find_contract
from lastcent.oracles._oracle import convert
from lastcent.strategies._sweep import Sweep

INVOICE, RETURNS, CONVERSION = "invoice-totals", "partial-refund", "currency-conversion"
MINOR, POINTS, AGEING, BET = "minor-units", "points-ledger", "receivables-ageing", "bet-settlement"

_MODES = ("half-up", "half-even", "half-down", "floor", "ceil")
_SIGNED = {"rounding": _MODES, "negatives": ("mirror", "signed")}

# The default comes first.
RULES = {
    INVOICE: {
        "tax_per": ("rate", "line", "unit", "invoice"),
        "round_lines": ("first", "stepwise", "after-tax", "never"),
        "inclusive_rounds": ("tax", "net", "line-net"),
        **_SIGNED,
    },
    RETURNS: {
        "method": (
            *("cumulative", "remaining", "running", "per-return", "per-unit", "first", "last"),
            "any",
        ),
        "prorate": ("net", "gross", "discount"),
        "rounding": _MODES,
    },
    CONVERSION: {
        **_SIGNED,
        "unit": (1, 5),
        "base_places": (None, 0, 3),
        "rate_places": (None, 6),
        "step_rounding": _MODES,
    },
    MINOR: _SIGNED,
    POINTS: {
        "order": ("soonest-expiry", "oldest"),
        "expiry_day": ("gone", "usable"),
        "shortfall": ("reject", "partial"),
        "refund_order": ("last-taken", "first-taken"),
        "reissue": ("none", "expired", "all"),
        "reissue_life": (None, 1, 30),
    },
    AGEING: {"age_from": ("due", "date"), "unapplied": ("aged", "current", "separate", "excluded")},
    BET: {
        "price_format": ("decimal", "american", "fractional"),
        "rounding": ("floor", *_MODES[:3], "ceil"),
        "round_per": ("ticket", "line"),
        "stake_per": ("line", "ticket"),
        "dead_heat": ("stake", "at-least-stake", "winnings"),
        "deduction": ("winnings", "exchange"),
    },
}
COMMERCE = tuple(RULES)


def go_together(rules):
    if rules.get("prorate") == "discount":
        return rules.get("method") not in ("per-return", "per-unit")
    return rules.get("base_places") is None or rules.get("rate_places") is None


def function(module, contract):
    return getattr(module, contract.replace("-", "_"))


def right(contract, case, **rules):
    return function(oracles, contract)(case, **rules)


def generator(contract, rules=None, limits=None):
    found = find_contract(contract)
    limits = convert(limits or {}, found.generator.limits_type)
    return found.generator(found.oracle.under(rules or {}), limits)


def swept(contract, count, rules=None, limits=None, seed=1):
    return list(Sweep(generator(contract, rules, limits), seed).cases(count))


@cache
def everyday(contract):
    """Cases under the default rules and limits, made once for all the tests."""
    return swept(contract, 1500)
