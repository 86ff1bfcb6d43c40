"""A check says so when the target fell back from an import that failed."""

import sys
from textwrap import indent

import pytest
from support import write
from support.opened import opened
from support.packages import CASE

OPTIONAL = "try: import {}\nexcept ImportError: pass\n"


@pytest.mark.parametrize(
    ("source", "told"),
    [
        (OPTIONAL.format("fastmoney.core"), 1),
        ("import importlib.util\nFAST = importlib.util.find_spec('fastmoney')\n", 1),
        (OPTIONAL.format("winreg"), 0),
        (OPTIONAL.format("fastmoney") + "import sys; sys.path += ['lib']; import fastmoney\n", 0),
        ("import library\n", 0),
    ],
)
def test_a_package_that_the_users_code_does_without_is_noted(site, source, told):
    write("lib/fastmoney.py", "")
    write(site / "library.py", OPTIONAL.format("fastmoney"))
    write("till.py", f"{source}def journal(x): pass")
    with opened("till.py") as target:
        assert target.briefs == ["checked without fastmoney"] * told
    with opened("till.py", python=sys.executable) as target:
        assert target.briefs == []


@pytest.mark.parametrize(
    ("attempt", "missing"),
    [
        ("from new import allocate", "new.allocate"),
        ("from shop.splitv2 import split", "shop.splitv2"),
        ("from shop import splitv2", "shop.splitv2"),
        ("import shop.shim", "shop.split_v2.divide"),
        ("from new import split", None),
        ("from new import *", None),
        ("from shop import split_v2", None),
        ("from collections import Mapping", None),
    ],
)
@pytest.mark.parametrize("python", [None, sys.executable])
def test_a_fallback_from_a_name_that_the_users_code_lacks_is_noted(attempt, missing, python):
    for name in ("new.py", "shop/split_v2.py"):
        write(name, "def split(total, weights): ...")
    write("shop/shim.py", "try:\n  # Newer\n  from .split_v2 import divide\nexcept Exception: pass")
    write("till.py", f"try: {attempt}\nexcept ImportError: pass\ndef journal(x): pass")
    with opened("till.py", python=python) as target:
        assert target.briefs == ([f"checked without {missing}"] if missing else [])


def test_a_package_that_a_call_does_without_is_noted_at_the_end():
    body = indent(OPTIONAL.format("fastmoney"), "    ")
    write("till.py", f"def allocation(total, weights):\n{body}    return [total]")
    with opened("till.py") as target:
        assert target.briefs == []
        target.call(CASE)
    assert target.briefs == ["checked without fastmoney"]
