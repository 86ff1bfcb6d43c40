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
    # Other plugins take a quarter of the time, and bear on nothing here.
    plugins = "-p", "lastcent", *(("-p", "xdist") if "-n" in arguments else ())
    words = "-m", "pytest", *plugins, "--junitxml", "out.xml", *arguments
    done = run(*words, program=sys.executable, env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
    done.cases = {case.name: case for suite in JUnitXml.fromfile("out.xml") for case in suite}
    return done


def billing(source):
    write("pyproject.toml", "[tool.lastcent]\ncases = 99\nno-watch = true")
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
    write("shop/lastcent.toml", 'target = "billing.py"\ncases = 99')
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


RIGHT = "allocation = right.allocation"
WRONG = "def allocation(total, weights): return [0] * len(weights)"
IMPORT = "from lastcent.conformance import check, conformance_tests\n"


def test_each_service_of_a_monorepo_has_its_own_config_files_and_modules():
    for folder, source in ((".", RIGHT), ("services/a", WRONG), ("services/b", RIGHT)):
        write(f"{folder}/lastcent.toml", 'target = "money"\ncases = 99\nshrink-time = 0')
        adapter(source, f"{folder}/money.py")
    write("services/b/test_b.py", f"{IMPORT}test_b = conformance_tests()")
    write("gates.py", f"{IMPORT}def gate(): return conformance_tests()")
    write(
        "services/a/tests/test_a.py",
        f"{IMPORT}from gates import gate\n"
        "test_config = gate()\ntest_file = conformance_tests('money.py:allocation')",
    )
    done = pytest_run("services/b", "services/a")
    assert {name: case.is_passed for name, case in done.cases.items()} == {
        "test_b[allocation]": True,
        "test_config[allocation]": False,
        "test_file[allocation]": False,
    }, done


def test_pytests_own_path_and_a_config_by_name_are_found_from_a_subfolder():
    write("pytest.ini", "[pytest]\npythonpath = src")
    write("eu/pyproject.toml", "[tool.lastcent]\ncases = 99")
    adapter(RIGHT, "src/shop/money.py")
    adapter(RIGHT, "lib/till.py")
    write(
        "tests/test_gate.py",
        f"{IMPORT}import sys\nsys.path.append('../lib')\n"
        "test_shop = conformance_tests('shop.money', config='eu/pyproject.toml')\n"
        "test_till = conformance_tests('till', cases=99)",
    )
    done = run("-m", "pytest", program=sys.executable, cwd="tests")
    assert done.status == 0 and "2 passed" in done.out, done


def test_tests_that_pytest_would_not_collect_are_a_failure():
    billing("")
    # A gate that is refused at once starts no target.
    write("conftest.py", f"{IMPORT}test_in_conftest = conformance_tests(cases=0)")
    write(
        "test_gate.py",
        f"""\
        {IMPORT}
        money_tests = conformance_tests(cases=0)
        conformance_tests(cases=0)
        test_money = conformance_tests(cases=0)
        test_money = conformance_tests("billing.py")
        """,
    )
    done = pytest_run()
    failed = [name for name, case in done.cases.items() if not case.is_passed]
    places = ["conftest.py:2", "test_gate.py:3", "test_gate.py:4", "test_gate.py:5"]
    assert failed == [f"conformance_tests[{place}]" for place in places], done
    assert "starts with test_" in done.out and done.cases["test_money[allocation]"].is_passed


def test_tests_that_were_merely_wrapped_or_not_selected_are_no_failure():
    gate = f"{IMPORT}test_money = conformance_tests(cases=0)\n"
    write("test_imported.py", gate)
    wrapped = "from unittest import mock\ntest_money = mock.patch.dict('os.environ')(test_money)\n"
    write("test_gate.py", f"{gate}{wrapped}import test_imported\ndef test_other(): pass")
    done = pytest_run("test_gate.py::test_other")
    assert done.status == 0 and list(done.cases) == ["test_other"], done


@pytest.mark.unmeasured
def test_under_xdist_the_flag_adds_tests_and_the_summary_has_what_a_pass_leaves_out():
    billing("")
    adapter(WRONG, "wrong.py")
    write("pyproject.toml", "[tool.lastcent]\ncases = 99\nlaws-only = true\nshrink-time = 0")
    done = pytest_run("--lastcent=billing.py", "--lastcent=wrong.py", "-n", "1", "-W", "error")
    assert done.status == 1 and "1 failed, 1 passed" in done.out, done
    assert "billing.py / allocation passed, with: laws only" in done.out


def test_the_plugin_needs_no_name_that_pytest_6_lacks():
    write("test_other.py", "def test_other(): pass")
    old = "import pytest; del pytest.Parser, pytest.Config; raise SystemExit(pytest.main())"
    old = ["-c", old, "-p", "lastcent.conformance._pytest"]
    options = {"program": sys.executable, "env": {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}}
    assert run(*old, **options).status == 0
    assert "Install pytest 8" in run(*old, "--lastcent=billing.py", **options).err


def test_a_failed_check_that_nobody_reads_fails_the_run():
    billing("")
    adapter(WRONG, "wrong.py")
    source = """
        import pytest
        from lastcent.conformance import check
        from lastcent.reports import render

        def failed():
            return check("wrong.py", cases=5, seed=1, shrink_time=0, no_save=True)

        @pytest.fixture(scope="module")
        def shared():
            return failed()

        def test_unread():
            report = failed()

        def test_read_later(shared):
            assert check("billing.py", laws_only=True, cases=99)

        def test_read(shared):
            assert '"verdict": "fail"' in render(shared, "json")
    """
    write("test_gate.py", source)
    done = pytest_run()
    assert [name for name, case in done.cases.items() if not case.is_passed] == ["test_unread"]
    assert done.status == 1 and "billing.py / allocation passed, with: laws only" in done.out
    write("test_gate.py", f"{IMPORT}check('wrong.py', cases=1, shrink_time=0)\ndef test_a(): pass")
    assert pytest_run().status == 1


def test_tests_made_inside_a_class_are_refused():
    billing("")
    write("test_gate.py", f"{IMPORT}class Money:\n    test_all = conformance_tests('billing.py')")
    done = pytest_run()
    assert done.status == 2 and "CannotRun" in done.out, done
