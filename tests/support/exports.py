"""CSV exports for the tests of `audit`, and the audit itself in this process."""

import csv
import textwrap
from pathlib import Path

import pytest

from lastcent.conformance import CannotRun
from lastcent.conformance._audit.audit import audit
from lastcent.conformance._clock import Clock
from lastcent.conformance._settings.settings import resolve_settings
from lastcent.conformance._stored.sources import Sources

RULES = """
    from lastcent.oracles import *

    @oracle(amount=Money(0, 10**8))
    def card_fee(amount):
        return rounded(amount * 29 / 1000, "half-up") + 30

    @oracle(amount=Money(0, 10**8), rate=Number(0, 1, places=4))
    def commission(amount, rate):
        return rounded(amount * rate, "half-up")

    @oracle(amounts=ListOf(Money(-10**6, 10**6), 1, 10))
    def running_balance(amounts):
        return [sum(amounts[: at + 1]) for at in range(len(amounts))]

    @oracle(kwh=Number(0, 10**5, places=3), read=Day("2020-01-01", "2030-12-31"))
    def energy(kwh, read):
        return rounded(kwh * (read.year - 2000), "half-up")
"""


def own(contract, lines, rules=RULES, **options):
    """Audit lines between ` / ` under an own rule, with money in major units."""
    # Loading a rule surveys it, so the others are left out.
    blocks, wanted = textwrap.dedent(rules).split("\n\n"), f"def {contract.replace('-', '_')}("
    Path("rules.py").write_text("\n\n".join(b for b in blocks if "def " not in b or wanted in b))
    if lines:
        Path("export.csv").write_text(lines.replace(" / ", "\n") + "\n", "utf-8")
    files = options.pop("files", ())
    return audited(contract, *files, **{"oracles": "rules.py", "decimals": 2} | options)


def refusal(audit, *arguments, **options):
    with pytest.raises(CannotRun) as raised:
        audit(*arguments, **options)
    return str(raised.value)


def export(rows, name="export.csv", delimiter=",", encoding="utf-8"):
    """Write rows that are lists, or mappings from headers."""
    if isinstance(rows[0], dict):
        header = list(dict.fromkeys(key for row in rows for key in row))
        rows = [header, *([row.get(key, "") for key in header] for row in rows)]
    with Path(name).open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    return name


def records(contract, *files, **options):
    settings = resolve_settings({"contracts": contract, **options})
    return list(Sources(files or ["export.csv"], settings, needs_answer=False))


def audited(contract, *files, **options):
    settings = resolve_settings({"contracts": contract, **options})
    return audit(files or ["export.csv"], settings, Clock())
