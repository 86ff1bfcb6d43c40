"""An install from a local folder is refused once the source in that folder has changed."""

import json
import os
import sys
from pathlib import Path

import pytest
from support import write
from support.opened import opened
from support.packages import ADAPTER, CASE, declare, shop

from lastcent.conformance import CannotRun


def record_install(site, project="."):
    """Write what pip does when it has installed `shop` from a folder."""
    files = [path.relative_to(site).as_posix() for path in site.glob("shop/*")]
    declare(site, "shop", "shop = shop.money")
    note = {"dir_info": {}, "url": Path(project).absolute().as_uri()}
    write(site / "shop-1.dist-info/direct_url.json", json.dumps(note))
    write(site / "shop-1.dist-info/RECORD", "".join(f"{name},,\n" for name in files))


@pytest.mark.parametrize(
    ("name", "python"), [("shop", None), ("shop.money", None), ("adapter.py", sys.executable)]
)
def test_an_edit_since_the_install_is_refused(site, name, python):
    shop(site, "installed")
    shop("src", "edited")
    record_install(site)
    write("adapter.py", ADAPTER)
    with pytest.raises(CannotRun, match=r"src.shop.util\.py"), opened(name, python=python):
        pass


@pytest.mark.parametrize("changed", ["rates.json", "more.json", "money/__init__.py"])
def test_data_and_new_files_count_and_what_the_build_left_out_does_not(site, changed):
    for folder in (site, "backend/python"):
        shop(folder, "same")
        write(f"{folder}/shop/rates.json", "29")
        write(f"{folder}/shop/_version.py", f"# {folder}")
    write("backend/python/shop/left_out.py", "")
    record_install(site, "backend")
    with opened("shop") as target:
        assert target.call(CASE) == ["same"]
    Path("backend/python/shop/left_out.py").unlink()
    os.utime(site / "shop-1.dist-info", (0, 0))
    write(f"backend/python/shop/{changed}", "92")
    with pytest.raises(CannotRun, match=os.path.basename(changed)), opened("shop"):
        pass


def test_a_stale_install_that_only_a_call_imports_is_known_at_the_end(site):
    shop(site, "installed")
    shop("lib", "edited")
    record_install(site)
    write("adapter.py", "def allocation(*_): return __import__('shop.util').util.allocation(*_)")
    with opened("adapter.py") as target:
        assert target.call(CASE) == ["installed"] and not target.loaded.refusal
    assert "util.py" in target.loaded.refusal


def test_a_wheel_is_not_held_against_a_folder_of_its_name(site):
    shop(site, "installed")
    shop("src", "edited")
    with opened("shop.money") as target:
        assert target.call(CASE) == ["installed"]
    assert Path(target.loaded.files[0]).is_relative_to(site) and not target.loaded.refusal


def test_a_package_that_npm_copied_from_a_folder():
    lock = {"packages": {"node_modules/shop": {"resolved": "file:libs/shop"}}}
    write("node_modules/.package-lock.json", json.dumps(lock))
    for folder in ("node_modules", "libs"):
        write(f"{folder}/shop/index.js", "exports.allocation = (total, weights) => 1")
    write("adapter.mjs", "export { allocation } from 'shop'")
    with opened("adapter.mjs") as target:
        assert target.call(CASE) == [1]
    write("libs/shop/index.js", "exports.allocation = (total, weights) => 2")
    with pytest.raises(CannotRun, match=r"libs.shop.index\.js"), opened("adapter.mjs"):
        pass
