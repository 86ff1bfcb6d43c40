"""Faulty implementations of a basket's total. Model-written without sight of the kit."""


def _units(lines, product):
    prices = []
    for line in lines:
        if line["product"] == product:
            prices += [line["price"]] * line["quantity"]
    return prices


def _values(coupons, product, kind):
    return [c["value"] for c in coupons if c["product"] == product and c["kind"] == kind]


def _as_stored(rows):
    return [{**row, "product": row["product"][:32]} for row in rows]


def names_cut_to_column(lines, coupons, member):
    """It keeps 32 characters of a product's name, so long names that differ at the end merge."""
    lines, coupons = _as_stored(lines), _as_stored(coupons)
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


def coupons_see_first_page(lines, coupons, member):
    """It matches coupons against the first 250 lines only."""
    discount = 0
    for product in {coupon["product"] for coupon in coupons}:
        units = sorted(_units(lines[:250], product))
        full = sum(units)
        off = sum(units[: len(units) // 3]) if _values(coupons, product, "three-for-two") else 0
        for percent in _values(coupons, product, "percent"):
            off += ((full - off) * percent + 50) // 100
        off += sum(_values(coupons, product, "cents"))
        discount += min(off, full * 7 // 10)
    due = sum(line["price"] * line["quantity"] for line in lines) - discount
    delivery = 595 if due < (3750 if member else 7500) else 0
    return {"discount": discount, "delivery": delivery, "total": due + delivery}


def largest_percent_first(lines, coupons, member):
    """It applies a product's percent coupons largest first, which moves the roundings."""
    discount = 0
    for product in {coupon["product"] for coupon in coupons}:
        units = sorted(_units(lines, product))
        full = sum(units)
        off = sum(units[: len(units) // 3]) if _values(coupons, product, "three-for-two") else 0
        for percent in sorted(_values(coupons, product, "percent"), reverse=True):
            off += ((full - off) * percent + 50) // 100
        off += sum(_values(coupons, product, "cents"))
        discount += min(off, full * 7 // 10)
    due = sum(line["price"] * line["quantity"] for line in lines) - discount
    delivery = 595 if due < (3750 if member else 7500) else 0
    return {"discount": discount, "delivery": delivery, "total": due + delivery}


def prices_sorted_as_text(lines, coupons, member):
    """It sorts prices as text, so three-for-two can give away a dearer unit."""
    discount = 0
    for product in {coupon["product"] for coupon in coupons}:
        units = sorted(_units(lines, product), key=str)
        full = sum(units)
        off = sum(units[: len(units) // 3]) if _values(coupons, product, "three-for-two") else 0
        for percent in _values(coupons, product, "percent"):
            off += ((full - off) * percent + 50) // 100
        off += sum(_values(coupons, product, "cents"))
        discount += min(off, full * 7 // 10)
    due = sum(line["price"] * line["quantity"] for line in lines) - discount
    delivery = 595 if due < (3750 if member else 7500) else 0
    return {"discount": discount, "delivery": delivery, "total": due + delivery}


def member_threshold_before_coupons(lines, coupons, member):
    """It tests a member's free delivery on the total before discounts."""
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
    delivery = 595 if (due + discount < 3750 if member else due < 7500) else 0
    return {"discount": discount, "delivery": delivery, "total": due + delivery}
