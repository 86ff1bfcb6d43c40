POINTS = {"basic": 1200, "plus": 950, "pro": 725}
_memo = {}


def commission(amount, plan):
    points = POINTS[plan]
    return (amount * points + 5000) // 10_000
