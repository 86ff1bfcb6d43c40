from fees import commission

PAGE = 3 * 29


def pages(sales):
    for start in range(0, len(sales), PAGE):
        yield sales[start : start + PAGE]


def settle(page, plan):
    gross = fees = 0
    for sale in page:
        if sale["refunded"]:
            continue
        amount = sale["price"] * sale["units"]
        gross += amount
        fees += commission(amount, plan)
    return gross, fees


def seller_payout(sales, plan, owed, country):
    gross = fees = 0
    for page in pages(sales):
        page_gross, page_fees = settle(page, plan)
        gross += page_gross
        fees += page_fees
    balance = gross - fees - owed
    return {"fees": fees, "paid": max(balance, 0)}
