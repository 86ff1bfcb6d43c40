"""Watching a target, through the command line."""

import shutil
import subprocess

import pytest
from support import CORPUS, check, needs, reported, run, write
from support.watched import FAULTS, copy_of

pytestmark = pytest.mark.unmeasured

ALLOCATION = """
    from lastcent import oracles
    def allocation(total, weights):
        assert allocation.__code__ is CODE
        return oracles.allocation(total, weights)
    CODE = allocation.__code__
"""


def test_a_check_that_watching_upsets_is_made_again_unwatched():
    done = check(write("own_code.py", ALLOCATION))
    assert done.status == 0 and done.result["coverage"] is None


def test_a_program_cannot_be_held_to_a_share_of_its_statements():
    hello = 'read _; echo \'{"id": 0, "contracts": ["allocation"]}\'; read _'
    done = check("--exec", f"{needs('sh')} {write('program.sh', hello)}", "--cover", 50)
    assert done.status == 2 and "--cover" in done.text


def test_a_replay_locates_the_line_and_its_edit_applies_as_a_patch():
    (*flags, _), (file, line) = copy_of("deposit/allowance", ".")
    saved = check(*flags, "--shrink-time", 5, cases=400).failure["saved"]
    done = reported("replay", saved, "--target", *flags, "--locate", "--shrink-time", 600)
    suspects = done.failure["suspects"]
    assert (file, line) in [(found["file"], found["line"]) for found in suspects]
    patch = write("mend.diff", "")
    patch.write_text(suspects[0]["edit"])
    subprocess.run([needs("git"), "apply", "-p0", "--unidiff-zero", patch], check=True)
    assert run("replay", saved, "--target", *flags).status == 0


@pytest.mark.seeds
def test_the_coverage_of_every_job_counts():
    flags, _ = copy_of("freight", ".")
    coverage = check(*flags, "--jobs", 2, "--cover", 100, cases=3000).result["coverage"]
    assert coverage == {"run": 16, "total": 16, "not_run": {}}


@pytest.mark.seeds
@pytest.mark.parametrize("name", FAULTS)
def test_a_default_check_finds_a_fault_that_only_the_target_hints_at(name):
    assert check(*copy_of(name, ".")[0], "--shrink-time", 0, cases=None).status == 1


@pytest.mark.seeds
@pytest.mark.parametrize(
    ("rule", "fault"),
    [("gross_pay", "seventh_day_hides_holiday"), ("parcel_quote", "volume_weight_rounded_down")],
)
def test_a_default_check_finds_the_faults_that_few_cases_of_the_sweep_show(rule, fault):
    shutil.copytree(CORPUS / "own_rules" / rule, ".", dirs_exist_ok=True)
    flags = "--oracle", "rule.py", "--contract", rule.replace("_", "-"), "--shrink-time", 0
    assert check(f"faults.py:{fault}", *flags, cases=None).status == 1
