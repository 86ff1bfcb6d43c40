"""The built-in contracts, each with its known faults. What a house rule expresses is left out."""

from . import allocation, journal, odds, parlay, refund, tieout

BUILT_IN = (
    refund.CONTRACT,
    parlay.CONTRACT,
    tieout.CONTRACT,
    journal.CONTRACT,
    allocation.CONTRACT,
    odds.CONTRACT,
)
