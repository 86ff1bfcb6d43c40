from .partial_refund import ReturnCases as ReturnCases
