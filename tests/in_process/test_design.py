"""The rules of the design, as tests."""

import ast
import importlib
import re

import click
import pytest
from support import CONTRACTS, REPO
from support.terms import terms

from lastcent.conformance._cli import lastcent
from lastcent.conformance._settings import OPTIONS, Options

MAY_IMPORT = {
    "oracles": set(),
    "strategies": {"oracles"},
    "reports": set(),
    "conformance": {"oracles", "strategies", "reports"},
}
REFERENCE = (REPO / "docs" / "reference.md").read_text(encoding="utf-8")


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_imports_go_one_way(package):
    names = [name.split(".") for path in (REPO / package).rglob("*.py") for name in imports(path)]
    assert {name[1] for name in names if name[0] == "lastcent"} == MAY_IMPORT[package]
    assert not {name[0] for name in names} & set(MAY_IMPORT)


def test_the_search_the_shrinker_and_the_renderers_know_no_contract():
    named = re.compile(r"refund|parlay|tieout|journal|allocation|\bodds", re.IGNORECASE)
    paths = [*(REPO / "conformance").rglob("*.py"), *(REPO / "reports").glob("*.[pj]*")]
    knowing = [
        p.name for p in paths if "_faults" not in p.parts and named.search(p.read_text("utf-8"))
    ]
    assert knowing == ["write.py"], "only `init` may name a contract, for its default"


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_every_module_is_private_and_every_public_name_is_in_the_reference(package):
    assert [
        path.name for path in (REPO / package).glob("[!_.]*") if path.suffix in ("", ".py")
    ] == []
    module = importlib.import_module(f"lastcent.{package}")
    for name in module.__all__:
        assert getattr(module, name) and re.search(rf"`{name}[`(]", REFERENCE), name


def test_every_command_flag_and_config_key_is_in_the_reference():
    for name, command in lastcent.commands.items():
        flags = [one.opts[0] for one in command.params if isinstance(one, click.Option)]
        assert f"`lastcent {name}" in REFERENCE
        assert [flag for flag in flags if f"`{flag}" not in REFERENCE] == []
    assert [key for key in OPTIONS if f"`{key}`" not in REFERENCE] == []
    assert {key.replace("-", "_") for key in OPTIONS} - {"target"} <= set(Options.__annotations__)


@pytest.mark.parametrize("contract", CONTRACTS)
def test_every_rule_and_limit_is_in_the_docs(contract):
    page = (REPO / "docs" / "contracts.md").read_text(encoding="utf-8")
    section = page.split(f"\n## {contract}\n")[1].split("\n## ")[0]
    keys = {*terms(contract).values("rules"), *terms(contract).values("limits")} - {"fields"}
    assert [key for key in keys if f"`{key}`" not in section] == []
