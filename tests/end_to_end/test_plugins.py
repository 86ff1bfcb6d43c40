"""Contracts from other packages. The docs' own example is installed by test_docs.py."""

from pathlib import Path

import pytest
from support import ALLOCATION, adapter, check, run, write

BASE = """
from lastcent.conformance import Contract
from lastcent.oracles._contracts.allocation import Allocation
from lastcent.strategies._contracts.allocation import AllocationCases
class Other(Allocation):
    name = "other"
"""


def plugin(source):
    """An installed distribution is a module and its metadata, on the path."""
    write("site/broken_contract.py", BASE + source)
    write("site/other-1.dist-info/METADATA", "Name: other\nVersion: 1")
    write(
        "site/other-1.dist-info/entry_points.txt",
        "[lastcent.contracts]\nother = broken_contract:CONTRACT",
    )
    adapter("allocation = other = right.allocation")
    return {"env": {"PYTHONPATH": str(Path("site").absolute())}}


@pytest.mark.parametrize(
    ("source", "told"),
    [
        ("import missing_library", "No module named 'missing_library'"),
        ("CONTRACT = 3", "it is not a lastcent.conformance.Contract"),
        ("CONTRACT = Contract(Allocation, AllocationCases)", "the name allocation is taken"),
        ("    example = {}\nCONTRACT = Contract(Other, AllocationCases)", "missing required field"),
    ],
)
def test_a_plugin_that_will_not_load_is_named_and_the_others_run(source, told):
    installed = plugin(source)
    done = check("adapter.py", **installed)
    assert done.status == 0 and done.result["contract"] == ALLOCATION
    assert "plugin other (broken_contract:CONTRACT) did not load" in done.text and told in done.text
    asked = run("check", "adapter.py", "--contract", "other", **installed)
    assert asked.status == 2 and told in asked.text


def test_a_plugin_that_breaks_in_mid_run_is_not_the_targets_failure():
    installed = plugin("""
class Cases(AllocationCases):
    def met(self, case, working):
        print("a plugin may print")
        raise KeyError("oops")
CONTRACT = Contract(Other, Cases)
""")
    done = check("adapter.py", **installed)
    verdicts = {found["contract"]: found["verdict"] for found in done.report["results"]}
    assert done.status == 2 and (verdicts[ALLOCATION], verdicts["other"]) == ("pass", "error")


def test_a_broken_hypothesis_plugin_in_the_environment_is_not_loaded():
    write("site/other-1.dist-info/METADATA", "Name: other\nVersion: 1")
    write("site/other-1.dist-info/entry_points.txt", "[hypothesis]\n_ = missing_library")
    adapter("allocation = right.allocation")
    done = check("adapter.py", cases=300, env={"PYTHONPATH": str(Path("site").absolute())})
    assert done.status == 0 and done.result["sources"]["Hypothesis"] > 0, done


def test_a_key_that_a_plugin_does_not_list_is_in_the_scope():
    installed = plugin("""
from lastcent.oracles import Record
class Both(Record):
    parts: list[int]
    spare: list[int]
class Lax(Other):
    answer_type = Both
    fields = {"parts": Other.fields["parts"]}
    def solve(self, case):
        parts, working = super().solve(case)
        return {"parts": parts, "spare": []}, working
CONTRACT = Contract(Lax, AllocationCases)
CONTRACT.fault("unseen", "", "")(type("Unseen", (Lax,), {}))
""")
    adapter("def other(*case): return {'parts': right.allocation(*case), 'spare': [1]}")
    done = check("adapter.py", **installed)
    assert done.status == 0 and done.result["scope"]["not_compared"] == ["spare"]


def test_a_contract_written_as_classes_loads_from_a_file_and_keeps_its_floats():
    contract = "CONTRACT = Contract(Other, AllocationCases)"
    write("other.py", f"{BASE}print('spare', int(100 * 0.29))\n{contract}")
    adapter("other = right.allocation")
    done = check("adapter.py", "--oracle", "other.py")
    assert done.status == 0 and "spare 28" in done.text
    assert [file["path"] for file in done.result["scope"]["oracle_files"]] == ["other.py"]
    adapter("def other(total, weights): return right.allocation(total, weights[::-1])[::-1]")
    assert check("adapter.py", "--oracle", "other.py", "--shrink-time", 0).status == 1


def test_a_file_that_a_plugin_shares_with_the_target_is_in_the_scope():
    installed = plugin("from shared import RATE\nCONTRACT = Contract(Other, AllocationCases)")
    write("site/shared.py", "RATE = 1")
    adapter("import shared\nother = right.allocation")
    assert check("adapter.py", **installed).result["scope"]["shared_with_oracle"] == [
        "site/shared.py"
    ]
