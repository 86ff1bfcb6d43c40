from .refund_clawback import RefundCases as RefundCases
