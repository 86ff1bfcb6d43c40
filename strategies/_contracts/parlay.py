from .parlay_settlement import ParlayCases as ParlayCases
