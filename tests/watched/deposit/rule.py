"""Interest on a term deposit, after tax. Model-written."""

from lastcent.oracles import Choice, Day, Money, Number, oracle, rounded


@oracle(
    principal=Money(1, 10**11),
    rate=Number("0", "0.25", places=4),
    opened=Day("2015-01-01", "2035-12-31"),
    days=Number(1, 3650),
    basis=Choice(360, 365),
    resident=Choice(True, False),
)
def net_interest(principal, rate, opened, days, basis, resident):
    gross = rounded(principal * rate * days / basis, "half-even")
    return gross - rounded(gross * (20 if resident else 15) / 100, "floor")
