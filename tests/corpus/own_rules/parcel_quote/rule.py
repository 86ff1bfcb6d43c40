"""A carrier's price for a parcel, from its zone and weight table. Model-written."""

import math
from fractions import Fraction

from lastcent.oracles import Choice, Day, Money, Number, oracle, require, rounded

BRACKETS = [500, 1_000, 2_000, 5_000, 10_000, 20_000]
PRICES = {
    "local": [395, 475, 590, 845, 1_190, 1_750],
    "national": [520, 640, 815, 1_195, 1_720, 2_590],
    "islands": [890, 1_120, 1_480, 2_260, 3_410, 5_300],
}
PER_EXTRA_KILO = {"local": 65, "national": 110, "islands": 245}
SIDE = Number(1, 200)


def table_price(zone, grams):
    for most, price in zip(BRACKETS, PRICES[zone], strict=True):
        if grams <= most:
            return price
    return PRICES[zone][-1] + PER_EXTRA_KILO[zone] * math.ceil((grams - BRACKETS[-1]) / 1000)


def in_peak(day):
    return (day.month, day.day) >= (11, 15) or (day.month, day.day) <= (1, 6)


@oracle(
    zone=Choice(*PRICES),
    kilos=Number("0.001", "70", places=3),
    box={"length": SIDE, "width": SIDE, "height": SIDE},
    declared=Money(0, 5_000_000),
    shipped=Day("2022-01-01", "2032-12-31"),
    service=Choice(None, "express", "saturday"),
)
def parcel_quote(zone, kilos, box, declared, shipped, service, *, fuel=Fraction(145, 1000)):
    """The table prices the greater of the weight and a gram for each 5 cubic centimetres. Express
    costs 60% more. Saturday delivery costs 12.00, for Friday parcels off the islands only. Fuel is
    14.5% of that freight. A parcel over 120 cm long, or 300 cm in length and girth, pays 18.50,
    or 45.00 from 15 November to 6 January. Cover costs 0.85 for each started 100.00 past the first,
    and at least 2.55 if any is due. Length and girth may not pass 400 cm."""
    short, middle, longest = sorted(box.values())
    size = longest + 2 * (short + middle)
    require(size <= 400)
    require(service != "saturday" or (shipped.weekday() == 4 and zone != "islands"))
    freight = table_price(zone, max(kilos * 1000, short * middle * longest / 5))
    if service == "express":
        freight = rounded(freight * 16 / 10, "half-up", "express")
    elif service == "saturday":
        freight += 1_200
    oversize = 0
    if longest > 120 or size > 300:
        oversize = 4_500 if in_peak(shipped) else 1_850
    cover = max(255, 85 * math.ceil((declared - 10_000) / 10_000)) if declared > 10_000 else 0
    return freight + rounded(freight * fuel, "half-up", "fuel") + oversize + cover
