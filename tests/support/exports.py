"""CSV exports for the tests of `audit`, and the audit itself in this process."""

import csv
from pathlib import Path

from lastcent.conformance._audit.audit import audit
from lastcent.conformance._clock import Clock
from lastcent.conformance._contracts.registry import find_contract
from lastcent.conformance._settings.settings import resolve_settings
from lastcent.conformance._spreadsheets.table import Reading
from lastcent.conformance._stored.sources import Sources


def export(rows, name="export.csv", delimiter=",", encoding="utf-8"):
    """Write rows that are lists, or mappings from headers."""
    if isinstance(rows[0], dict):
        header = list(dict.fromkeys(key for row in rows for key in row))
        rows = [header, *([row.get(key, "") for key in header] for row in rows)]
    with Path(name).open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    return name


def records(contract, *files, **reading):
    return list(Sources(files or ["export.csv"], find_contract(contract), Reading(**reading)))


def audited(contract, *files, **options):
    settings = resolve_settings({"contracts": contract, **options})
    return audit(files or ["export.csv"], settings, Clock())
