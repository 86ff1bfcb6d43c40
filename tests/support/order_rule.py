"""An own rule with a list, a rounding and a house rule, for several test files."""

from lastcent.oracles import ListOf, Money, Number, oracle, rounded

LINE = {"price": Money(1, 10**8), "quantity": Number(1, 500), "rate": Number(0, 100, places=2)}


@oracle(lines=ListOf(LINE, 1, 200), voucher=Money(0, 10**9))
def order_total(lines, voucher, *, rounding="half-up"):
    """VAT is rounded on each line. A voucher pays at most the whole order."""
    nets = [line["price"] * line["quantity"] for line in lines]
    taxes = (net * line["rate"] / 100 for net, line in zip(nets, lines, strict=True))
    vat = sum(rounded(tax, rounding, "VAT") for tax in taxes)
    gross = sum(nets) + vat
    return {"vat": vat, "due": gross - min(voucher, gross)}
