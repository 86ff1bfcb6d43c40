"""A right implementation of a basket's total. Model-written."""


def _units(lines, product):
    prices = []
    for line in lines:
        if line["product"] == product:
            prices += [line["price"]] * line["quantity"]
    return prices


def _values(coupons, product, kind):
    return [c["value"] for c in coupons if c["product"] == product and c["kind"] == kind]


def basket_total(lines, coupons, member):
    discount = 0
    for product in {coupon["product"] for coupon in coupons}:
        units = sorted(_units(lines, product))
        full = sum(units)
        off = sum(units[: len(units) // 3]) if _values(coupons, product, "three-for-two") else 0
        for percent in _values(coupons, product, "percent"):
            off += ((full - off) * percent + 50) // 100
        off += sum(_values(coupons, product, "cents"))
        discount += min(off, full * 7 // 10)
    due = sum(line["price"] * line["quantity"] for line in lines) - discount
    delivery = 595 if due < (3750 if member else 7500) else 0
    return {"discount": discount, "delivery": delivery, "total": due + delivery}
