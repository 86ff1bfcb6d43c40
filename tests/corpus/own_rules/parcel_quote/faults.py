"""Faulty implementations of a parcel's price. Model-written without sight of the kit."""

from bisect import bisect_left
from decimal import Decimal

_GRAMS = (500, 1000, 2000, 5000, 10000, 20000)
_TARIFF = {
    "local": (395, 475, 590, 845, 1190, 1750, 65),
    "national": (520, 640, 815, 1195, 1720, 2590, 110),
    "islands": (890, 1120, 1480, 2260, 3410, 5300, 245),
}


def _freight(zone, grams):
    row, column = _TARIFF[zone], bisect_left(_GRAMS, grams)
    return row[column] if column < 6 else row[5] + row[6] * ((grams - 19001) // 1000)


def volume_weight_rounded_down(zone, kilos, box, declared, shipped, service):
    """It drops the part gram of the volume weight, so a box just past a bracket stays in it."""
    longest = max(box.values())
    size = 2 * sum(box.values()) - longest
    volume = box["length"] * box["width"] * box["height"]
    grams = max(int(Decimal(kilos) * 1000), volume // 5)
    freight = _freight(zone, grams)
    if service == "express":
        freight = (freight * 16 + 5) // 10
    if service == "saturday":
        freight += 1200
    total = (freight * 1145 + 500) // 1000
    if longest > 120 or size > 300:
        total += 1850 if "01-06" < shipped[5:] < "11-15" else 4500
    hundreds = (declared - 1) // 10000
    if hundreds > 0:
        total += 85 * max(hundreds, 3)
    return total


def peak_ends_a_day_early(zone, kilos, box, declared, shipped, service):
    """It leaves 6 January out of the peak season for oversize parcels."""
    longest = max(box.values())
    size = 2 * sum(box.values()) - longest
    volume = box["length"] * box["width"] * box["height"]
    grams = max(int(Decimal(kilos) * 1000), (volume + 4) // 5)
    freight = _freight(zone, grams)
    if service == "express":
        freight = (freight * 16 + 5) // 10
    if service == "saturday":
        freight += 1200
    total = (freight * 1145 + 500) // 1000
    if longest > 120 or size > 300:
        total += 1850 if "01-06" <= shipped[5:] < "11-15" else 4500
    hundreds = (declared - 1) // 10000
    if hundreds > 0:
        total += 85 * max(hundreds, 3)
    return total


def girth_limit_inclusive(zone, kilos, box, declared, shipped, service):
    """It counts a length and girth of exactly 300 cm as oversize."""
    longest = max(box.values())
    size = 2 * sum(box.values()) - longest
    volume = box["length"] * box["width"] * box["height"]
    grams = max(int(Decimal(kilos) * 1000), (volume + 4) // 5)
    freight = _freight(zone, grams)
    if service == "express":
        freight = (freight * 16 + 5) // 10
    if service == "saturday":
        freight += 1200
    total = (freight * 1145 + 500) // 1000
    if longest > 120 or size >= 300:
        total += 1850 if "01-06" < shipped[5:] < "11-15" else 4500
    hundreds = (declared - 1) // 10000
    if hundreds > 0:
        total += 85 * max(hundreds, 3)
    return total


def float_fuel(zone, kilos, box, declared, shipped, service):
    """It works out fuel in floats, so some half cents round down."""
    longest = max(box.values())
    size = 2 * sum(box.values()) - longest
    volume = box["length"] * box["width"] * box["height"]
    grams = max(int(Decimal(kilos) * 1000), (volume + 4) // 5)
    freight = _freight(zone, grams)
    if service == "express":
        freight = (freight * 16 + 5) // 10
    if service == "saturday":
        freight += 1200
    total = freight + int(freight * 0.145 + 0.5)
    if longest > 120 or size > 300:
        total += 1850 if "01-06" < shipped[5:] < "11-15" else 4500
    hundreds = (declared - 1) // 10000
    if hundreds > 0:
        total += 85 * max(hundreds, 3)
    return total


def saturday_skips_oversize(zone, kilos, box, declared, shipped, service):
    """It chains the oversize fee to the Saturday test, so a Saturday parcel never pays it."""
    longest = max(box.values())
    size = 2 * sum(box.values()) - longest
    volume = box["length"] * box["width"] * box["height"]
    grams = max(int(Decimal(kilos) * 1000), (volume + 4) // 5)
    freight = _freight(zone, grams)
    if service == "express":
        freight = (freight * 16 + 5) // 10
    oversize = 0
    if service == "saturday":
        freight += 1200
    elif longest > 120 or size > 300:
        oversize = 1850 if "01-06" < shipped[5:] < "11-15" else 4500
    total = (freight * 1145 + 500) // 1000 + oversize
    hundreds = (declared - 1) // 10000
    if hundreds > 0:
        total += 85 * max(hundreds, 3)
    return total
