"""Comparing two versions that have an oracle."""

import re
import sys
from pathlib import Path

import pytest
from support import (
    ALLOCATION,
    REFUND,
    TARGETS,
    adapter,
    command,
    reported,
    run,
    write,
)

pytestmark = pytest.mark.unmeasured

RIGHT = TARGETS / "with_integers.py"
FAULTY = "from classic import each_refund_rounded as refund_clawback"


def test_compare_tells_a_regression_a_fix_and_wrong_in_both():
    for name, wrong, by in (("old.py", (1, 3), 2), ("new.py", (2, 3), 1)):
        adapter(
            f"""
            def allocation(total, weights):
                first, *rest = right.allocation(total, weights)
                return [first + {by} * (len(weights) in {wrong}), *rest]
        """,
            name,
        )
    done = reported("compare", "old.py", "new.py", "--cases", 300, "--seed", 1)
    sizes = {one["change"]: len(one["input"]["weights"]) for one in done.result["failures"]}
    assert done.status == 1 and sizes == {"fix": 1, "regression": 2, "wrong-in-both": 3}


def test_compare_passes_when_nothing_got_worse():
    adapter(FAULTY)
    fixed = reported("compare", "adapter.py", RIGHT, "--cases", 300)
    assert fixed.status == 0 and fixed.failure["change"] == "fix"
    adapter(FAULTY, "copy.py")
    same = reported("compare", "adapter.py", "copy.py", "--cases", 300)
    assert same.status == 0 and not same.result["failures"]
    assert same.result["wrong_in_both"] > 0
    assert [line[:12] for line in same.result["loaded"]] == ["OLD: adapter", "NEW: copy.py"]


def test_compare_refuses_two_sides_that_load_the_very_same_files():
    adapter(FAULTY)
    for sides in (["adapter.py", "./adapter.py"], ["adapter.py", "--new-python", sys.executable]):
        done = run("compare", *sides)
        assert done.status == 2 and "adapter.py" in done.text


@pytest.mark.parametrize(("folder", "status"), [("lib", 2), (".", 1)])
def test_compare_never_passes_on_a_file_of_the_other_checkout(folder, status, monkeypatch):
    for side, extra in ("old", 0), ("new", 1):
        write(f"{side}/pyproject.toml", "")
        write(f"{side}/{folder}/pricing.py", f"EXTRA = {extra}")
        body = "import pricing\n    return right.allocation(total + pricing.EXTRA, weights)"
        source = f"import sys\nsys.path.append('lib')\ndef allocation(total, weights):\n    {body}"
        adapter(source, f"{side}/tests/adapter.py")
    monkeypatch.chdir("new")
    done = run("compare", "../old/tests/adapter.py", "tests/adapter.py", "--cases", 300)
    assert done.status == status, done
    assert ("OLD loaded lib/pricing.py" in done.text) == (status == 2)


def test_compare_refuses_one_command_given_twice():
    program = command(sys.executable, TARGETS / "unruly.py", "refuses")
    done = run("compare", "--old-exec", program, "--new-exec", f" {program}")
    assert done.status == 2 and "OLD and NEW are both" in done.text


@pytest.mark.parametrize(
    ("kind", "old", "new"),
    [
        ("exec", "python old/a.py", "python ./old/a.py"),
        ("url", "http://127.0.0.1:1/a", "http://localhost:1/a/"),
    ],
)
def test_compare_refuses_one_target_that_is_spelt_in_two_ways(kind, old, new):
    done = run("compare", f"--old-{kind}", old, f"--new-{kind}", new, "--contract", "allocation")
    assert done.status == 2 and "OLD and NEW are both" in done.text


def test_two_checkouts_that_load_one_copy_of_a_package_have_it_in_their_scope():
    adapter("allocation = right.allocation", "site/billing.py")
    for side in ("old", "new"):
        write(f"{side}/adapter.py", "from billing import allocation")
    sides, path = ("old/adapter.py", "new/adapter.py"), {"PYTHONPATH": str(Path("site").absolute())}
    done = reported("compare", *sides, "--cases", 99, "--seed", 1, env=path)
    assert str(Path("site/billing.py")) in done.result["scope"]["shared_with_old"]


def test_a_contract_that_only_the_new_version_offers_gets_a_row():
    adapter("allocation = right.allocation", "old.py")
    adapter(f"allocation = right.allocation\n{FAULTY}", "new.py")
    done = run("compare", "old.py", "new.py", "--cases", 99, "--seed", 1)
    assert done.status == 0 and re.search(f"{REFUND} +not checked", done.out)


def test_compare_takes_a_program_and_refuses_a_contract_that_was_lost():
    program = command(sys.executable, TARGETS / "unruly.py", "refuses")
    done = reported("compare", RIGHT, "--new-exec", program, "--cases", 300)
    verdicts = {one["contract"]: one["verdict"] for one in done.report["results"]}
    assert done.status == 1 and (verdicts[ALLOCATION], verdicts[REFUND]) == ("fail", "error")
    assert run("compare", RIGHT).status == 2


def test_a_comparison_in_which_nothing_is_ever_right_does_not_pass():
    for name in ("old.py", "new.py"):
        adapter("def allocation(total, weights): import missing_library", name)
    done = run("compare", "old.py", "new.py", "--cases", 300)
    assert done.status == 3 and "missing_library" in done.text
