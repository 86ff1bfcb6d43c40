"""Faulty implementations of a royalty statement. Model-written without sight of the kit."""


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


_RATES = {}


def _remembered_percent(payee):
    key = (payee["name"], payee["share"], payee["country"])
    return _RATES.setdefault(key, _percent(payee["country"], payee["tax_form"]))


def _split_ties_by_position(pool, shares):
    parts = [pool * share // 10_000 for share in shares]
    ranked = sorted(range(len(shares)), key=lambda i: -(pool * shares[i] % 10_000))
    for index in ranked[: pool - sum(parts)]:
        parts[index] += 1
    return parts


def ties_ignore_share(sales, advance, payees):
    """It gives a tied odd cent to the earlier payee, even if a later one has the larger share."""
    net = max(0, sum(sales))
    cut = _cut(net)
    pool = max(0, net - cut - advance)
    answer = {"cut": cut, "recouped": net - cut - pool, "paid": {}, "held": 0, "withheld": 0}
    parts = _split_ties_by_position(pool, [payee["share"] for payee in payees])
    for payee, part in zip(payees, parts, strict=True):
        tax = (part * _percent(payee["country"], payee["tax_form"]) + 50) // 100
        if part >= 2500:
            answer["paid"][payee["name"]] = part - tax
            answer["withheld"] += tax
        else:
            answer["held"] += part
    return answer


def minimum_after_tax(sales, advance, payees):
    """It holds a part over if it is under the minimum after tax, not before."""
    net = max(0, sum(sales))
    cut = _cut(net)
    pool = max(0, net - cut - advance)
    answer = {"cut": cut, "recouped": net - cut - pool, "paid": {}, "held": 0, "withheld": 0}
    parts = _split(pool, [payee["share"] for payee in payees])
    for payee, part in zip(payees, parts, strict=True):
        tax = (part * _percent(payee["country"], payee["tax_form"]) + 50) // 100
        if part - tax >= 2500:
            answer["paid"][payee["name"]] = part - tax
            answer["withheld"] += tax
        else:
            answer["held"] += part
    return answer


def batch_drops_a_sale(sales, advance, payees):
    """It adds sales in batches of 1,000, and loses the last sale of each full batch."""
    net = max(0, sum(sum(sales[at : at + 999]) for at in range(0, len(sales), 1000)))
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


def stale_tax_form(sales, advance, payees):
    """It remembers a payee's tax rate between calls, and misses a change of tax form."""
    net = max(0, sum(sales))
    cut = _cut(net)
    pool = max(0, net - cut - advance)
    answer = {"cut": cut, "recouped": net - cut - pool, "paid": {}, "held": 0, "withheld": 0}
    parts = _split(pool, [payee["share"] for payee in payees])
    for payee, part in zip(payees, parts, strict=True):
        tax = (part * _remembered_percent(payee) + 50) // 100
        if part >= 2500:
            answer["paid"][payee["name"]] = part - tax
            answer["withheld"] += tax
        else:
            answer["held"] += part
    return answer


def accounts_ignore_case(sales, advance, payees):
    """It finds a payee's account without regard to case, so two payees can be paid as one."""
    net = max(0, sum(sales))
    cut = _cut(net)
    pool = max(0, net - cut - advance)
    answer = {"cut": cut, "recouped": net - cut - pool, "paid": {}, "held": 0, "withheld": 0}
    parts = _split(pool, [payee["share"] for payee in payees])
    accounts = {}
    for payee, part in zip(payees, parts, strict=True):
        tax = (part * _percent(payee["country"], payee["tax_form"]) + 50) // 100
        if part >= 2500:
            name = accounts.setdefault(payee["name"].lower(), payee["name"])
            answer["paid"][name] = answer["paid"].get(name, 0) + part - tax
            answer["withheld"] += tax
        else:
            answer["held"] += part
    return answer
