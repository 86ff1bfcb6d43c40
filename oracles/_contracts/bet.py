from .bet_settlement import BetSettlement as BetSettlement
