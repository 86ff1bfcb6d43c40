from dataclasses import dataclass
from datetime import date
from decimal import ROUND_HALF_EVEN, ROUND_HALF_UP, Decimal

import tariff

HANDLING = 150
WEEKEND = 400
COVER_RATE = Decimal("0.0035")
_memo = {}


@dataclass(frozen=True)
class Consignment:
    zone: str
    service: str
    grams: int
    parcels: int
    shipped: date

    @property
    def kilos(self):
        whole, part = divmod(self.grams * self.parcels, 1000)
        return whole + 1 if part else whole


def cover_for(declared):
    premium = declared * COVER_RATE
    return int(premium.quantize(Decimal(1), rounding=ROUND_HALF_UP))


def carriage_for(load):
    rate = tariff.rate_for(load.zone, load.service, load.kilos)
    cost = load.kilos * rate + HANDLING * load.parcels
    if load.shipped.weekday() >= 5:
        cost += WEEKEND
    return cost


def discounted(cost, account):
    share = Decimal(100 - tariff.DISCOUNTS[account]) / 100
    return int((cost * share).quantize(Decimal(1), rounding=ROUND_HALF_EVEN))


def freight_charge(zone, service, grams, parcels, declared, shipped, account):
    load = Consignment(zone, service, grams, parcels, date.fromisoformat(shipped))
    carriage = discounted(carriage_for(load), account)
    cover = cover_for(declared)
    return carriage + cover
