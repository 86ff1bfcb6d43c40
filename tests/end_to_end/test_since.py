"""`compare --since`, on real git repositories."""

import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support import LASTCENT, command, inside, needs, reported, wait_until, write

from lastcent.conformance import CannotRun
from lastcent.conformance._settings.address import Address
from lastcent.conformance._settings.revision import checked_out

RULE = """
    from lastcent.oracles import Money, oracle

    @oracle(amount=Money(1, 10**6))
    def fee(amount):
        return amount + 30
"""
SMALL = "--cases", 99, "--seed", 1, "--shrink-time", 0


def git(*words):
    identity = "-c", "user.name=test", "-c", "user.email=test@example.com"
    done = subprocess.run([needs("git"), *identity, *words], check=True, capture_output=True)
    return done.stdout.decode().strip()


def commit(tag):
    git("add", "--all")
    git("commit", "--message", tag)
    git("tag", tag)


def snapshot():
    files = (path for path in Path().rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if "__pycache__" not in path.parts}


@pytest.fixture(autouse=True)
def temporary(in_a_folder_of_its_own, monkeypatch):
    """A project whose fee has changed since v1, in a module other than the target's."""
    folder = Path("temporary").absolute()
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    write("shop repo/rule.py", RULE)
    monkeypatch.chdir("shop repo")
    git("init")
    write(".gitattributes", "src export-ignore")
    write("src/shop/__init__.py", "")
    write("src/shop/rates.py", "FIXED = 30")
    write(
        "src/shop/fees.py", "from shop.rates import FIXED\ndef fee(amount): return amount + FIXED"
    )
    write("adapter.py", "from shop.fees import fee")
    commit("v1")
    write("src/shop/rates.py", "FIXED = 31")
    return folder


def compare(*words, **options):
    return inside.reported("compare", "--oracle", "rule.py", *SMALL, *words, **options)


def test_a_change_in_another_module_shows_and_its_line_repeats_the_comparison(temporary):
    before = snapshot()
    words = "--since", "HEAD", "src/shop/fees.py:fee", "--oracle", "rule.py", "--no-save"
    done = reported("compare", *words, *SMALL)
    assert (done.status, done.failure["change"]) == (1, "regression"), done
    assert snapshot() == before and not list(temporary.iterdir())
    old = done.result["scope"]["old_code"]
    assert old["commit"] == git("rev-parse", "v1")
    assert old["files"][0]["path"] == f"{old['commit'][:12]}:src/shop/fees.py"
    commit("v2")
    assert done.failure["repeat"].startswith("lastcent compare --since")
    assert inside.run(*shlex.split(done.failure["repeat"])[1:], *SMALL).status == 1
    write("src/shop/rates.py", "FIXED = 30")
    assert compare("--since", "v2", "src/shop/fees.py:fee").failure["change"] == "fix"


@pytest.mark.parametrize("target", ["adapter.py", "shop.fees"])
def test_an_install_of_the_present_code_does_not_stand_in_for_old(target, site):
    for path in Path("src/shop").glob("*.py"):
        write(site / "shop" / path.name, path.read_text())
    write("lastcent.toml", f"target = '{target}'")
    done = compare("--since", "v1", "--python", sys.executable)
    assert (done.status, done.failure["change"]) == (1, "regression"), done


def test_javascript_keeps_its_installed_packages():
    needs("node")
    write("fee.mjs", "import fixed from 'fixed'; export const fee = (amount) => amount + fixed;")
    commit("v2")
    write("node_modules/fixed/index.js", "module.exports = 30;")
    write("fee.mjs", "export const fee = (amount) => amount;")
    assert compare("--since", "v2", "fee.mjs").failure["change"] == "regression"


def test_a_program_is_run_from_the_revision():
    program = """
        import json, sys
        from shop.fees import fee
        for request in map(json.loads, sys.stdin):
            reply = {"output": fee(**request["input"])} if "input" in request else {}
            print(json.dumps({"id": request["id"], "contracts": ["fee"], **reply}), flush=True)
    """
    write("src/shop/rates.py", "FIXED = 30")
    flags = "--since", "v2", "--new-exec", command(sys.executable, write("serve.py", program))
    commit("v2")
    write("src/shop/rates.py", "FIXED = 3")
    assert compare(*flags, env={"PYTHONPATH": "src"}).failure["change"] == "regression"


def test_a_function_that_is_new_says_what_to_do():
    write("adapter.py", "def newer(amount): return amount")
    done = compare("--since", "v1", "adapter.py:newer", "--contract", "fee")
    assert done.status == 2 and "later revision" in done.text, done


@pytest.mark.parametrize(
    ("ref", "kind", "text", "told"),
    [
        ("v9", "target", "adapter.py", "git fetch --tags"),
        ("--help", "target", "adapter.py", "no such revision"),
        ("v1", "target", "new.py:fee", "later revision"),
        ("v1", "url", "http://127.0.0.1:1", "OLD and NEW"),
        ("v1", "exec", "program", "OLD and NEW"),
    ],
)
def test_what_cannot_be_compared_is_refused(ref, kind, text, told):
    write("new.py", "")
    with pytest.raises(CannotRun, match=told), checked_out(ref, Address(kind, text, Path.cwd())):
        pass


def test_a_submodule_is_copied_as_it_was():
    git("-c", "protocol.file.allow=always", "submodule", "add", str(Path.cwd()), "vendored")
    commit("v2")
    write("vendored/src/shop/rates.py", "FIXED = 32")
    with checked_out("v2", Address("target", "adapter.py", Path.cwd())) as revision:
        assert (revision.folder / "vendored/src/shop/rates.py").read_text() == "FIXED = 30"


def test_a_shallow_clone_says_how_to_get_the_rest():
    commit("v2")
    git("clone", "--depth=1", "--no-tags", Path.cwd().as_uri(), "../shallow")
    address = Address("target", "adapter.py", Path("../shallow").absolute())
    with pytest.raises(CannotRun, match="--unshallow"), checked_out("HEAD~1", address):
        pass


def test_an_interrupted_run_leaves_nothing(temporary):
    started = Path("../started").absolute()
    write("adapter.py", f"open({str(started)!r}, 'w').close()\ndef fee(amount): return amount + 30")
    before = snapshot()
    words = "compare --since v1 adapter.py --oracle rule.py --time 600"
    with subprocess.Popen([LASTCENT, *words.split()]) as process:
        assert wait_until(started.exists)
        process.send_signal(signal.SIGTERM)
    assert process.returncode == 130
    assert snapshot() == before and not list(temporary.iterdir())
