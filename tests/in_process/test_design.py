"""The rules of the design, as tests."""

import ast
import importlib
import re
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import click
import pytest
from support import CONTRACTS, REPO
from support.terms import terms

from lastcent.conformance._cli.commands import lastcent
from lastcent.conformance._settings.options import OPTIONS

MAY_IMPORT = {
    "oracles": set(),
    "strategies": {"oracles"},
    "reports": set(),
    "conformance": {"oracles", "strategies", "reports"},
}
LAYERS = [
    "_secrets",
    "_errors",
    "_clock",
    "_io",
    "_contracts",
    "_settings",
    "_spreadsheets",
    "_stored",
    "_targets",
    "_search",
    "_watch",
    "_triage",
    "_audit",
    "_processes",
    "_stages",
    "_races",
    "_run",
    "_api",
    "_pytest",
    "_cli",
]
REFERENCE = (REPO / "docs" / "reference.md").read_text(encoding="utf-8")


def module_name(path):
    parts = path.relative_to(REPO).with_suffix("").parts
    return ".".join(["lastcent", *parts]).removesuffix(".__init__")


MODULES = {
    module_name(path): path for package in MAY_IMPORT for path in (REPO / package).rglob("*.py")
}


def imports(module):
    """Every module that this one names: in functions, under TYPE_CHECKING, and in strings too."""
    path = MODULES[module]
    package = module if path.stem == "__init__" else module.rpartition(".")[0]
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            names = (f"{source}.{alias.name}" for alias in node.names)
            yield from (name if name in MODULES else source for name in names)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            name = node.value.partition(":")[0]
            is_relative = re.fullmatch(r"\.{1,2}\w[\w.]*", name) and package.count(".") > 1
            name = resolve_name(name, package) if is_relative else name
            # A bare package's name is as likely to be a word in a message.
            if name in MODULES and name != module and name.count(".") > 1:
                yield name


IMPORTS = [(module, imported) for module in MODULES for imported in imports(module)]
OURS = [(module.split("."), other.split(".")) for module, other in IMPORTS if other in MODULES]


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_imports_between_packages_go_one_way(package):
    used = {imported[1] for module, imported in OURS if module[1] == package}
    assert used - {package} == MAY_IMPORT[package]
    assert package not in {imported.partition(".")[0] for _, imported in IMPORTS}


def test_no_import_runs_upward():
    inside = [(a, b) for a, b in OURS if a[1] == b[1] == "conformance" and a[2:] and b[2:]]
    assert len(inside) > 100
    assert [(a, b) for a, b in inside if LAYERS.index(a[2]) < LAYERS.index(b[2])] == []


def test_no_import_runs_in_a_circle():
    graph = {module: set(imports(module)) & MODULES.keys() for module in MODULES}
    assert set(TopologicalSorter(graph).static_order()) == MODULES.keys()


def test_the_run_holds_only_planning_checking_and_the_verdict():
    users = {module for module, imported in IMPORTS if imported in ("pickle", "threading")}
    assert [module for module in users if "._run." in module] == []


def test_no_import_reaches_past_the_face_of_another_package():
    # A contract's oracle, cases and known faults are one thing, kept in three packages.
    across = [(a, b) for a, b in OURS if a[1] != b[1] and not a[2:3] == b[2:3] == ["_contracts"]]
    across = [(a, b) for a, b in across if a != ["lastcent", "strategies"] or "_contracts" not in b]
    assert len(across) > 30
    assert [(a, b) for a, b in across if b[2:] not in ([], ["_internal"])] == []


def test_only_the_clock_reads_the_time():
    readers = {module for module, imported in IMPORTS if imported == "time"}
    # Races are timed in the target's own process, where the kit's clock is out of reach.
    worker = "lastcent.conformance._targets.python_worker"
    assert readers == {"lastcent.conformance._clock", f"{worker}.race", f"{worker}.pauses"}


def test_the_search_the_shrinker_and_the_renderers_know_no_contract():
    named = re.compile(r"refund|parlay|tieout|journal|allocation|\bodds", re.IGNORECASE)
    paths = [*(REPO / "conformance").rglob("*.py"), *(REPO / "reports").glob("*.[pj]*")]
    knowing = [
        p.name for p in paths if "faults" not in p.parts and named.search(p.read_text("utf-8"))
    ]
    assert sorted(knowing) == ["built_in.py", "skeleton.py"], "only their list and `init` name them"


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
    assert [key for key in OPTIONS if OPTIONS[key].in_config and f"`{key}`" not in REFERENCE] == []


@pytest.mark.parametrize("contract", CONTRACTS)
def test_every_rule_and_limit_is_in_the_docs(contract):
    page = (REPO / "docs" / "contracts" / f"{contract}.md").read_text(encoding="utf-8")
    keys = {*terms(contract).values("rules"), *terms(contract).values("limits")} - {"fields"}
    assert [key for key in keys if f"`{key}`" not in page] == []
