"""A carrier's charge for a consignment. Model-written."""

from lastcent.oracles import Choice, Day, Money, Number, oracle, rounded

ZONES = ["city", "region", "nation", "border", "overseas", "remote"]
SERVICES = ["economy", "standard", "express", "overnight"]


@oracle(
    zone=Choice(*ZONES),
    service=Choice(*SERVICES),
    grams=Number(1, 500_000),
    parcels=Number(1, 60),
    declared=Money(0, 10**12),
    shipped=Day("2020-01-01", "2035-12-31"),
    account=Choice("retail", "trade", "partner"),
)
def freight_charge(zone, service, grams, parcels, declared, shipped, account):
    kilos = -(-grams * parcels // 1000)
    band = min(kilos // 250, 3)
    rate = 90 + 35 * ZONES.index(zone) + 20 * SERVICES.index(service) - 7 * band
    cover = rounded(declared * 35 / 10_000, "half-up")
    carriage = kilos * rate + 150 * parcels + (400 if shipped.weekday() > 4 else 0)
    off = {"retail": 0, "trade": 5, "partner": 12}[account]
    return rounded(carriage * (100 - off) / 100, "half-even") + cover
