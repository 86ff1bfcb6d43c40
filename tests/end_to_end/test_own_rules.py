"""A rule of the vendor's own, through every front door. The docs' example is in test_docs.py."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from support import EXAMPLES, REPO, check, reported, run, write

pytestmark = pytest.mark.unmeasured

CONTRACT = "unused-credit"


@pytest.fixture(autouse=True)
def example():
    shutil.copytree(EXAMPLES / "proration", ".", dirs_exist_ok=True)


def test_the_example_is_the_one_in_the_docs():
    page = (REPO / "docs" / "own-rules.md").read_text(encoding="utf-8")
    assert Path("rule.py").read_text() in page and Path("faulty.py").read_text() in page


def test_the_right_target_earns_a_pass_in_two_jobs():
    done = check("--jobs", 2, cases=2600)
    assert done.status == 0 and done.result["contract"] == CONTRACT, done
    assert "min-ignores-start-day" in done.result["known_faults"]["exposed"]


def test_the_faulty_one_is_caught_saved_replayed_and_told_from_the_right_one():
    failure = check("faulty.py", cases=300).failure
    assert failure["input"]["start"][8:] > "28" and failure["input"]["price"] < 100
    assert run("replay", failure["saved"], "--target", "faulty.py", "--shrink-time", 0).status == 1
    assert run("replay", failure["saved"]).status == 0
    done = reported("compare", "billing.py", "faulty.py", "--cases", 99, "--shrink-time", 0)
    assert done.failure["change"] == "regression"


def test_another_rounding_is_named_and_can_be_declared():
    source = Path("billing.py").read_text()
    write("floors.py", source.replace("2 * price * unused + days", "2 * price * unused"))
    assert check("floors.py", "--no-save").failure["diagnosis"]["rules"] == {"rounding": "floor"}
    assert check("floors.py", "--rule", "rounding=floor", cases=300).status == 0


def test_it_is_listed_explained_and_exported():
    assert CONTRACT in run("list").out and "max_start=2040-12-31" in run("explain", CONTRACT).out
    lines = run("export", CONTRACT, "--cases", 50, "--limit", "max_price=9").out.splitlines()
    assert len(lines) == 50 and max(json.loads(line)["input"]["price"] for line in lines) == 9


def test_pytest_gates_on_it():
    gate = "from lastcent.conformance import conformance_tests"
    write("test_gate.py", f"{gate}\ntest_money = conformance_tests(cases=300)")
    done = run("-m", "pytest", "-v", program=sys.executable)
    assert done.status == 0 and f"test_money[{CONTRACT}] PASSED" in done.out, done


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("price * (end", "float(price) * (end", "rule.py, line 17: the oracle unused-credit has a"),
        ("start <= cancelled < end", "end < start", "a `require` is not met"),
        ("    require(", "    1 // (price - 73_914)\n    require(", '{"price": 73914'),
        ("10**7)", "0.5)", "rule.py, line 10: the oracle did not load"),
        ("    require(", "  require(", "rule.py, line 16: the oracle did not load"),
        ("@oracle(", "(dict)(", "rule.py has no oracle"),
    ],
    ids=["float", "never met", "exception", "bound", "syntax", "none"],
)
def test_a_mistake_in_it_is_status_2(old, new, told):
    Path("rule.py").write_text(Path("rule.py").read_text().replace(old, new))
    done = check(cases=2000)
    assert done.status == 2 and told in done.text and "Traceback" not in done.text, done
    assert not Path(".lastcent").exists()


def test_a_limit_cannot_widen_its_bounds():
    done = run("check", "--limit", "max_price=1e9")
    assert done.status == 2 and "can only narrow" in done.text, done


SPELT = '''
from typing import Literal
from lastcent.oracles import Money, oracle

@oracle(amount=Money(0, 1000))
def fee(amount, *, mode: Literal["d", "D", "per line"] = "D"):
    """##[error]x"""
    return amount + {"d": 1, "D": 2, "per line": 3}[mode]
'''


def test_a_rules_own_words_keep_their_case_and_stay_text():
    write("spelt.py", SPELT)
    write("fees.py", "def fee(amount): return amount + 2")
    flags = "--oracle", "spelt.py", "--contract", "fee"
    assert check("fees.py", *flags, "--rule", "mode=D").status == 0
    write("fees.py", "def fee(amount): return amount + 3")
    assert "--rule 'fee.mode=per line'" in check("fees.py", *flags, "--no-save").text
    explained = run("explain", "fee", "--oracle", "spelt.py").out
    assert "error]x" in explained and "##[" not in explained


def test_a_case_file_needs_no_contract_for_a_rule_of_one_field():
    write("spelt.py", SPELT)
    write("paid.jsonl", '{"input": {"amount": 5}, "expected": 7}')
    assert run("audit", "paid.jsonl", "--oracle", "spelt.py").status == 0
    write("twin.py", SPELT.replace("def fee", "def levy"))
    done = run("audit", "paid.jsonl", "--oracle", "spelt.py", "--oracle", "twin.py")
    assert done.status == 2 and "its fields fit fee and levy" in done.text


@pytest.mark.parametrize("named", ["billing.py", "adapter.py"])
def test_an_oracle_that_calls_the_targets_own_function_is_refused(named):
    write("adapter.py", "from billing import unused_credit")
    call = "    return billing.unused_credit(price, str(start), str(cancelled))\n"
    rule = Path("rule.py").read_text().rpartition("    return")[0]
    write("rule.py", f"import billing\n{rule}{call}")
    done = check(named)
    assert (done.status, done.result["cases"]) == (2, 0), done


LANGUAGE = """
from lastcent.oracles import *

@oracle(price=Number(0, 1000, places=2))
def tip(price):
    return {
        "tip": rounded(price * 0.1, "half-either", places=2),
        "daily": within(power(1 + price, 1 / 365), rel=1e-12),
        "code": either("T", None),
    }

@law(total=Money(0, 10**6))
def halves(total, answer):
    assert sum(answer) == total, "the halves add up"
"""
RIGHT = """
from decimal import Decimal
def tip(price):
    daily = (1 + float(price)) ** (1 / 365)
    return {"tip": round(Decimal(price) / 10, 2), "daily": daily, "code": None}
def halves(total): return [total / 2, total / 2]
"""


def test_tolerances_and_laws_pass_right_code_and_fail_wrong_code_under_dash_o():
    write("lastcent.toml", 'target = "billing.py"\noracles = ["rule.py"]')
    write("rule.py", LANGUAGE)
    write("billing.py", RIGHT)
    write("faulty.py", RIGHT.replace("365", "365.0001").replace("[total / 2", "[total // 2"))
    assert check().status == 0
    done = check("faulty.py", "--shrink-time", 1, env={"PYTHONOPTIMIZE": "1"})
    near, lawful = (found for result in done.report["results"] for found in result["failures"])
    assert [wrong["field"] for wrong in near["differences"]] == ["daily"]
    assert (lawful["expected"], lawful["broken_laws"]) == (None, ["the halves add up"])
    assert run("replay", near["saved"], lawful["saved"]).status == 0
