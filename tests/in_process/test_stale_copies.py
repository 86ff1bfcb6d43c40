"""A check of one copy of a package says so, when the user's source is another."""

import json
import sys
from pathlib import Path

import pytest
from support import write
from support.opened import opened
from support.packages import ADAPTER, CASE, declare, shop


def test_an_installed_copy_that_differs_from_the_tree_is_noted(site):
    shop(site, "installed")
    shop("src", "installed")
    declare(site, "shop", "shop = shop.money")
    write("adapter.py", ADAPTER)
    with opened("shop") as target:
        assert target.briefs == []
    shop("src", "edited")
    for name, python in (("shop", None), ("shop.money", None), ("adapter.py", sys.executable)):
        with opened(name, python=python) as target:
            assert target.call(CASE) == ["installed"]
            assert target.briefs == ["an installed copy was checked"]


def test_an_install_from_a_subfolder_is_held_against_that_folders_code_and_data(site):
    for folder in (site, "backend/python"):
        shop(folder, "same")
        write(f"{folder}/shop/rates.json", "29")
    note = {"dir_info": {}, "url": Path("backend").absolute().as_uri()}
    write(site / "shop-1.dist-info/direct_url.json", json.dumps(note))
    write(site / "shop-1.dist-info/RECORD", "shop/money.py,,")
    write("adapter.py", ADAPTER)
    for rate, briefs in (("29", []), ("92", ["an installed copy was checked"])):
        write("backend/python/shop/rates.json", rate)
        with opened("adapter.py") as target:
            assert target.briefs == briefs


LAZY = "def allocation(total, weights):\n    from shop.util import allocation\n    return 0"


@pytest.mark.parametrize("source", [ADAPTER, LAZY], ids=["at the top", "in a function"])
@pytest.mark.parametrize("folder", ["src", "lib", "packages/shop/src"])
def test_a_stale_wheel_is_told_from_the_source_below_the_current_folder(site, source, folder):
    shop(site, "installed")
    shop("build/lib", "installed")
    write("adapter.py", source)
    for label, briefs in (("installed", []), ("edited", ["an installed copy was checked"])):
        shop(folder, label)
        with opened("adapter") as target:
            assert target.briefs == briefs


def test_a_stale_wheel_is_told_from_the_source_elsewhere_in_the_repository(site, monkeypatch):
    shop(site, "installed")
    shop("libs/shop/src", "edited")
    write("apps/web/adapter.py", ADAPTER)
    write(".git/HEAD", "")
    monkeypatch.chdir("apps/web")
    with opened("adapter") as target:
        assert target.briefs == ["an installed copy was checked"]


def test_a_folder_that_only_shares_a_librarys_name_is_not_its_source(site):
    shop(site, "installed")
    write("adapter.py", ADAPTER)
    write("integrations/shop/util.py", "")
    with opened("adapter") as target:
        assert target.briefs == []


def test_a_stale_copy_that_a_call_imports_by_name(site):
    shop(site, "installed")
    shop("lib", "edited")
    write("adapter.py", "def allocation(*_): return __import__('shop.util').util.allocation(*_)")
    with opened("adapter.py") as target:
        assert target.call(CASE) == ["installed"]
    assert target.briefs == ["an installed copy was checked"]


@pytest.mark.parametrize(("loaded", "meant"), [("tests", "."), ("tests", "src"), (".", "src")])
def test_two_copies_in_one_project_are_named_if_they_differ(loaded, meant):
    shop(loaded, "old")
    write("tests/adapter.py", ADAPTER)
    for label, briefs in (("old", []), ("new", ["another copy was checked"])):
        shop(meant, label)
        with opened("tests/adapter.py") as target:
            assert target.briefs == briefs


def test_a_copy_on_the_path_from_another_checkout_is_named(monkeypatch):
    for checkout in ("main", "branch"):
        shop(f"{checkout}/backend", checkout)
        write(f"{checkout}/tests/adapter.py", ADAPTER)
    monkeypatch.setenv("PYTHONPATH", str(Path("main/backend").absolute()))
    monkeypatch.chdir("branch")
    told = ["an installed copy was checked"]
    for name, briefs in {
        "tests/adapter.py": told,
        "shop.money": told,
        "../main/tests/adapter.py": [],
    }.items():
        with opened(name) as target:
            assert target.briefs == briefs


@pytest.mark.parametrize(
    ("installed", "source"),
    [
        (["shop/__init__.py", "shop/money.py"], ["shop/__init__.py", "shop/money/__init__.py"]),
        (["shop/__init__.py", "shop/money.py"], ["shop/__init__.py", "shop/split.py"]),
        (["shop.py"], ["shop/__init__.py", "shop/money.py"]),
        (["shop/__init__.py", "shop/1.json"], ["shop/__init__.py", "shop/1.json", "shop/2.json"]),
    ],
)
def test_a_source_whose_files_were_moved_or_added_since_the_install(site, installed, source):
    for name in installed:
        write(site / name, "def allocation(total, weights): ...")
    for name in source:
        write(
            f"src/{name}", "def allocation(total, weights): ..." + "#" * (installed == ["shop.py"])
        )
    note = {"url": Path.cwd().as_uri(), "dir_info": {}}
    write(site / "shop-1.dist-info/direct_url.json", json.dumps(note))
    write(site / "shop-1.dist-info/RECORD", f"{installed[0]},,")
    with opened("shop") as target:
        assert target.briefs == ["an installed copy was checked"]
