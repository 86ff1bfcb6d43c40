from .invoice_totals import InvoiceTotals as InvoiceTotals
