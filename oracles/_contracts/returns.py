from .partial_refund import PartialRefund as PartialRefund
