from stockholm import Money


def written(amount):
    return Money(amount).amount_as_string(max_decimals=2)
