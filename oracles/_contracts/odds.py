from .odds_conversion import OddsConversion as OddsConversion
