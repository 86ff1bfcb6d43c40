"""What a marketplace pays a seller for a list of sales. Model-written."""

from lastcent.oracles import Choice, ListOf, Money, Name, Number, oracle, rounded


@oracle(
    sales=ListOf(
        {"price": Money(1, 10**8), "units": Number(1, 500), "refunded": Choice(False, True)}, 0, 400
    ),
    plan=Choice("basic", "plus", "pro"),
    owed=Money(0, 10**9),
    country=Name(),
)
def seller_payout(sales, plan, owed, country):
    points = {"basic": 1200, "plus": 950, "pro": 725}[plan]
    kept = [sale["price"] * sale["units"] for sale in sales if not sale["refunded"]]
    fees = sum(rounded(amount * points / 10_000, "half-up") for amount in kept)
    return {"fees": fees, "paid": max(0, sum(kept) - fees - owed)}
