"""The ways to name Python code, and the ways in which it can fail to load."""

import os
import re
import sys
import venv
from pathlib import Path

import pytest
from support import ALLOCATION, REFUND, adapter, check, run, write
from support.opened import opened

from lastcent.conformance import CannotRun
from lastcent.conformance import check as check_from_python

RIGHT = "allocation = split = right.allocation"


@pytest.mark.parametrize(
    "name", ["shop.money", "shop/money.py", "shop.money:allocation", "shop/money.py:split"]
)
def test_a_module_a_file_or_one_function_of_either(name):
    adapter(RIGHT, "shop/money.py")
    with opened(name, contracts=[ALLOCATION]) as target:
        assert target.call({"total": 3, "weights": [1, 2]}) == [[1, 2]]


def test_the_hooks_run_in_order_and_async_functions_are_awaited():
    adapter("""
        def note(what):
            with open("events", "a") as file:
                file.write(what)
        def lastcent_setup(): note("S")
        async def lastcent_reset(): note("r")
        def lastcent_teardown(): note("T")
        async def allocation(total, weights):
            note("c")
            return right.allocation(total, weights)
    """)
    assert check("adapter.py").status == 0
    assert re.fullmatch("S(rc){99}T(S(rc)+T)+", Path("events").read_text())


def test_another_interpreter_needs_nothing_installed():
    venv.create("bare env", with_pip=False)
    adapter(f"""
        import importlib.util
        assert not importlib.util.find_spec("msgspec")
        {RIGHT}
    """)
    python = Path("bare env", "Scripts" if os.name == "nt" else "bin", "python")
    assert check("adapter.py", "--python", python).status == 0
    assert check("adapter.py").status == 2


def test_a_target_that_reads_standard_input_takes_no_request():
    adapter("""
        def allocation(total, weights):
            assert sys.stdin.read() == ""
            return right.allocation(total, weights)
    """)
    with opened("adapter.py") as target:
        assert target.call(*[{"total": 1, "weights": [1]}] * 2) == [[1], [1]]


@pytest.mark.unmeasured
def test_a_function_that_exits_is_a_crash_and_the_run_goes_on():
    adapter(f"""
        def refund_clawback(x):
            return sys.exit(0) if x["earned"] > 99 else right.refund_clawback(x)
        {RIGHT}
    """)
    results = {one["contract"]: one for one in check("adapter.py").report["results"]}
    (failure,) = results[REFUND]["failures"]
    assert (failure["kind"], failure["input"]["earned"]) == ("crash", 100)
    assert results[ALLOCATION]["verdict"] == "pass"


@pytest.mark.parametrize(
    ("source", "name", "told"),
    [
        ("", "nobody", "No entry point, module or .py file is called nobody"),
        ("", "nobody.py", "There is no Python file"),
        ("", "./", "is a folder"),
        ("", "http://127.0.0.1:1", "--url"),
        ("import missing_library", "adapter", "No module named 'missing_library'"),
        ("def broken(:", "adapter.py", "SyntaxError"),
        ("sys.exit(0)", "adapter.py", "exited while loading"),
        ("import os; os._exit(0)", "adapter.py", "exited with status 0"),
        (
            "def clawback(x): pass",
            "adapter.py",
            "offers no contract. Define one of refund_clawback",
        ),
        (RIGHT, "adapter.py:split", "lastcent init adapter.py:split"),
        (RIGHT, "adapter.py:splat", "no function splat"),
        (
            f"{RIGHT}\ndef lastcent_setup(): raise OSError('no database')",
            "adapter.py",
            "no database",
        ),
    ],
)
def test_a_target_that_will_not_load_could_not_run(source, name, told):
    adapter(source)
    with pytest.raises(CannotRun, match=told), opened(name):
        pass


def test_a_run_with_nothing_to_check_does_not_pass():
    done = run("check")
    assert done.status == 2 and "lastcent init" in done.text


def test_the_python_api_returns_the_report_and_imports_no_vendor_code():
    adapter(RIGHT, "vendor_money.py")
    report = check_from_python(
        "vendor_money", cases=99, limits={"max_parts": 5}, report=[Path("r.md")]
    )
    assert report and (report.verdict, report.exit_status) == ("pass", 0)
    assert not check_from_python("vendor_money", cases=1)
    assert "vendor_money" not in sys.modules and Path("r.md").exists()


@pytest.mark.parametrize(
    ("target", "options", "told"),
    [(len, {}, "Name it"), ("x.py", {"case": 3}, "Did you mean 'cases'")],
)
def test_the_python_api_refuses_bad_arguments(target, options, told):
    with pytest.raises(CannotRun, match=told):
        check_from_python(target, **options)


def test_init_writes_a_skeleton_that_fails_until_it_is_filled_in_and_overwrites_nothing():
    assert run("init", "--contract", ALLOCATION).status == 0
    assert "NotImplementedError" in check(cases=1).failure["message"]
    filled = adapter(RIGHT, "lastcent_adapter.py").read_text()
    assert check().status == 0
    assert run("init").status == 2
    Path("lastcent.toml").unlink()
    write("pyproject.toml", "[project]")
    assert "Kept lastcent_adapter.py" in run("init").out
    assert Path("lastcent_adapter.py").read_text() == filled


def test_init_writes_a_rule_for_a_typed_function_which_then_needs_no_adapter():
    source = """
        from dataclasses import dataclass
        from decimal import ROUND_HALF_EVEN, ROUND_HALF_UP, Decimal
        @dataclass
        class Line:
            price: Decimal
            quantity: int
        def total(lines: list[Line], *, rate: Decimal) -> Decimal:
            net = sum(line.price * line.quantity for line in lines)
            return (net * (1 + rate)).quantize(Decimal("0.01"), ROUND_HALF_%s)
    """
    write("shop.py", source % "UP")
    assert run("init", "shop.py:total").status == 0
    skeleton = Path("total_rule.py").read_text().replace("import ", "import rounded, ", 1)
    net = 'sum(line["price"] * line["quantity"] for line in lines)'
    answer = f'return rounded({net} * (1 + rate), "half-up", places=2)'
    write("total_rule.py", re.sub("raise .*", answer, skeleton))
    assert check().status == 0
    write("shop.py", source % "EVEN")
    assert check("--shrink-time", 0).failure["kind"] == "wrong-answer"


def test_a_crash_counts_even_if_the_target_cannot_start_again():
    adapter("""
        import os
        open("lock", "x").close()
        def allocation(total, weights):
            return os._exit(1) if len(weights) > 3 else right.allocation(total, weights)
    """)
    done = check("adapter.py", cases=90)
    assert done.status == 1 and done.failure["kind"] == "crash" and done.failure["saved"]


def test_an_own_rule_is_offered_by_name_and_cannot_be_its_own_target():
    rule = """
        from lastcent.oracles import Money, oracle
        @oracle(amount=Money(0, 1000))
        def minor_units(amount):
            "A cent for each cent."
            return amount
    """
    write("rule.py", rule)
    write("imports.py", "from rule import minor_units")
    adapter(f"{RIGHT}\ndef minor_units(amount): return -amount")
    assert check("adapter.py", "--oracle", "rule.py", "--shrink-time", 0).status == 1
    for name in ("rule.py", "imports.py"):
        done = check(name, "--oracle", "rule.py")
        assert done.status == 2 and "is the oracle itself" in done.text


def test_a_function_that_only_shares_a_contracts_name_is_refused_until_contracts_are_listed():
    adapter(
        f"{RIGHT}\ndef journal(message): pass\ndef lastcent_teardown(): raise OSError('locked')"
    )
    done = check("adapter.py")
    verdicts = {result["contract"]: result["verdict"] for result in done.report["results"]}
    assert (done.status, verdicts[ALLOCATION], verdicts["journal"]) == (2, "pass", "error")
    assert "`contracts`" in done.text and not Path(".lastcent").exists()
    listed = check("adapter.py", "--contract", ALLOCATION)
    assert listed.status == 0 and "OSError: locked" in listed.result["scope"]["teardown_error"]


def test_compare_loads_each_sides_own_checkout_and_refuses_one_checkout_twice():
    for version, change in (("v1", ""), ("v2", "[::-1]")):
        source = f"def allocation(*both): return right.allocation(*both){change}"
        adapter(source, f"{version}/shop/__init__.py")
        write(f"{version}/tests/adapter.py", "from shop import allocation")
    flags = "--cases", 99, "--shrink-time", 0
    done = run("compare", "../v1/tests/adapter.py", "tests/adapter.py", *flags, cwd="v2")
    assert done.status == 1, done
    done = run("compare", "../v2/tests/adapter.py", "tests/adapter.py", *flags, cwd="v2")
    assert done.status == 2 and "same" in done.text, done


def test_named_tuples_answer_an_own_rule():
    rule = """
        from lastcent.oracles import ListOf, Money, oracle
        @oracle(prices=ListOf(Money(1, 9), 1, 3))
        def basket(prices):
            "The prices, and their sum."
            return {"rows": [{"net": price} for price in prices], "due": sum(prices)}
    """
    source = """
        from collections import namedtuple
        def basket(prices):
            return namedtuple("Basket", "due rows")(5, [namedtuple("Row", "net")(5)])
    """
    write("rule.py", rule)
    write("till.py", source)
    done = check("till.py", "--oracle", "rule.py", "--shrink-time", 0, cases=20)
    assert done.failure["actual"] == {"due": 5, "rows": [{"net": 5}]}
