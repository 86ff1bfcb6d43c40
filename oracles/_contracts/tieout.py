from .subledger_tieout import SubledgerTieout as SubledgerTieout
