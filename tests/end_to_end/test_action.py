"""action.yml, with its steps run by bash as a GitHub runner would run them."""

import json
import os
import re
import shutil
import site
import subprocess
import sysconfig
import tempfile
import venv
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml
from support import PARLAY, REFUND, REPO, TARGETS, TIEOUT, Run, adapter, command, needs, write
from support.installing import copy_of_the_project

pytestmark = pytest.mark.unmeasured

ACTION = yaml.safe_load((REPO / "action.yml").read_text(encoding="utf-8"))
STEPS = INSTALL, CHECK = ACTION["runs"]["steps"]
BUDGET = "--cases 99 --seed 1 --shrink-time 0 --no-watch"
# pip reads 0 here as "no isolation".
OFFLINE = {"PIP_NO_INDEX": "1", "PIP_NO_DEPS": "1", "PIP_NO_BUILD_ISOLATION": "0"}
HOSTILE = """$(touch x) `touch x`; touch x "; touch x; " '; touch x; ' $HOME * \\ é"""


@dataclass
class Job(Run):
    outputs: dict | None = None
    summary: str = ""


def run_step(step, inputs, env=None, earlier=None):
    """Of GitHub's expressions, only the two plain forms that the action uses are understood."""
    assert inputs.keys() <= ACTION["inputs"].keys()
    inputs = {name: one["default"] for name, one in ACTION["inputs"].items()} | inputs

    contexts = {"inputs": inputs, "steps.install.outputs": earlier or {}}

    def value(expression):
        context, name = re.fullmatch(r"\$\{\{ (\S+)\.(\S+) }}", expression).groups()
        return str(contexts[context].get(name, ""))

    temp = Path(tempfile.mkdtemp(prefix="runner temp ", dir=Path.cwd()))
    output, summary = write(temp / "output", ""), write(temp / "summary", "")
    script = write(temp / "step.sh", step["run"])
    done = subprocess.run(
        [needs("bash"), "--noprofile", "--norc", "-eo", "pipefail", script],
        cwd=value(step["working-directory"]),
        env={
            **os.environ,
            **(env or {}),
            **{name: value(one) for name, one in step["env"].items()},
            "RUNNER_TEMP": str(temp),
            "GITHUB_OUTPUT": str(output),
            "GITHUB_STEP_SUMMARY": str(summary),
        },
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )
    assert "Traceback" not in done.stderr, done.stderr
    written = dict(line.split("=", 1) for line in output.read_text("utf-8").splitlines())
    contexts[f"steps.{CHECK['id']}.outputs"] = written
    outputs = written | {name: value(output["value"]) for name, output in ACTION["outputs"].items()}
    report = json.loads(Path(outputs["report"]).read_bytes()) if outputs["report"] else None
    summary = summary.read_text("utf-8")
    return Job(done.returncode, done.stdout, done.stderr, report, outputs, summary)


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    """A job's interpreter, with a vendor's module installed, and the outputs of the install step.

    It borrows the dependencies from this environment. A plain .pth line does not bring along the
    editable install, so the kit can only come from the action's checkout.
    """
    folder = tmp_path_factory.mktemp("a job")
    checkout, home = copy_of_the_project(folder / "action"), folder / "python"
    venv.create(home, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", vars={"base": home, "platbase": home})
    write(Path(paths["purelib"], "borrowed.pth"), "\n".join(site.getsitepackages()))
    shutil.copy(TARGETS / "with_integers.py", Path(paths["purelib"], "installed_vendor.py"))
    python = shutil.which("python", path=paths["scripts"])
    before = sorted(home.rglob("*"))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        done = run_step(
            INSTALL, {"python": python}, {"GITHUB_ACTION_PATH": str(checkout), **OFFLINE}
        )
    assert done.status == 0, done
    assert sorted(home.rglob("*")) == before
    return python, done.outputs


@pytest.fixture
def python(job):
    return job[0]


@pytest.fixture
def action(python, job):
    def run(**inputs):
        inputs = {name.replace("_", "-"): one for name, one in inputs.items()}
        path = f"{Path(python).parent}{os.pathsep}{os.environ['PATH']}"
        done = run_step(CHECK, inputs, {"PATH": path}, job[1])
        assert done.outputs["status"] == str(done.status), done
        return done

    return run


def test_an_installed_package_passes(action):
    done = action(
        target="installed_vendor",
        contracts=f"{REFUND}, {PARLAY}\n{TIEOUT}\n",
        arguments=f"{BUDGET} \\\n  --report 'my junit.xml'\n",
    )
    assert done.status == 0, done
    passed = {one["contract"] for one in done.report["results"] if one["verdict"] == "pass"}
    assert passed == {REFUND, PARLAY, TIEOUT}
    assert "PASS" in done.summary
    assert Path("my junit.xml").exists()


def test_a_failure_still_writes_the_summary(action, python):
    adapter(
        """
        open("interpreter", "w").write(sys.executable)
        def refund_clawback(x):
            return {**right.refund_clawback(x), "debt": 0}
        """,
        "my project/adapter.py",
    )
    write(
        "my project/lastcent.toml", 'target = "adapter.py"\ncases = 99\nseed = 1\nshrink-time = 0'
    )
    write("my project/click.py", "raise ImportError('the kit must not import this')")
    done = action(working_directory="my project", python=os.path.relpath(python, "my project"))
    assert (done.status, done.failure["kind"]) == (1, "wrong-answer"), done
    assert "FAIL" in done.summary
    assert "debt" in done.summary
    assert Path("my project/interpreter").read_text() == python


def test_a_pull_request_is_compared_with_a_base_that_the_checkout_lacks(action):
    def git(*words):
        identity = "-c", "user.name=test", "-c", "user.email=test@example.com"
        return subprocess.check_output([needs("git"), *identity, *words], text=True).strip()

    git("init", "origin")
    for source in ("allocation = right.allocation", "allocation = lambda total, weights: weights"):
        adapter(source, "origin/money.py")
        git("-C", "origin", "add", ".")
        git("-C", "origin", "commit", "--message", "change")
    git("clone", "--depth=1", Path("origin").absolute().as_uri(), "job")
    base = git("-C", "origin", "rev-parse", "HEAD~1")
    done = action(target="money.py", since=base, working_directory="job", arguments=BUDGET)
    assert (done.status, done.failure["change"]) == (1, "regression"), done


def test_named_targets_share_one_summary_and_one_can_be_chosen(action):
    tables = (f'[targets.{name}]\ntarget = "installed_vendor"' for name in ("eu", "web"))
    write("lastcent.toml", "\n".join(['contracts = ["allocation"]', *tables]))
    done = action(arguments=BUDGET)
    assert done.status == 0 and "| eu " in done.summary and "| web " in done.summary, done
    done = action(target="web", arguments="--cases 1")
    assert (done.status, done.result["target"]) == (3, "web"), done


def test_a_summary_past_githubs_limit_is_cut_and_says_so(python):
    # A stand-in for the kit, since a real report of this size would take minutes to make.
    write(
        "site/lastcent/conformance/_cli.py",
        """
        import sys
        def main():
            with open(sys.argv[-1].removeprefix("--report="), "wb") as summary:
                summary.write(("# FAIL\\n" + "é" * 2**20).encode())
            sys.exit(1)
        """,
    )
    write("site/lastcent/__init__.py", "")
    done = run_step(CHECK, {"python": python}, {"PYTHONPATH": "site"})
    assert done.status == 1 and 2**19 < len(done.summary.encode()) <= 2**20
    assert "cut short" in done.summary[:100] and "# FAIL" in done.summary[:100]


def test_a_target_that_does_not_load_is_status_2(action):
    write("adapter.py", "raise RuntimeError('no database')")
    done = action(target="adapter.py")
    assert done.status == 2, done
    assert "no database" in done.summary


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"arguments": "--rule 'rounding=floor"}, "Check its quotes"),
        ({"arguments": "--no-such-flag"}, "--no-such-flag"),
        ({"arguments": "--help"}, "Usage: lastcent check"),
        ({"target": "installed_vendor", "url": "nowhere"}, "--target already names the target"),
    ],
)
def test_a_check_that_never_starts_is_status_2_with_no_report(action, inputs, message):
    done = action(**inputs)
    assert (done.status, done.outputs["report"]) == (2, ""), done
    assert message in done.text
    assert "could not run" in done.summary


@pytest.mark.parametrize("target", ["--help", HOSTILE])
def test_a_target_is_only_a_name(action, target):
    done = action(target=target)
    assert (done.status, done.result["target"]) == (2, target), done
    assert not Path("x").exists()


@pytest.mark.parametrize("name", ["url", "contracts", "since", "arguments"])
def test_no_input_is_evaluated(action, name):
    done = action(**{name: HOSTILE})
    assert done.status == 2, done
    assert not Path("x").exists()


def test_words_arrive_unexpanded(action, python):
    write("echo.py", "import json, sys; json.dump(sys.argv[1:], open('words.json', 'w'))")
    action(
        exec=command(python, "echo.py", HOSTILE, "$HOME") + " *",
        arguments='--report "$HOME $(touch x).md"',
    )
    words = json.loads(Path("words.json").read_text())
    assert words == [HOSTILE, "$HOME", "*"]
    assert Path("$HOME $(touch x).md").exists()
    assert not Path("x").exists()


def test_a_missing_interpreter_is_explained_and_not_evaluated():
    done = run_step(INSTALL, {"python": HOSTILE})
    assert done.status == 2, done
    assert "actions/setup-python" in done.text
    assert run_step(CHECK, {"python": HOSTILE}).status == 127
    assert not Path("x").exists()


def test_the_interface_is_fixed():
    inputs = "target exec url contracts since arguments working-directory python"
    assert set(ACTION["inputs"]) == set(inputs.split())
    assert set(ACTION["outputs"]) == {"status", "report"}


@pytest.mark.parametrize("step", STEPS, ids=["install", "check"])
def test_the_scripts_are_clean_bash_with_no_expressions(step):
    assert step["shell"] == "bash"
    assert "${{" not in step["run"]
    done = subprocess.run(
        [needs("shellcheck"), "--shell=bash", write("step.sh", step["run"])], capture_output=True
    )
    assert done.returncode == 0, done.stdout.decode()


def test_actionlint_accepts_the_action_and_its_steps():
    actionlint = needs("actionlint")
    subprocess.run([needs("git"), "init", "--quiet"], check=True)
    shutil.copy(REPO / "action.yml", ".")

    def lint(steps):
        # actionlint reads only workflows, so the action's own steps are linted as a workflow's.
        inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
        workflow = {
            "on": {"workflow_call": {"inputs": inputs}},
            "jobs": {"money": {"runs-on": "ubuntu-latest", "steps": steps}},
        }
        path = write(".github/workflows/money.yml", yaml.safe_dump(workflow))
        return subprocess.run([actionlint, path], capture_output=True, text=True)

    use = {"id": "gate", "uses": "./", "with": dict.fromkeys(ACTION["inputs"], "value")}
    outputs = {name: f"${{{{ steps.gate.outputs.{name} }}}}" for name in ACTION["outputs"]}
    done = lint([use, {"run": "env", "env": outputs}, *STEPS])
    assert done.returncode == 0, done.stdout + done.stderr
    # Shows that it really read the action.
    assert '"misspelt" is not defined' in lint([{"uses": "./", "with": {"misspelt": "1"}}]).stdout
