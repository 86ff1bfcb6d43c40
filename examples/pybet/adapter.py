"""pybet reads, converts, rounds and writes the price. The adapter only picks the methods."""

from pybet import Odds

READ = {"decimal": Odds, "american": Odds.moneyline, "fractional": Odds.fractional}
WRITE = {"decimal": str, "american": Odds.to_moneyline, "fractional": Odds.to_fractional}


def odds_conversion(price: str, source: str, target: str) -> str:
    return WRITE[target](READ[source](price))
