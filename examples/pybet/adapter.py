"""pybet converts prices and settles bets. The adapter only picks the methods."""

from decimal import Decimal
from typing import Any

from pybet import Odds
from pybet.bets import Accumulator

READ = {"decimal": Odds, "american": Odds.moneyline, "fractional": Odds.fractional}
WRITE = {"decimal": str, "american": Odds.to_moneyline, "fractional": Odds.to_fractional}
WON = {"win": lambda: True, "lose": lambda: False}


def odds_conversion(price: str, source: str, target: str) -> str:
    return WRITE[target](READ[source](price))


def bet_settlement(x: dict[str, Any]) -> dict[str, Decimal]:
    legs = [(Odds(leg["price"]), WON[leg["result"]]) for leg in x["legs"]]
    bet = Accumulator(Decimal(x["stake"]).scaleb(-2), legs)
    # pybet takes one deduction for the whole bet, in percent, as an int or a Decimal.
    percent = Decimal(x["legs"][0]["deduction"]) * 100
    payout = bet.settle(rf=percent if percent % 1 else int(percent))
    return {"staked": bet.stake.scaleb(2), "payout": payout.scaleb(2)}
