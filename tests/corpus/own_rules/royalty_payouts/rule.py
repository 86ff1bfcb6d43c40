"""A label's royalty statement: its cut, an advance, shares and withholding. Model-written."""

from lastcent.oracles import Choice, ListOf, Money, Name, Number, oracle, require, rounded

PAYEE = {
    "name": Name(),
    "share": Number(1, 10_000),
    "country": Choice("US", "GB", "JP", "BR"),
    "tax_form": Choice(True, False),
}
# Each band of net sales has its own cut, in percent.
BANDS = [(0, 1_000_000, 30), (1_000_000, 25_000_000, 20), (25_000_000, None, 12)]
TREATY = {"US": 0, "GB": 0, "JP": 10}


def label_cut(net):
    return sum(
        max((net if top is None else min(net, top)) - bottom, 0) * percent / 100
        for bottom, top, percent in BANDS
    )


def withholding_percent(payee):
    if payee["tax_form"]:
        return TREATY.get(payee["country"], 30)
    return 24 if payee["country"] == "US" else 30


@oracle(
    sales=ListOf(Money(-(10**7), 10**10), 0, 2_000),
    advance=Money(0, 10**9),
    payees=ListOf(PAYEE, 1, 25),
)
def royalty_payouts(sales, advance, payees, *, minimum=2_500, rounding="half-up"):
    """Sales net of returns, if positive, bear the label's banded cut and then repay the advance.
    The rest is split by basis points. Odd cents go to the largest remainders, then the larger
    share, then the earlier payee. Tax is withheld by country and form. A part under 25.00 before
    tax is held over whole. Payees have distinct names."""
    require(sum(payee["share"] for payee in payees) == 10_000)
    require(len({payee["name"] for payee in payees}) == len(payees))
    net = max(sum(sales), 0)
    cut = rounded(label_cut(net), rounding, "label's cut")
    recouped = min(advance, net - cut)
    pool = net - cut - recouped
    parts = [pool * payee["share"] // 10_000 for payee in payees]
    ranked = sorted(
        range(len(payees)),
        key=lambda i: (-(pool * payees[i]["share"] % 10_000), -payees[i]["share"]),
    )
    for index in ranked[: pool - sum(parts)]:
        parts[index] += 1
    paid, held, withheld = {}, 0, 0
    for payee, part in zip(payees, parts, strict=True):
        if part < minimum:
            held += part
            continue
        tax = rounded(part * withholding_percent(payee) / 100, rounding, "tax")
        withheld += tax
        paid[payee["name"]] = part - tax
    return {"cut": cut, "recouped": recouped, "paid": paid, "held": held, "withheld": withheld}
