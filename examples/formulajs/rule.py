"""A spreadsheet's PMT: the level payment that settles a loan."""

from lastcent.oracles import Choice, Number, oracle, within


@oracle(
    rate=Number(0, "0.03", places=5),
    periods=Number(1, 480),
    loan=Number(1, 10**7, places=2),
    balloon=Number(0, 10**7, places=2),
    in_advance=Choice(0, 1),
)
def payment(rate, periods, loan, balloon, in_advance):
    """The loan, the payments and the balloon sum to zero, once each has earned its interest."""
    growth = (1 + rate) ** periods
    annuity = (growth - 1) / rate * (1 + rate * in_advance) if rate else periods
    return within(-(loan * growth + balloon) / annuity, rel=1e-9)
