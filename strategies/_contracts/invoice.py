from .invoice_totals import InvoiceCases as InvoiceCases
