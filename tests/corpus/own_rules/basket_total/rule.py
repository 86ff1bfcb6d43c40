"""A basket's total after stacked coupons on named products. Model-written."""

from typing import Literal

from lastcent.oracles import Choice, ListOf, Money, Name, Number, oracle, require, rounded

LINE = {"product": Name(), "price": Money(1, 500_000), "quantity": Number(1, 99)}
COUPON = {
    "product": Name(),
    "kind": Choice("percent", "cents", "three-for-two"),
    "value": Number(1, 5_000),
}
ORDER = ["three-for-two", "percent", "cents"]
FREE_DELIVERY_FROM = 7_500
DELIVERY = 595


@oracle(lines=ListOf(LINE, 1, 300), coupons=ListOf(COUPON, 0, 8), member=Choice(False, True))
def basket_total(
    lines, coupons, member, *, most_off=70, stacking: Literal["by-kind", "as-given"] = "by-kind"
):
    """A coupon applies to all lines whose product is exactly its own. Three-for-two comes first,
    once a product, and gives the cheapest third of the units. Percent coupons follow, each on what
    is left and rounded half up, and then cents coupons. No product loses over 70%, rounded down.
    Delivery is free from 75.00 after discounts, or from half of that for members."""
    require(all(coupon["value"] <= 100 for coupon in coupons if coupon["kind"] == "percent"))
    if stacking == "by-kind":
        coupons = sorted(coupons, key=lambda coupon: ORDER.index(coupon["kind"]))
    products = {}
    for line in lines:
        products.setdefault(line["product"], []).append(line)
    goods = discount = 0
    for product, rows in products.items():
        full = left = sum(row["price"] * row["quantity"] for row in rows)
        free = sum(row["quantity"] for row in rows) // 3
        for coupon in coupons:
            if coupon["product"] != product:
                continue
            if coupon["kind"] == "percent":
                left -= rounded(left * coupon["value"] / 100, "half-up", "percent off")
            elif coupon["kind"] == "cents":
                left -= coupon["value"]
            else:
                for row in sorted(rows, key=lambda row: row["price"]):
                    given = min(free, row["quantity"])
                    left -= given * row["price"]
                    free -= given
        goods += full
        discount += min(full - left, rounded(full * most_off / 100, "floor", "most off"))
    threshold = FREE_DELIVERY_FROM / 2 if member else FREE_DELIVERY_FROM
    delivery = 0 if goods - discount >= threshold else DELIVERY
    return {"discount": discount, "delivery": delivery, "total": goods - discount + delivery}
