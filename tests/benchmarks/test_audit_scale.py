"""`make bench`: an audit's memory and time, as its file grows. The rows of an id lie far apart."""

import json
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from support import LASTCENT, REFUND
from tabulate import tabulate

pytestmark = pytest.mark.bench

ROWS_AN_ORDER = 4
WRONG_EVERY = 100


def write_export(rows):
    """Each order is refunded in equal quarters, and every hundredth loses a point too many."""
    orders = rows // ROWS_AN_ORDER
    with Path("refunds.csv").open("w") as file:
        file.write("order,earned,order_total,balance,refunds,expected.claws\n")
        for part in range(ROWS_AN_ORDER):
            for order in range(orders):
                quarter = 1 + order % 997
                claw = quarter + (part == 1 and order % WRONG_EVERY == 0)
                total = f'"${4 * quarter + 1:,}.00"'
                file.write(f"order-{order},{4 * quarter},{total},50,{quarter}.25,{claw}\n")
    return orders


def test_a_million_rows():
    figures = []
    for rows in (100_000, 1_000_000):
        orders = write_export(rows)
        flags = f"--contract {REFUND} --id order --decimals 2 --mismatches m.csv --report r.json"
        began, peak, cpu = time.monotonic(), 0, 0
        command = [LASTCENT, "audit", "refunds.csv", *flags.split()]
        process = psutil.Popen(command, stdout=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak, cpu = max(peak, process.memory_info().rss), sum(process.cpu_times()[:2])
            time.sleep(0.05)
        figures.append([f"{rows:,}", f"{time.monotonic() - began:.1f}", f"{cpu:.1f}", peak >> 20])
        audit = json.loads(Path("r.json").read_text())["results"][0]["audit"]
        assert (audit["records"], audit["differing"]) == (orders, orders // WRONG_EVERY)
        assert audit["totals"][0]["net"] == len(Path("m.csv").read_text().splitlines()) - 1
    print("\n" + tabulate(figures, ["audit of rows", "s", "CPU s", "peak MB"]))
