"""The kit as it is installed: from a wheel or from git, beside a vendor's own package."""

import shutil
import zipfile
from pathlib import Path

import pytest
from support import EXAMPLES, REPO, needs, run, write
from support.installing import SHIPPED, Environment, copy_of_the_project

pytestmark = pytest.mark.unmeasured


def test_the_wheel_holds_every_file_of_the_four_packages_and_no_other(wheel):
    names = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info" not in name}
    files = (path for folder in SHIPPED[:4] for path in (REPO / folder).rglob("*.*"))
    assert names == {
        f"lastcent/{p.relative_to(REPO).as_posix()}" for p in files if p.suffix != ".pyc"
    }
    assert "lastcent/conformance/py.typed" in names and "lastcent/__init__.py" not in names


def checks_the_vendor(environment):
    environment.install(shutil.copytree(EXAMPLES / "vendor", Path("vendor").absolute()))
    assert "acme-legacy" in environment.run("lastcent", "list").out
    done = environment.run("lastcent", "check", "--cases", 300)
    assert done.status == 1 and "1 failed, 3 passed" in done.out, done
    assert "acme-legacy / refund-clawback: wrong answer" in done.out


def test_the_wheel_finds_a_vendor_that_was_installed_separately(installed):
    checks_the_vendor(installed)
    where = "import lastcent.oracles as o; print(o.__file__)"
    assert str(REPO) not in installed.run("python", "-c", where).out


@pytest.mark.seeds
def test_an_install_from_a_git_url_does_too(tmp_path):
    source = copy_of_the_project(tmp_path / "source")
    who = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    for step in (["init"], ["add", "."], ["commit", "-m", "all"]):
        assert run(*who, *step, program=needs("git"), cwd=source).status == 0
    environment = Environment(tmp_path / "env")
    environment.install(f"git+{source.as_uri()}")
    checks_the_vendor(environment)


def test_a_vendors_own_reports_and_strategies_are_not_disturbed(installed):
    for name in ("reports", "strategies", "oracles", "conformance", "protocol"):
        write(f"{name}/__init__.py", "OWNER = 'vendor'")
    money = (EXAMPLES / "vendor/acme/money.py").read_text()
    imports = "import protocol, reports, strategies\nassert reports.OWNER == protocol.OWNER"
    Path("billing.py").write_text(f"{money}\n{imports}")
    assert installed.run("lastcent", "check", "billing", "--cases", 300).status == 0
