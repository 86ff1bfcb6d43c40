"""Three sets of limits for each contract, as a vendor with a small product would declare them."""

from lastcent.conformance._contracts.bound import bind
from support import ALLOCATION, JOURNAL, ODDS, PARLAY, REFUND, TIEOUT

_WRITTEN = {
    REFUND: [
        {"max_amount": 100_000, "max_refunds": 5},
        {"max_amount": 10**7, "max_refunds": 20, "over_refunds": False, "zero_refunds": False},
        {"max_amount": 5000, "min_refunds": 1, "max_refunds": 2},
    ],
    PARLAY: [
        {
            "max_legs": 12,
            "price_places": 2,
            "max_stake": 100_000,
            "max_price": "50",
            "results": ["win", "lose", "void"],
        },
        {"max_legs": 4, "price_places": 3, "max_stake": 10_000, "max_price": "10"},
        {"min_legs": 2, "max_legs": 8, "price_places": 2, "min_stake": 100, "max_factor": 10_000},
    ],
    TIEOUT: [
        {"max_amount": 10**6, "max_rows": 20, "max_customers": 5, "names": "simple"},
        {"max_amount": 10**8, "max_day": 365, "zero_amounts": False},
        {"max_amount": 10_000, "max_rows": 5, "max_customers": 3, "max_day": 31},
    ],
    JOURNAL: [
        {"max_amount": 10**6, "max_commands": 20, "max_accounts": 4, "max_day": 365},
        {"max_commands": 10, "closing": False, "multi_line": False},
        {"max_amount": 10_000, "max_lines": 4, "reversal": False, "idempotency": False},
    ],
    ALLOCATION: [
        {"max_amount": 100_000, "max_weight": 100, "max_parts": 5},
        {"max_amount": 10**7, "max_parts": 12, "negative_totals": False, "zero_weights": False},
        {"max_amount": 1000, "max_weight": 10, "max_parts": 3},
    ],
    ODDS: [
        {"max_price": "50", "price_places": 2, "max_term": 100},
        {"max_price": "101", "price_places": 3, "formats": ["decimal", "american"]},
        {"max_price": "10", "price_places": 2, "max_term": 20},
    ],
}


def narrow_limits(contract):
    """Where none are written, each upper limit is cut to a root of its default."""
    defaults = bind(contract, {}, {}).values("limits")
    upper = {key: top for key, top in defaults.items() if key[:4] == "max_" and type(top) is int}
    return _WRITTEN.get(contract.name) or [
        {key: min(top, max(3, round(top**power))) for key, top in upper.items()}
        for power in (0.75, 0.6, 0.45)
    ]
