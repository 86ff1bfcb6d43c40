"""A downstream project's own pytest, run as a real process."""

import sys

import pytest
from junitparser import JUnitXml
from support import adapter, run, write

GATE = """
    from lastcent.conformance import conformance_tests

    test_money = conformance_tests("billing.py", limits={"max_parts": 9})
"""


def pytest_run(*arguments):
    done = run("-m", "pytest", "--junitxml", "out.xml", *arguments, program=sys.executable)
    done.cases = {case.name: case for suite in JUnitXml.fromfile("out.xml") for case in suite}
    return done


def billing(source):
    write("pyproject.toml", "[tool.lastcent]\ncases = 300")
    adapter(f"allocation = right.allocation\n{source}", "billing.py")


@pytest.mark.smoke
def test_the_gate_is_red_and_then_green_after_the_fix():
    write("test_gate.py", GATE)
    billing("from classic import each_refund_rounded as refund_clawback")
    red = pytest_run()
    assert red.status == 1 and red.cases["test_money[allocation]"].is_passed
    (failure,) = red.cases["test_money[refund-clawback]"].result
    assert "refunds=[1, 1]" in failure.text and "each-refund-rounded" in failure.text
    billing("refund_clawback = right.refund_clawback")
    green = pytest_run("-rP")
    assert green.status == 0 and len(green.cases) == 2
    assert "saved cases: 1" in green.out and "max_parts=9" in green.out


def test_the_flag_needs_no_test_file_and_works_under_xdist():
    billing("from classic import difference_absolute as subledger_tieout")
    done = pytest_run("--lastcent", "billing.py", "-n", "2")
    assert (
        done.status == 1 and "1 failed, 1 passed" in done.out and "difference-absolute" in done.out
    )


def test_a_target_that_will_not_load_turns_the_gate_red():
    write("test_gate.py", GATE)
    billing("import missing_library")
    done = pytest_run()
    assert done.status == 1 and "missing_library" in done.out


def test_the_plugin_imports_nothing_when_unused():
    write(
        "test_other.py",
        """
        import sys
        def test_what_is_loaded():
            ours = sorted(name for name in sys.modules if name.startswith(("lastcent.", "msgspec")))
            assert ours == ["lastcent.conformance", "lastcent.conformance._pytest"]
    """,
    )
    assert pytest_run().status == 0


def test_the_config_beside_a_test_is_found_and_a_call_inside_a_test_is_refused():
    write("shop/lastcent.toml", 'target = "billing.py"\ncases = 300')
    adapter("allocation = right.allocation", "shop/billing.py")
    write(
        "shop/test_gate.py",
        """
        from lastcent.conformance import conformance_tests
        test_money = conformance_tests()
        def test_slip():
            conformance_tests()
    """,
    )
    done = pytest_run()
    assert done.cases["test_money[allocation]"].is_passed and not done.cases["test_slip"].is_passed
