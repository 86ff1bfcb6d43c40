"""What a module's process is given, and which installed packages it is seen to load."""

import json
from dataclasses import replace
from pathlib import Path

import psutil
import pytest
from support import write
from support.opened import Opened, opened
from support.packages import CASE

from lastcent.conformance._clock import Clock
from lastcent.conformance._settings.settings import resolve_settings
from lastcent.conformance._targets.transports import open_target


def test_python_packages_include_those_that_a_call_imports(tmp_path, monkeypatch):
    for name in ("early", "late", "unused"):
        write(f"libs/{name}.py", "")
        write(f"libs/{name}-1.2.dist-info/METADATA", f"Name: {name}-money\nVersion: 1.2\n")
        write(f"libs/{name}-1.2.dist-info/RECORD", f"{name}.py,,\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "libs"))
    write("shop.py", "import early\ndef allocation(total, weights):\n    import late\n")
    with opened("shop.py") as shop:
        assert shop.loaded.packages == (("early-money", "1.2"),)
        shop.call(CASE)
    assert shop.loaded.packages == (("early-money", "1.2"), ("late-money", "1.2"))


def test_javascript_packages():
    for name in ("@acme/money", "unused"):
        write(f"node_modules/{name}/index.js", "")
        write(f"node_modules/{name}/package.json", json.dumps({"name": name, "version": "2.0.1"}))
    write("shop.mjs", "import '@acme/money';\nexport const allocation = (total, weights) => [];")
    with opened("shop.mjs") as shop:
        assert shop.loaded.packages == (("@acme/money", "2.0.1"),)


def test_the_environment_of_an_address_reaches_the_target():
    write("shop.py", "import os\ndef allocation(total, weights): return os.environ['TZ']")
    settings, clock = resolve_settings({"target": "shop.py"}), Clock()
    address = replace(settings.address, environment=(("TZ", "Pacific/Auckland"),))
    target = open_target(address, (), settings, clock)
    try:
        assert Opened(target, clock).call(CASE) == ["Pacific/Auckland"]
    finally:
        target.stop()


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("shop.py", "open('loads', 'a').write('.')\ndef allocation(total, weights): return []"),
        (
            "shop.mjs",
            "import fs from 'node:fs';\nfs.appendFileSync('loads', '.');\n"
            "export const allocation = (total, weights) => [];",
        ),
    ],
)
def test_a_launched_worker_loads_nothing_until_it_is_started(name, source):
    write(name, source)
    settings, clock = resolve_settings({"target": name}), Clock()
    others = set(psutil.Process().children())
    unused, used = (open_target(settings.address, (), settings, clock) for _ in range(2))
    unused.launch()
    used.launch()
    launched = set(psutil.Process().children()) - others
    assert Opened(used, clock).call(CASE) == [[]]
    assert len(launched) == 2 and set(psutil.Process().children()) - others == launched
    unused.stop()
    used.stop()
    assert Path("loads").read_text() == "." and set(psutil.Process().children()) <= others
