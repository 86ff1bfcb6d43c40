def card_fee(amount):
    return amount * 29 // 1000 + 30
