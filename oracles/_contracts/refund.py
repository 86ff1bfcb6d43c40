from .refund_clawback import RefundClawback as RefundClawback
