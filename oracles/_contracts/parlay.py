from .parlay_settlement import ParlaySettlement as ParlaySettlement
