from .odds_conversion import OddsCases as OddsCases
