"""Files through the command line: where they are, what they may cost, and old formats."""

import shutil
from pathlib import Path

import pytest
from support import REPO, TARGETS, adapter, check, inside, reported, run, write

pytestmark = pytest.mark.unmeasured

RIGHT = TARGETS / "with_integers.py"
FIXTURES = REPO / "tests" / "format_1"


def capped():
    """A refusal may not take a gigabyte of data, or more than a few seconds of work."""
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


@pytest.mark.parametrize(
    ("refunds", "told"),
    [
        ("[1e999999999]", "a number has more than 100 digits"),
        ("[" + "9" * 5000 + "]", "a number has more than 100 digits"),
        ("[" * 100_000, "it is nested more than 32 deep"),
        ("[" + "1," * 2**24, "one record is larger than 16 MB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_case_that_is_too_large_is_refused_cheaply(refunds, told):
    write("cases.jsonl", f'{{"earned": 1, "order_total": 2, "refunds": {refunds}, "balance": 0}}')
    done = run("replay", "cases.jsonl", "--target", RIGHT, preexec_fn=capped)
    assert done.status == 2 and f"cases.jsonl, line 1: {told}" in done.text, done


def test_a_value_that_only_the_oracle_can_refuse_names_its_file_line_and_field():
    write("cases.jsonl", '\n\n{"legs": [["evens", "win"]], "stake_cents": 1}')
    done = inside.run("replay", "cases.jsonl", "--target", RIGHT)
    assert done.status == 2, done
    assert "cases.jsonl, line 3: input.legs[0][0]: expected a decimal" in done.text


def test_a_slip_in_a_rule_of_the_config_is_status_2():
    write("lastcent.toml", "[allocation.rules]\nleftover = 'frist'")
    done = inside.run("check", RIGHT)
    assert done.status == 2 and "lastcent.toml, line 2" in done.err and "'first'?" in done.err


def test_paths_are_relative_to_the_config_and_may_hold_spaces_and_accents():
    adapter(
        "from classic import difference_absolute as subledger_tieout", "café noir/mon adaptateur.py"
    )
    write(
        "café noir/lastcent.toml",
        'target = "mon adaptateur.py"\nreport = "résumé final.md"\ncases = 99\nshrink-time = 0',
    )
    below = Path("café noir", "src")
    below.mkdir()
    done = reported("check", cwd=below, env={"PYTHONIOENCODING": "ascii"})
    assert done.status == 1 and Path("café noir/.lastcent").is_dir()
    assert run("-c", done.failure["repeat"], program="sh", cwd=below).status == 1
    assert Path("café noir/résumé final.md").exists()


@pytest.mark.parametrize("path", ["report.txt", "taken/report.json", "folder.json", "a.md"])
def test_a_report_that_cannot_be_written_is_refused_before_the_run(path):
    write("taken", "a file")
    write("a.md", "my notes")
    Path("folder.json").mkdir()
    adapter("open('started', 'w').close()")
    done = inside.run("check", "adapter.py", "--report", path)
    assert done.status == 2 and path in done.err and not Path("started").exists()


def test_an_export_replaces_only_an_export():
    export = "export", "allocation", "--cases", 3, "--output", write("cases.jsonl", "")
    assert [inside.run(*export).status for _ in range(2)] == [0, 0]
    text = Path("cases.jsonl").read_text() + '{"input": {"total": 1, "weights": [1]}}\n'
    write("cases.jsonl", text)
    assert inside.run(*export).status == 2 and Path("cases.jsonl").read_text() == text


def test_files_of_format_1_still_open():
    # The stored config names its target by a relative path.
    config = "--config", shutil.copytree(FIXTURES, Path("stored")) / "lastcent.toml"
    write("targets/with_integers.py", RIGHT.read_text(encoding="utf-8"))
    done = check(*config, "--no-save")
    assert done.status == 0 and done.result["rules"]["shortfall"] == "forgive", done
    adapter("from classic import each_refund_rounded as refund_clawback")
    flags = "--target", "adapter.py", "--shrink-time", 0
    for name in ("saved-case.json", "report.json"):
        assert inside.run("replay", FIXTURES / name, *flags).status == 1
