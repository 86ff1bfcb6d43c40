"""beancount, used as a library on a ledger that is loaded from text.

beancount decides whether an entry balances, applies the date cutoff, sums each account and the
subledger, and subtracts the totals. The adapter writes the ledger, counts the balances that are
not empty, and picks and sorts the negative ones. It also refuses an entry with no lines, which
beancount allows.
"""

from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from beancount import loader
from beancount.core import realization
from beancount.core.inventory import Inventory
from beancount.ops import summarize

DAY_ZERO = date(2000, 1, 1)
HEAD = 'plugin "beancount.plugins.auto_accounts"\n'


def entry(day: int, lines: list[Any]) -> str:
    # Each part of an account's name must start with a capital.
    postings = "".join(f"  Assets:{name.title()}  {cents} CENT\n" for name, cents in lines)
    return f"{DAY_ZERO + timedelta(day)} *\n{postings}\n"


def load(book: str, as_of: int | None) -> realization.RealAccount:
    entries, errors, _ = loader.load_string(HEAD + book)
    if errors:
        raise RuntimeError(errors[0].message)
    if as_of is not None:
        # The date given to truncate is exclusive.
        entries = summarize.truncate(entries, DAY_ZERO + timedelta(as_of + 1))
    return realization.realize(entries)


def balance(root: realization.RealAccount, name: str) -> Inventory:
    """The balance of an account and of those under it."""
    return realization.compute_balance(realization.get_or_create(root, f"Assets:{name.title()}"))


def number(inventory: Inventory) -> Decimal:
    return inventory.get_currency_units("CENT").number


def subledger_tieout(x: dict[str, Any]) -> dict[str, Any]:
    accounts = {"control": x["control"]} | {f"sub:{name}": rows for name, rows in x["sub"].items()}
    book = "".join(
        entry(day, [(account, cents), ("offset", -cents)])
        for account, rows in accounts.items()
        for day, cents in rows
    )
    root = load(book, x["as_of"])
    control, subledger = balance(root, "control"), balance(root, "sub")
    customers = {name: balance(root, f"sub:{name}") for name in x["sub"]}
    return {
        "control": number(control),
        "subledger": number(subledger),
        "difference": number(control + -subledger),
        "credit_balances": sorted(name for name, held in customers.items() if number(held) < 0),
        "open_customers": sum(not held.is_empty() for held in customers.values()),
    }


def journal(x: dict[str, Any]) -> list[Decimal | str]:
    book = ""
    results: list[Decimal | str] = []
    for command in x["commands"]:
        if command["op"] == "balance":
            results.append(number(balance(load(book, command["as_of"]), command["account"])))
            continue
        text = entry(command["day"], command["lines"])
        _, errors, _ = loader.load_string(HEAD + text)
        if command["lines"] and not errors:
            book += text
            results.append("ok")
        else:
            results.append("rejected")
    return results
