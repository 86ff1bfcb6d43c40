from datetime import date, timedelta
from fractions import Fraction

from tax import withheld


class Deposit:
    def __init__(self, principal, rate, opened, days, basis):
        self.principal, self.rate, self.basis = principal, Fraction(rate), basis
        self.opened = date.fromisoformat(opened)
        self.matures = self.opened + timedelta(days)

    def term(self):
        return (self.matures - self.opened).days

    def interest(self):
        yearly = self.principal * self.rate
        return round(yearly * self.term() / self.basis)


_memo = {}


def net_interest(principal, rate, opened, days, basis, resident):
    deposit = Deposit(principal, rate, opened, days, basis)
    gross = deposit.interest()
    return gross - withheld(gross, resident)
