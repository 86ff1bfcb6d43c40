"""The commands and code in the README and docs, run as a reader would run them.

A block marked `file=NAME` is written to that file. In a `console` block each `$` line is run, and
what follows it must be in its output, with `...` standing for anything.
"""

import os
import re
import shutil
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from markdown_it import MarkdownIt
from support import EXAMPLES, REPO, needs, run, write

pytestmark = pytest.mark.unmeasured

PAGES = [*sorted(REPO.glob("*.md")), *sorted((REPO / "docs").rglob("*.md"))]


def blocks(page):
    tokens = MarkdownIt().parse(page.read_text(encoding="utf-8"))
    return [(token.info, token.content) for token in tokens if token.type == "fence"]


def shell(line, variables):
    return run("-c", line, program=needs("sh"), env=variables)


@pytest.fixture
def variables():
    """The examples are at hand, as in a clone, and this environment's commands come first."""
    for name in ("vendor", "node"):
        shutil.copytree(EXAMPLES / name, Path("examples", name))
    return {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if "```console" in page.read_text("utf-8")],
    ids=lambda p: p.name,
)
def test_a_page_does_what_it_says(page, variables, request):
    if "$ python -m pip install" in page.read_text("utf-8"):
        variables = request.getfixturevalue("installed").variables
    if re.search(r"node |\.mjs", page.read_text("utf-8")):
        needs("node")
    for info, text in blocks(page):
        if "file=" in info:
            write(info.partition("file=")[2], text)
        elif info == "toml":
            assert tomllib.loads(text)
        for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:] if info == "console" else ():
            line, _, shown = step.partition("\n")
            done = shell(line, variables)
            assert done.status == (1 if "FAIL:" in shown else 0), (line, done)
            pattern = ".*".join(re.escape(part.strip("\n")) for part in shown.split("..."))
            pattern = re.sub(r"[\d,]+\\ cases", r"[\\d,]+ cases", pattern)
            assert re.search(pattern, done.out, re.DOTALL), f"{line}\n{done.out}"


def test_the_ci_examples_are_valid_and_the_gitlab_job_runs(variables):
    github, gitlab = (text for info, text in blocks(REPO / "docs" / "ci.md") if info == "yaml")
    inputs = yaml.safe_load((REPO / "action.yml").read_text())["inputs"]
    assert yaml.safe_load(github)["jobs"]["money"]["steps"][-1]["with"].keys() <= inputs.keys()
    job = yaml.safe_load(gitlab)["money"]
    write("lastcent.toml", 'target = "examples/vendor/acme/legacy.py"\ncases = 300')
    assert shell(job["script"][-1], variables).status == 1
    kept = [*job["artifacts"]["paths"], job["artifacts"]["reports"]["junit"]]
    assert [path for path in kept if not Path(path).exists()] == []
    assert run(write("workflow.yml", github), program=needs("actionlint")).status == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_make_targets_exist(page):
    text = page.read_text(encoding="utf-8")
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", text):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text("utf-8"), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
            assert anchor in map(str.lower, anchors), link
    for name in re.findall(r"(?:`|^)make ([a-z-]+)", text, re.MULTILINE):
        assert f"\n{name}:" in (REPO / "Makefile").read_text()
