"""A slow ledger that fails in several ways at once, as one on an ORM does."""

from lastcent import oracles


class EntryRefused(Exception):
    pass


def fussy_ledger(case):
    """It refuses far days and a second close on purpose, takes an entry with no lines, and has one
    defect: closing a day raises KeyError if an account's lines up to it cancel out."""
    results, sums, closed = oracles.journal(case), {}, set()
    for index, command in enumerate(case["commands"]):
        if command["op"] != "balance" and command["day"] > 9000:
            raise EntryRefused("the date is in the future")
        if command["op"] == "post" and not command["lines"] and results[index] == "rejected":
            results[index] = "ok"
        elif command["op"] == "post" and results[index] == "ok":
            for account, amount in command["lines"]:
                sums.setdefault(account, []).append((command["day"], amount))
        elif command["op"] == "reverse" and results[index] == "ok":
            post = next(c for c in case["commands"] if c.get("id") == command["of"])
            for account, amount in post.get("lines", ()):
                sums.setdefault(account, []).append((command["day"], -amount))
        elif command["op"] == "close":
            if command["day"] in closed:
                raise ValueError("the day is closed already")
            closed.add(command["day"])
            for account, lines in sums.items():
                due = [amount for day, amount in lines if day <= command["day"]]
                if any(due) and not sum(due):
                    raise KeyError(account)
    return results
