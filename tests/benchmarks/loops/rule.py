"""Two rules with long loops."""

from datetime import timedelta

from lastcent.oracles import Day, Money, Number, oracle, rounded


@oracle(principal=Money(100, 10**9), rate=Number("0.0001", "0.3", places=4), periods=Number(1, 360))
def loan_schedule(principal, rate, periods):
    """Equal monthly payments. Interest is rounded each month, and the last one clears the loan."""
    monthly = rate / 12
    payment = rounded(principal * monthly / (1 - (1 + monthly) ** -periods), "half-up", "payment")
    balance, rows = principal, []
    for period in range(1, periods + 1):
        interest = rounded(balance * monthly, "half-up", "interest")
        repaid = balance if period == periods else min(balance, payment - interest)
        balance -= repaid
        rows.append([interest, repaid, balance])
    return rows


@oracle(
    principal=Money(1, 10**9),
    rate=Number(0, "0.2", places=4),
    opened=Day("2000-01-01", "2030-12-31"),
    days=Number(0, 10_957),
)
def daily_accrual(principal, rate, opened, days):
    """Interest accrues each day at 1/365 of the rate, and is rounded and added on each 1st."""
    balance, accrued = principal, 0
    for day in range(1, days + 1):
        accrued += balance * rate / 365
        if (opened + timedelta(day)).day == 1:
            balance, accrued = balance + rounded(accrued, "half-even", "interest"), 0
    return balance
