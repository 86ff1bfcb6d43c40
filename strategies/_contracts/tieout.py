from .subledger_tieout import TieoutCases as TieoutCases
