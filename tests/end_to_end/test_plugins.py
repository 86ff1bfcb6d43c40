"""Contracts from other packages. The docs' own example is installed by test_docs.py."""

import json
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
    verdicts = {one["contract"]: one["verdict"] for one in done.report["results"]}
    assert done.status == 2 and (verdicts[ALLOCATION], verdicts["other"]) == ("pass", "error")


def test_a_broken_hypothesis_plugin_in_the_environment_is_not_loaded():
    write("site/other-1.dist-info/METADATA", "Name: other\nVersion: 1")
    write("site/other-1.dist-info/entry_points.txt", "[hypothesis]\n_ = missing_library")
    adapter("allocation = right.allocation")
    done = check("adapter.py", cases=300, env={"PYTHONPATH": str(Path("site").absolute())})
    assert done.status == 0 and done.result["sources"]["Hypothesis"] > 0, done


def test_a_key_that_a_plugin_does_not_list_and_faults_that_all_pass_reach_the_last_line():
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
    assert done.status == 0 and done.text.endswith("spare not checked; 1 known fault out of reach")


def left_out(installed):
    done = check("adapter.py", **installed)
    assert done.status in (0, 3), done
    return done.out.splitlines()[-1].split("; ")[2:]


PLAIN = "CONTRACT = Contract(Other, AllocationCases)"


@pytest.mark.parametrize(
    ("step", "told"),
    [
        ("sorted(case['weights'])", []),
        ("case['weights'].sort()", ["the oracle of other changes its input"]),
        ("__import__('shared').step()", ["the oracle uses the target's site/shared.py"]),
    ],
)
def test_an_oracle_that_could_hide_a_fault_is_on_the_last_line(step, told):
    solve = f"    def solve(self, case):\n        {step}\n        return super().solve(case)\n"
    installed = plugin(solve + PLAIN)
    write("site/shared.py", "def step(): ...")
    adapter("import shared\nother = right.allocation")
    assert [note for note in left_out(installed) if "oracle" in note] == told


def test_a_constant_that_a_plugin_shares_with_the_target_is_on_the_last_line():
    installed = plugin(f"from shared import RATE\n{PLAIN}")
    write("site/shared.py", "RATE = 1")
    adapter("import shared\nother = right.allocation")
    assert "the oracle uses the target's site/shared.py" in left_out(installed)


@pytest.mark.parametrize(
    ("body", "told"),
    [
        ("return given if sum(given['parts']) == case['total'] else right", []),
        ("return given", ["other accepts any parts"]),
        ("given.update(right); return right", ["other accepts any parts"]),
    ],
)
def test_a_contract_that_accepts_any_answer_is_on_the_last_line(body, told):
    installed = plugin(f"    def closest(self, case, right, given): {body}\n{PLAIN}")
    assert [note for note in left_out(installed) if "accepts" in note] == told


@pytest.mark.parametrize("group", ["lastcent.contract", "last_cent.x", "lastcent_implementations"])
def test_an_entry_point_in_a_misspelt_group_gets_a_warning(group):
    installed = plugin(PLAIN)
    write("site/other-1.dist-info/entry_points.txt", f"[{group}]\nother = broken_contract:CONTRACT")
    assert left_out(installed) == ["1 warning"]
    asked = run("check", "adapter.py", "--contract", "other", **installed)
    assert asked.status == 2 and f"is in the group {group}" in asked.text


def test_a_plugin_that_was_edited_and_not_installed_again():
    plugin(PLAIN)
    site = Path("site").rename("site-packages").absolute()
    note = {"url": Path("source").absolute().as_uri(), "dir_info": {}}
    write(site / "other-1.dist-info/direct_url.json", json.dumps(note))
    write(site / "other-1.dist-info/RECORD", "broken_contract.py,,")
    write("source/broken_contract.py", "# edited")
    told = left_out({"env": {"PYTHONPATH": str(site)}})
    assert "an installed copy of the contract other was used" in told
