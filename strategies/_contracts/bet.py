from .bet_settlement import BetCases as BetCases
