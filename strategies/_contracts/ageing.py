from .receivables_ageing import AgeingCases as AgeingCases
