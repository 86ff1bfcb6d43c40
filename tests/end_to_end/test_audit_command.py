"""`audit`, and `replay` of the same CSV, through the command line."""

import shlex

import openpyxl
from support import REFUND, adapter, reported, run, write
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
    assert done.status == 0 and "PASS: 2 records compared, and none differs" in done.text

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
    for saving in (["--shrink-time", 0], ["--shrink-time", 0, "--no-save"]):
        done = reported("replay", name, *FLAGS, "--target", "adapter.py", *saving)
        assert (done.status, done.failure["input"]["order_total"]) == (1, 125050)
        assert run(*shlex.split(done.failure["repeat"])[1:], "--shrink-time", 0).status == 1


RULE = """
    from lastcent.oracles import Day, ListOf, Money, Number, oracle, rounded

    LINE = {"price": Money(1, 10**6), "rate": Number(0, 100, places=2)}

    @oracle(lines=ListOf(LINE, 1, 5), sold=Day("2020-01-01", "2030-01-01"))
    def order_total(lines, sold, *, rounding="half-up"):
        "VAT is rounded on each line. A point is earned for each whole unit, and two on a Sunday."
        vats = [rounded(line["price"] * line["rate"] / 100, rounding) for line in lines]
        due = sum(vats) + sum(line["price"] for line in lines)
        return {"vats": vats, "due": due, "points": due // 100 * (2 if sold.weekday() == 6 else 1)}
"""
SALES = [
    ["id", "sold", "lines.price", "lines.rate", "expected.vats", "expected.due", "expected.points"],
    ["a", "15/03/2026", "10,00", "19", "1,90", "13", 26],
    ["b", "02/03/2026", "20.000,00", "0", "0,00", "20000", 20000],
    ["a", "", "1,00", "9,5", "0,10", "", ""],
]


def test_an_own_rule_whose_answer_has_no_units():
    write("rule.py", RULE)
    flags = [export(SALES, delimiter=";"), "--oracle", "rule.py", "--contract", "order-total"]
    flags += ["--id", "id", "--decimals", 2]
    done = run("audit", *flags)
    assert done.status == 2 and "--unit due=money" in done.text

    done = reported("audit", *flags, "--unit", "due=money")
    assert (done.status, done.result["cases"], done.result["unchecked_fields"]) == (0, 2, [])
    units = done.result["audit"]["export"]["units"]
    assert units == {"expected.vats": "money", "expected.points": "count"}

    done = run("audit", *flags, "--unit", "due=money", "--rule", "rounding=floor")
    assert done.status == 1 and "vats 1 too high +0.01" in done.text
    assert "rounding=half-up" in done.text


def test_a_workbook_is_audited_as_a_table_of_the_config_describes_it():
    book = openpyxl.Workbook()
    for row in (["Order", "Quantity", "Price", "Total"], ["A1", 2, 10, 24], ["A2", 1, 9.99, 12]):
        book.active.append(row)
    book.save("orders.xlsx")
    write(
        "lastcent.toml",
        """
        [audits.orders]
        contract = "invoice-totals"
        id = "Order"
        decimals = 2
        column = ["lines.quantity=Quantity", "lines.price=Price", "expected.gross=Total"]
        set = ["lines.percent_off=0", "lines.amount_off=0", "discount=0", "inclusive=no"]
        """,
    )
    done = reported("audit", "orders.xlsx", "--as", "orders", "--set", "lines.rate=20%")
    assert (done.status, done.result["cases"], done.result["audit"]["ids"]) == (1, 2, ["A2"])
