"""A right implementation of a royalty statement. Model-written."""


def _cut(net):
    return (min(30 * net, 20 * net + 10_000_000, 12 * net + 210_000_000) + 50) // 100


def _percent(country, tax_form):
    if country == "US":
        return 0 if tax_form else 24
    if tax_form and country != "BR":
        return 10 if country == "JP" else 0
    return 30


def _split(pool, shares):
    parts = [pool * share // 10_000 for share in shares]
    while sum(parts) < pool:
        owed = [(pool * s - 10_000 * part, s) for s, part in zip(shares, parts, strict=True)]
        parts[owed.index(max(owed))] += 1
    return parts


def royalty_payouts(sales, advance, payees):
    net = max(0, sum(sales))
    cut = _cut(net)
    pool = max(0, net - cut - advance)
    answer = {"cut": cut, "recouped": net - cut - pool, "paid": {}, "held": 0, "withheld": 0}
    parts = _split(pool, [payee["share"] for payee in payees])
    for payee, part in zip(payees, parts, strict=True):
        tax = (part * _percent(payee["country"], payee["tax_form"]) + 50) // 100
        if part >= 2500:
            answer["paid"][payee["name"]] = part - tax
            answer["withheld"] += tax
        else:
            answer["held"] += part
    return answer
