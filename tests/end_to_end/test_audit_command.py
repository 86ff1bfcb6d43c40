"""`audit`, and `replay` of the same CSV, through the command line."""

import shlex

from support import REFUND, adapter, reported, run
from support.exports import export

ORDERS = [
    ["Erstattungen März"],
    [],
    ["Order", "Points", "Order Total", "Balance", "Refund", "Expected Claws"],
    ["A1", 10, "3,00 €", 8, "1,00 €", 3],
    ["A2", 1250, "1.250,50 €", 2000, "600,25 €", 600],
    ["A1", 10, "3,00 €", 8, "1,00 €", 4],
]
FLAGS = ["--contract", REFUND, "--id", "order", "--decimals", 2]
FLAGS += ["--column", "earned=Points", "--column", "refunds=Refund"]


def saved_by_excel(rows):
    return export(rows, delimiter=";", encoding="cp1252")


def test_the_three_statuses_and_a_stored_report():
    done = run("audit", saved_by_excel(ORDERS), *FLAGS)
    assert done.status == 0 and done.text.endswith("PASS: 2 records compared, and none differs")

    wrong = saved_by_excel([*ORDERS[:-1], [*ORDERS[-1][:-1], 3]])
    done = run("audit", wrong, *FLAGS, "--report", "audit.json")
    assert done.status == 1 and "-1 point the member keeps too much" in done.text
    assert run("render", "audit.json").out == done.out

    done = run("audit", saved_by_excel([*ORDERS, ["A3", "1.234", 1, 1, 1, 1]]), *FLAGS)
    assert (
        done.status == 2 and "export.csv, line 7, column Points: '1.234' is ambiguous" in done.err
    )


def test_replay_sends_the_same_records_to_a_target_and_its_repeat_command_works():
    name = saved_by_excel(ORDERS)
    adapter("refund_clawback = right.refund_clawback")
    done = reported("replay", name, *FLAGS, "--target", "adapter.py")
    assert (done.status, done.result["cases"], done.result["warnings"]) == (0, 2, [])

    adapter("""
        def refund_clawback(x):
            assert x["order_total"] != 125050
            return right.refund_clawback(x)
    """)
    for saving in ([], ["--no-save"]):
        done = reported("replay", name, *FLAGS, "--target", "adapter.py", *saving)
        assert (done.status, done.failure["input"]["order_total"]) == (1, 125050)
        assert run(*shlex.split(done.failure["repeat"])[1:]).status == 1
