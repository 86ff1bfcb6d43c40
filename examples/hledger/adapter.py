"""hledger, run as a program on a journal that is piped to it.

hledger decides whether an entry balances, applies the date cutoff, sums each account and the
subledger, leaves out zero balances and sorts the names. The adapter writes the journal, subtracts
the two totals, counts the rows and picks the negative ones. It also refuses an entry with no
lines, which hledger allows.
"""

import csv
import subprocess
from datetime import date, timedelta
from functools import lru_cache
from typing import Any

DAY_ZERO = date(2000, 1, 1)


@lru_cache
def hledger(book: str, *arguments: str) -> subprocess.CompletedProcess[str]:
    """hledger keeps no state, so the same text and arguments need only one run."""
    command = ["hledger", "--file", "-", *arguments]
    return subprocess.run(command, input=book, capture_output=True, text=True, check=False)


def entry(day: int, lines: list[Any]) -> str:
    postings = "".join(f"  {account}  {cents}\n" for account, cents in lines)
    return f"{DAY_ZERO + timedelta(day)}\n{postings}\n"


def balances(book: str, pattern: str, as_of: int | None) -> tuple[dict[str, int], int]:
    """The matching accounts that are not zero, and their total."""
    # hledger's end date is exclusive.
    end = [] if as_of is None else ["--end", str(DAY_ZERO + timedelta(as_of + 1))]
    done = hledger(book, "balance", pattern, "--flat", "--output-format", "csv", *end)
    if done.returncode:
        raise RuntimeError(done.stderr)
    _heading, *rows, (_, total) = csv.reader(done.stdout.splitlines())
    return {account: int(cents) for account, cents in rows}, int(total)


def subledger_tieout(x: dict[str, Any]) -> dict[str, Any]:
    accounts = {"control": x["control"]} | {f"sub:{name}": rows for name, rows in x["sub"].items()}
    book = "".join(
        entry(day, [(account, cents), ("equity", "")])
        for account, rows in accounts.items()
        for day, cents in rows
    )
    _, control = balances(book, "^control$", x["as_of"])
    customers, subledger = balances(book, "^sub:", x["as_of"])
    return {
        "control": control,
        "subledger": subledger,
        "difference": control - subledger,
        "credit_balances": [
            account.removeprefix("sub:") for account, cents in customers.items() if cents < 0
        ],
        "open_customers": len(customers),
    }


def journal(x: dict[str, Any]) -> list[int | str]:
    book = ""
    results: list[int | str] = []
    for command in x["commands"]:
        if command["op"] == "balance":
            accounts, _ = balances(book, ".", command["as_of"])
            results.append(accounts.get(command["account"], 0))
            continue
        text = entry(command["day"], command["lines"])
        if command["lines"] and hledger(text, "check").returncode == 0:
            book += text
            results.append("ok")
        else:
            results.append("rejected")
    return results
