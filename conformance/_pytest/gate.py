"""Makes a pytest test for each contract of each target."""

import inspect
import os
import sys
import sysconfig
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from types import FrameType, FunctionType
from typing import Any

import pytest

from lastcent.reports import render
from lastcent.reports._internal import inert, never_offered, visible_lines

from .._api import check_each, in_child, left_out_by
from .._errors import CannotRun
from .._io.files import shown
from .._settings.address import split_target
from .._settings.config import folders_above, load_config
from .._settings.options import PATH_KEYS, Words
from .._settings.settings import (
    Settings,
    require_nearest_config,
    resolve_each_target,
    resolve_settings,
)

_Gate = Settings | str
"""What one test does: make the check with these settings, or fail with this message."""
_UNNAMED = (
    "pytest did not collect these tests, so they check nothing. In a test file, give them a name "
    "of their own that starts with test_, as in test_money = conformance_tests()."
)

_uncollected: dict[object, tuple[Path, int]] = {}
"""Each test that was made and that pytest has not met, with the file and line that made it."""
_test_files: set[Path] = set()


def conformance_tests(target: str | Path | None = None, **options: Any) -> Any:
    """Return a test for each contract, given the arguments of `check`. Give it a `test_` name."""
    caller = _calling_file()
    path = Path(caller.f_code.co_filename).absolute()
    options = {"target": target, **options}
    for key in options.keys() & {"config", "target", "python", *PATH_KEYS}:
        options[key] = _located(key, options[key], path.parent)
    gates = _gates(options, [path.parent], _import_paths())

    @pytest.mark.parametrize("gate", list(gates.values()), ids=list(gates))
    def test(gate: _Gate, request: pytest.FixtureRequest) -> None:
        _run(gate, request.node)

    _uncollected[test] = path, caller.f_lineno
    return test


def _calling_file() -> FrameType:
    """Return the module that asks for tests, directly or through its functions."""
    frame = inspect.currentframe()
    while frame and frame.f_back and frame.f_code.co_name != "<module>":
        is_class = not frame.f_code.co_flags & inspect.CO_OPTIMIZED
        if is_class or frame.f_code.co_name == "pytest_runtest_protocol":
            raise CannotRun(
                "Inside a test or a class this checks nothing. At the top level of the file, "
                "write test_money = conformance_tests()."
            )
        frame = frame.f_back
    assert frame
    return frame


def note_candidate(collector: Any, name: str, value: object) -> None:
    """Note that pytest has met a name. It meets them all, whichever tests were selected."""
    _test_files.add(Path(collector.module.__file__))
    if type(value) is FunctionType and collector.istestfunction(value, name):
        # A decorator, such as mock.patch, may have wrapped it.
        _uncollected.pop(inspect.unwrap(value), None)


def further_items(session: pytest.Session, targets: Sequence[str]) -> Iterator[pytest.Item]:
    """Yield the tests of --lastcent, and a failing one for each that was not collected."""
    gates: dict[str, _Gate] = {}
    for target in targets:
        # pytest is often started from above the project, where the config is not in sight.
        homes = Path.cwd(), session.config.rootpath
        found = _gates({"target": target}, homes, (str(Path.cwd()), *_import_paths()))
        gates |= {f"{target}[{name}]": gate for name, gate in found.items()}
    for path, line in _uncollected.values():
        # A test file that this run did not select may have been imported by one that it did.
        if path in _test_files or path.name == "conftest.py":
            place = f"{shown(path)}:{line}"
            gates[f"conformance_tests[{place}]"] = f"{place}: {_UNNAMED}"
    _uncollected.clear()
    for name, gate in gates.items():
        item = _Item.from_parent(session, name=name, nodeid=f"lastcent::{name}")
        item.gate = gate
        yield item


class _Item(pytest.Item):
    gate: _Gate

    def runtest(self) -> None:
        _run(self.gate, self)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


def _run(gate: _Gate, item: pytest.Item) -> None:
    try:
        if isinstance(gate, str):
            raise CannotRun(gate)
        report = check_each([gate])
    except CannotRun as error:
        message = inert("\n".join(visible_lines(str(error))))
        raise pytest.fail.Exception(message, pytrace=False) from None
    if report.interrupted:
        raise KeyboardInterrupt
    if report.verdict != "pass":
        pytest.fail(render(report), pytrace=False)
    print(render(report))
    for warning in (*report.warnings, *report.results[0].warnings):
        warnings.warn(" ".join(visible_lines(warning)), stacklevel=1)
    # pytest hides what a passing test prints. Its properties reach the summary, under xdist too.
    item.user_properties += [("lastcent", note) for note in left_out_by(report)]


def _gates(options: dict[str, Any], homes: Sequence[Path], paths: Words) -> dict[str, _Gate]:
    """Return each test by name, under the config that is nearest to the first home with one."""
    # Each test would overwrite the last one's report files. pytest has reports of its own.
    options["report"] = ()
    try:
        if not options.get("config"):
            configs = (load_config(None, home).path for home in homes)
            options["config"] = next(filter(None, configs), None)
            require_nearest_config(resolve_settings(options))
        each = resolve_each_target(options)
    except CannotRun as error:
        return {"could-not-run": str(error)}
    gates: dict[str, _Gate] = {}
    unchecked, checked = [], []
    for settings in each:
        name = settings.address.name
        prefix, own = (f"{name}-", {"target": name}) if name else ("", {})
        try:
            survey = in_child("lastcent.conformance._run.run:survey", _importing(settings, paths))
        except CannotRun as error:
            # A target that will not load gives a test that fails, never none.
            gates[f"{prefix}could-not-run"] = str(error)
            continue
        if survey is None:
            raise KeyboardInterrupt
        checks, others = survey
        unchecked += others
        for check, alone in checks:
            checked += alone["contracts"]
            # Resolved now, since a test may run in another folder than it was collected in.
            gates[prefix + check] = _importing(resolve_settings(options | own | alone), paths)
    for result in never_offered(unchecked, checked):
        if result.verdict == "error":
            gates[f"{result.target}-{result.contract}"] = result.reason
    return gates


def _importing(settings: Settings, paths: Words) -> Settings:
    """Return the settings, with these folders for the target's imports."""
    address = settings.address
    # Another project's folder may be on pytest's path, with a module of the same name.
    first = (str(address.folder),) if address.kind in settings.sources else ()
    return replace(settings, address=replace(address, import_paths=first + paths))


def _located(key: str, value: Any, folder: Path) -> Any:
    """Return an option with each path in it found from this folder, or the nearest one above."""
    if isinstance(value, list | tuple):
        return [_located(key, item, folder) for item in value]
    if not isinstance(value, str | os.PathLike):
        return value
    text = os.fspath(value)
    name = split_target(text)[0] if key == "target" else text
    # A bare word is a program, a module, an entry point or one of the config's names.
    is_word = key == "python" or (key == "target" and not Path(name).suffix)
    if is_word and not os.path.dirname(name):
        return text
    path = next((above / name for above in folders_above(folder) if (above / name).exists()), None)
    if path is None or (os.path.exists(name) and path.samefile(name)):
        return text
    return shown(path) + text[len(name) :]


def _import_paths() -> Words:
    """Return what pytest, a conftest or the test file has added to the path of this process.

    The installed packages are left out, since the target may run under another interpreter.
    """
    # pytest applies its `pythonpath` before it loads plugins, ahead of the standard library.
    ahead = takewhile(lambda entry: entry != os.path.dirname(os.__file__), sys.path)
    at_start = sys.modules[__name__.rpartition(".")[0]].PATH_AT_START
    added = [*ahead, *(entry for entry in sys.path if entry not in at_start)]
    folders = dict.fromkeys(map(os.path.abspath, added))
    return tuple(f for f in folders if os.path.isdir(f) and f != sysconfig.get_path("scripts"))
