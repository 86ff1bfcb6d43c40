from lastcent.oracles import Money, oracle, rounded


@oracle(amount=Money(1, 10**6))
def card_fee(amount):
    return rounded(amount * 29 / 1000, "half-up") + 30
