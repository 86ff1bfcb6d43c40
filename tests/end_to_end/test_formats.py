"""Every format, from one run whose names, errors and logs are as awkward as can be."""

import contextlib
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from junitparser import Error, Failure, JUnitXml, Skipped
from markdown_it import MarkdownIt
from support import LASTCENT, PARLAY, REFUND, TARGETS, TIEOUT, needs, run, write

from lastcent import reports

NAME = "</script><b id=x>|]]>`$(touch pwned)'\""
MESSAGE = (
    f"{NAME}\x00\x1b[31m\u202e\r\n::error::forged\n  ##[error]forged\n```\n# heading\n<img src=x>"
)
TARGET = "it's $(touch pwned) <i>|.py"
SOURCE = f"""
import sys
sys.path.append({str(TARGETS)!r})
from classic import each_refund_rounded as refund_clawback
import with_integers as right

allocation = right.allocation

def parlay_settlement(legs, stake_cents):
    if len(legs) < 2:
        return right.parlay_settlement(legs, stake_cents)
    print({MESSAGE!r})
    raise ValueError({MESSAGE!r})

def subledger_tieout(x):
    return {{**right.subledger_tieout(x), "credit_balances": [{NAME!r}, {MESSAGE!r}]}}
"""


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    write(folder / TARGET, SOURCE)
    flags = [word for end in ("json", "xml", "md", "html") for word in ("--report", f"out/r.{end}")]
    done = run("check", TARGET, "--cases", 300, "--seed", 1, *flags, cwd=folder)
    done.folder, done.report = folder, json.loads((folder / "out/r.json").read_text("utf-8"))
    done.read = lambda end: (folder / f"out/r.{end}").read_text("utf-8")
    return done


def test_the_json_report_has_the_promised_fields_and_the_text_whole(ran):
    assert ran.report.items() >= {"format": 1, "verdict": "fail", "interrupted": False}.items()
    results = {one["contract"]: one for one in ran.report["results"]}
    assert results[REFUND].keys() >= {"target", "verdict", "cases", "rules", "limits", "failures"}
    failure = results[TIEOUT]["failures"][0]
    assert failure.keys() >= {"id", "kind", "input", "expected", "earlier_inputs", "shrink_steps"}
    assert failure["actual"]["credit_balances"] == [NAME, MESSAGE] and failure["diagnosis"] is None


@pytest.mark.parametrize("end", ["out", "xml", "md", "html"])
def test_no_control_character_or_ci_command_gets_through(ran, end):
    text = ran.out if end == "out" else ran.read(end)
    assert "forged" in text and not re.search("[\x00-\x09\x0b-\x1f\u202e]", text)
    assert end == "html" or not re.search(r"^\s*::|##\[", text, re.MULTILINE)


def test_prose_and_tables_fit_80_columns(ran):
    wide = [line for line in ran.out.split("\n") if len(line) > 80]
    assert [
        line for line in wide if not re.search("Repeat|File|raise|print|ValueError", line)
    ] == []


def test_a_repeat_command_keeps_the_targets_name_as_data(ran):
    repeat = ran.report["results"][0]["failures"][0]["repeat"]
    assert run("-c", repeat, program="sh", cwd=ran.folder).status == 1
    assert not (ran.folder / "pwned").exists()


def test_a_real_junit_reader_sees_each_verdict(ran):
    (suite,) = JUnitXml.fromfile(str(ran.folder / "out/r.xml"))
    outcomes = {case.name: [type(one) for one in case.result] for case in suite}
    assert (suite.name, suite.tests, suite.failures, suite.skipped) == (TARGET, 16, 3, 12)
    assert [outcomes[name] for name in (PARLAY, "allocation", "journal")] == [
        [Failure],
        [],
        [Skipped],
    ]


def test_junit_has_only_the_attributes_that_jenkins_allows_and_a_class_that_is_the_target(ran):
    # As in junit-10.xsd, the schema of Jenkins' xUnit plugin.
    totals = {"name", "time", "tests", "failures", "errors"}
    allowed = {
        "testsuites": totals,
        "testsuite": {*totals, "skipped"},
        "testcase": {"name", "time", "classname"},
        "properties": set(),
        "property": {"name", "value"},
        "system-out": set(),
        **{outcome: {"type", "message"} for outcome in ("failure", "error", "skipped")},
    }
    root = ElementTree.fromstring(ran.read("xml").encode())
    assert [part.tag for part in root.iter() if part.attrib.keys() - allowed[part.tag]] == []
    classes = {test.get("classname").rpartition(".")[::2] for test in root.iter("testcase")}
    assert classes == {("lastcent", TARGET.replace(".", "_"))}


def test_names_that_differ_only_in_spaces_look_different_in_markdown():
    def as_seen(name):
        failure = reports.Failure(id="x", kind="error", input={"customer": name})
        result = reports.Result(target=name, contract="c", verdict="fail", failures=[failure])
        text = reports.render(reports.Report(verdict="fail", seed=1, results=[result]), "markdown")
        page = MarkdownIt("commonmark").enable("table").render(text)
        # A browser shows a run of spaces as one.
        page = re.sub(" +", " ", page)
        return re.search("<td>(.*?)</td>", page)[1], re.search("customer.*", page)[0]

    seen = [as_seen(name) for name in ("a b", "a  b", "a   b", " a b", "a b ", "a b  ")]
    assert [len(set(column)) for column in zip(*seen, strict=True)] == [6, 6]


def test_an_inconclusive_run_is_not_green_in_junit():
    run(
        "check",
        TARGETS / "with_integers.py",
        "--contract",
        PARLAY,
        "--cases",
        1,
        "--report",
        "r.xml",
    )
    ((case,),) = JUnitXml.fromfile("r.xml")
    assert [type(one) for one in case.result] == [Error]


def test_markdown_holds_only_our_own_markup(ran):
    page = MarkdownIt("commonmark").enable("table").render(ran.read("md"))
    ours = {"h1", "h2", "p", "strong", "ul", "li", "pre", "code", "details", "summary"}
    assert set(re.findall(r"<(\w+)", page)) == ours | {"table", "thead", "tbody", "tr", "th", "td"}
    assert page.count("<h1>") == 1 and "<td>it's $(touch pwned) &lt;i&gt;|.py</td>" in page


def test_render_gives_what_the_run_gave(ran):
    source = ran.folder / "out/r.json"
    for end in ("json", "xml", "md", "html"):
        assert run("render", source, "--report", f"again.{end}").status == 0
        assert Path(f"again.{end}").read_text("utf-8") == ran.read(end)
    assert run("render", source).out == ran.out


def test_render_opens_a_report_with_only_the_promised_fields():
    failure = {
        "id": "x",
        "kind": "wrong-answer",
        "input": {"total": 1},
        "expected": [1],
        "actual": [2],
    }
    failure |= {"shrink_steps": [{"input": {}}] * 2, "diagnosis": {"faults": ["f"], "rules": {}}}
    result = {"target": "t", "contract": "c", "verdict": "fail", "failures": [failure]}
    write("r.json", json.dumps({"format": 1, "verdict": "fail", "seed": 1, "results": [result]}))
    assert run("render", "r.json", "--report", "r.html", "--report", "r.md").status == 0
    assert "Got [2]" in run("render", "r.json").text


@pytest.mark.parametrize("text", ["", "[]", '{"format": 2}', '{"verdict": "pass"}'])
def test_render_refuses_what_is_not_a_report(text):
    write("r.json", text)
    done = run("render", "r.json")
    assert done.status == 2 and "r.json" in done.err


def test_the_html_report_in_a_real_browser(ran, tmp_path):
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = needs("chromium", "chromium-browser", "google-chrome")
    quiet = "background-networking", "component-update", "sync", "gpu", "quic", "dev-shm-usage"
    for flag in ("headless", "no-first-run", *(f"disable-{what}" for what in quiet)):
        options.add_argument(f"--{flag}")
    options.add_argument(f"--user-data-dir={tmp_path / 'profile'}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(needs("chromedriver"))) as browser:
        browser.get((ran.folder / "out/r.html").as_uri())

        def ask(expression):
            return browser.execute_script(f"return {expression}")

        text = ask("document.body.innerText")
        assert NAME in text and TARGET in text and "the member loses too much" in text
        assert "rounding=half-up" in text and "Seed 1" in text and "hypothesis" in text
        assert ask("document.querySelectorAll('script, img, #x').length") == 0
        assert ask("performance.getEntriesByType('resource').length") == 0
        bars = "[...document.querySelector('{}').querySelectorAll('{}')].map(bar => bar.{})"
        heights = ask(bars.format(".shrink", "span", "offsetHeight"))
        assert heights[0] > heights[-1] > 0
        assert max(ask(bars.format(".situations", "i", "offsetWidth"))) > 50
        for width in (1280, 360):
            size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
            browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
            assert ask("document.documentElement.scrollWidth") <= width


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_gets_progress_and_colour_unless_no_color_is_set(no_color):
    ours, theirs = os.openpty()
    arguments = [
        LASTCENT,
        "check",
        TARGETS / "with_integers.py",
        "--contract",
        REFUND,
        "--cases",
        "9000",
    ]
    env = {**os.environ, "TERM": "xterm", "NO_COLOR": no_color, "COLUMNS": "200"}
    process = subprocess.Popen(arguments, stdout=theirs, stderr=theirs, env=env)
    os.close(theirs)
    shown = b""
    with open(ours, "rb", buffering=0) as screen, contextlib.suppress(OSError):
        while chunk := screen.read(4096):
            shown += chunk
    assert process.wait() == 0 and re.search(rb"checking .*refund-clawback: [\d,]+ cases", shown)
    assert bool(re.search(rb"\x1b\[3\dm", shown)) == (not no_color)
