"""The second promise: what a release stored opens whole.

Each folder of tests/stored was written by the release that it is named for. Never write one again.
"""

import json
import shutil
from pathlib import Path

import pytest
from support import REPO, run, write

from lastcent.conformance import CannotRun
from lastcent.conformance._stored.report_files import check_paths, prepare_reports, read_report
from lastcent.reports import render

STORED = REPO / "tests" / "stored"
RELEASES = ["5672e46", "291fc56"]
ENDINGS = ["json", "xml", "md", "html"]


def copy_of(release):
    shutil.copytree(STORED / release, ".", dirs_exist_ok=True)
    Path("saved").rename(".lastcent")


def holds_all_of(new, old):
    if isinstance(old, dict):
        return all(holds_all_of(new[key], old[key]) for key in old.keys() - {"caveats"})
    if isinstance(old, list):
        return len(new) >= len(old) and all(map(holds_all_of, new, old))
    return new == old


@pytest.mark.parametrize("release", RELEASES)
def test_a_config_runs_with_its_saved_cases_and_replaces_its_reports(release):
    copy_of(release)
    saved = len(list(Path(".lastcent").rglob("*.json")))
    stored = read_report(Path("report.json"))
    assert run("check", "--cases", 1, "--shrink-time", 0).status == 1
    again = read_report(Path("report.json"))
    for old, new in zip(
        *(filter(lambda r: r.cases, report.results) for report in (stored, again)), strict=True
    ):
        assert (new.target, new.contract) == (old.target, old.contract)
        assert holds_all_of([new.rules, new.limits], [old.rules, old.limits])
        saved -= new.scope.saved_cases
    assert saved == 0


@pytest.mark.parametrize(
    "name", ["5672e46/report.json", "291fc56/report.json", "291fc56/audit.json"]
)
def test_a_report_keeps_every_field_and_renders_in_every_format(name):
    stored, report = json.loads((STORED / name).read_bytes()), read_report(STORED / name)
    assert holds_all_of(json.loads(render(report, "json")), stored)
    for form in ("text", "junit", "markdown", "html"):
        assert next(r.contract for r in report.results if r.failures) in render(report, form)


def test_a_report_keeps_the_text_of_its_caveats():
    path = STORED / "291fc56" / "report.json"
    stored, text = json.loads(path.read_bytes()), " ".join(render(read_report(path)).split())
    assert stored["caveats"] and all(
        line in text for line in stored["caveats"] + stored["warnings"]
    )


def test_an_export_and_an_audits_files_are_replaced():
    copy_of("291fc56")
    assert run("export", "allocation", "--cases", 1, "--output", "export.jsonl").status == 0
    flags = "--target cards --report audit.json --mismatches mismatches.csv"
    assert run("audit", "paid.csv", "--contract", "card-fee", *flags.split()).status == 1


@pytest.mark.parametrize("release", RELEASES)
def test_a_report_of_any_format_and_an_empty_file_may_be_replaced(release):
    copy_of(release)
    paths = [Path(f"report.{ending}") for ending in ENDINGS]
    prepare_reports([*paths, write("empty.md", "")])
    assert read_report(Path("report.json")).verdict == "error"
    check_paths(paths)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("README.md", "# lastcent in our shop\n"),
        ("package.json", '{"name": "shop"}'),
        ("verdicts.json", '{"verdict": "pass"}'),
        ("junit.xml", '<?xml version="1.0"?><testsuites name="pytest"/>'),
        ("index.html", "<!doctype html><title>lastcent: how we use it</title>"),
    ],
)
def test_no_other_file_is_replaced(name, text):
    with pytest.raises(CannotRun, match=name):
        prepare_reports([write(name, text)])
    assert Path(name).read_text() == text
