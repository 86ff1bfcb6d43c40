"""`compare --since` on annotated functions, with no oracle and no new file."""

import pytest
from support import check, inside, needs, reported, run, write

OLD = """
from dataclasses import dataclass
from datetime import date
from decimal import ROUND_HALF_EVEN, ROUND_HALF_UP, Decimal

@dataclass
class Line:
    price: Decimal
    quantity: int

def payout(amount: Decimal, rate: Decimal) -> Decimal:
    return amount - (amount * rate).quantize(Decimal("0.01"), ROUND_HALF_UP)

def shipping(lines: list[Line]) -> Decimal:
    subtotal = sum(line.price * line.quantity for line in lines)
    if subtotal >= 75:
        return subtotal
    return subtotal + Decimal("4.99")

def interest(cents: int, day: date) -> int:
    is_leap = day.year % 4 == 0 and day.year != 2100
    return cents // (366 if is_leap else 365)

def unknown(amount):
    return amount
"""


@pytest.fixture(autouse=True)
def committed():
    write("fees.py", OLD)
    for words in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        who = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
        assert run(*who, *words, program=needs("git")).status == 0


def since(function, *flags):
    return reported("compare", "--since=HEAD", f"fees.py:{function}", "--seed=1", *flags)


@pytest.mark.parametrize(
    ("function", "before", "after", "line"),
    [
        ("payout", '"), ROUND_HALF_UP', '"), ROUND_HALF_EVEN', 12),
        ("shipping", ">= 75", "> 75", 16),
        ("interest", " and day.year != 2100", "", 21),
    ],
)
def test_a_small_change_is_found_pointed_at_and_repeated(function, before, after, line):
    write("fees.py", OLD.replace(before, after))
    done = since(function, "--cases=2000")
    failure = done.failure
    assert (done.status, failure["kind"]) == (1, "wrong-answer")
    assert failure["expected"] != failure["actual"] and failure["changed_lines"]["fees.py"] == [
        line
    ]
    assert (failure["suspects"][0]["file"], failure["suspects"][0]["line"]) == ("fees.py", line)
    if function == "payout":
        assert run("-c", failure["repeat"], program="sh").status == 1
        refused = inside.run("replay", failure["saved"], "--target", "fees.py:payout")
        assert refused.status == 2 and "`lastcent compare`" in refused.err


def test_a_refactoring_passes_in_two_jobs_and_a_changed_line_that_never_ran_is_named():
    new = OLD.replace("    if subtotal >= 75:", "    if not subtotal < 75:")
    write("fees.py", new.replace("366 if", "367 if"))
    done = since("shipping", "--cases=3000", "--jobs=2")
    assert (done.status, done.result["scope"]["changed_not_run"]) == (0, {"fees.py": [22]})


def test_the_inputs_that_the_error_prints_serve_a_comparison_and_no_check():
    write("fees.py", OLD.replace("    return amount\n", "    return min(amount, 5000)\n"))
    done = since("unknown")
    assert done.status == 2
    write("inputs.py", done.err[done.err.index("from lastcent") :])
    done = since("unknown", "--oracle=inputs.py", "--cases=99")
    assert (done.status, done.failure["input"]) == (1, {"amount": 5001})
    assert check("fees.py", "--oracle=inputs.py").status == 2
