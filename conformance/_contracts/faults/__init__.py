"""The built-in contracts, each with its known faults. What a house rule expresses is left out."""

from . import (
    ageing,
    allocation,
    bet,
    concurrent_journal,
    currency,
    invoice,
    journal,
    minor_units,
    odds,
    parlay,
    points,
    refund,
    returns,
    tieout,
)

BUILT_IN = (
    refund.CONTRACT,
    parlay.CONTRACT,
    tieout.CONTRACT,
    journal.CONTRACT,
    allocation.CONTRACT,
    odds.CONTRACT,
    invoice.CONTRACT,
    returns.CONTRACT,
    currency.CONTRACT,
    minor_units.CONTRACT,
    points.CONTRACT,
    ageing.CONTRACT,
    bet.CONTRACT,
    concurrent_journal.CONTRACT,
)
