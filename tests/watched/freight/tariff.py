from bisect import bisect_right

BANDS = [250, 500, 750]
RATES = {
    ("city", "economy"): (90, 83, 76, 69),
    ("city", "standard"): (110, 103, 96, 89),
    ("city", "express"): (130, 123, 116, 109),
    ("city", "overnight"): (150, 143, 136, 129),
    ("region", "economy"): (125, 118, 111, 104),
    ("region", "standard"): (145, 138, 131, 124),
    ("region", "express"): (165, 158, 151, 144),
    ("region", "overnight"): (185, 178, 171, 164),
    ("nation", "economy"): (160, 153, 146, 139),
    ("nation", "standard"): (180, 173, 166, 159),
    ("nation", "express"): (200, 193, 186, 179),
    ("nation", "overnight"): (220, 213, 206, 199),
    ("border", "economy"): (195, 188, 181, 174),
    ("border", "standard"): (215, 208, 201, 194),
    ("border", "express"): (235, 228, 221, 214),
    ("border", "overnight"): (255, 248, 241, 234),
    ("overseas", "economy"): (230, 223, 216, 209),
    ("overseas", "standard"): (250, 243, 236, 229),
    ("overseas", "express"): (270, 263, 256, 249),
    ("overseas", "overnight"): (290, 283, 276, 269),
    ("remote", "economy"): (265, 258, 251, 244),
    ("remote", "standard"): (285, 278, 271, 264),
    ("remote", "express"): (305, 298, 291, 284),
    ("remote", "overnight"): (325, 318, 311, 304),
}
DISCOUNTS = {"retail": 0, "trade": 5, "partner": 12}


def rate_for(zone, service, kilos):
    return RATES[zone, service][bisect_right(BANDS, kilos)]
