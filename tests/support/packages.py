"""Small packages, in a checkout or installed, for the Python worker to choose between."""

import subprocess
from pathlib import Path

import pytest

from support import write

CASE = {"total": 1, "weights": [1]}


ADAPTER = "from shop.util import allocation"


def shop(folder, label, init=True):
    """A package whose answer says which copy it is."""
    write(f"{folder}/shop/util.py", f"def allocation(total, weights): return {label!r}")
    write(f"{folder}/shop/money.py", ADAPTER)
    if init:
        write(f"{folder}/shop/__init__.py", "")


def declare(site, package, entry_point):
    info = site / f"{package}-1.dist-info"
    write(info / "METADATA", f"Name: {package}\nVersion: 1\n")
    write(info / "entry_points.txt", f"[lastcent.implementations]\n{entry_point}\n")


def python_of(version):
    """Return an interpreter of that version, from PATH or pyenv, or skip the test."""
    homes = Path.home().glob(f".pyenv/versions/{version}*/bin/python")
    for python in (f"python{version}", *map(str, homes)):
        try:
            subprocess.run([python, "-S", "-c", ""], check=True, capture_output=True)
        except (OSError, subprocess.CalledProcessError):
            continue
        return python
    return pytest.skip(f"Python {version} is not installed")
