"""Makes a pytest test for each contract of each target."""

import inspect
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import FrameType, FunctionType
from typing import Any, NoReturn

import pytest

from lastcent.reports import render
from lastcent.reports._internal import inert, visible_lines

from .._api import check_each, in_child, left_out_by
from .._errors import CannotRun
from .._io.files import shown
from .._run.offered import never_offered
from .._settings.config import load_config
from .._settings.settings import Settings, resolve_each_target
from .places import import_paths, located, with_config

_Gate = Callable[[], list[str]]
"""Makes one check. If that passes, it returns what the pass leaves out."""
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
    gates = _gates(lambda: located({"target": target, **options}, path.parent), import_paths())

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
        found = _gates(partial(_by_flag, target, session), (str(Path.cwd()), *import_paths()))
        gates |= {f"{target}[{name}]": gate for name, gate in found.items()}
    for path, line in _uncollected.values():
        # A test file that this run did not select may have been imported by one that it did.
        if path in _test_files or path.name == "conftest.py":
            place = f"{shown(path)}:{line}"
            gates[f"conformance_tests[{place}]"] = partial(_refuse, f"{place}: {_UNNAMED}")
    _uncollected.clear()
    for name, gate in gates.items():
        item = _Item.from_parent(session, name=name, nodeid=f"lastcent::{name}")
        item.gate = gate
        yield item


def _by_flag(target: str, session: pytest.Session) -> dict[str, Any]:
    # pytest is often started from above the project, where the config is not in sight.
    here = load_config(None)
    config = here if here.path else load_config(None, session.config.rootpath)
    return with_config({"target": target}, config)


class _Item(pytest.Item):
    gate: _Gate

    def runtest(self) -> None:
        _run(self.gate, self)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


def _run(gate: _Gate, item: pytest.Item) -> None:
    # pytest hides what a passing test prints. Its properties reach the summary, under xdist too.
    item.user_properties += [("lastcent", note) for note in gate()]


def _gates(find_options: Callable[[], dict[str, Any]], paths: tuple[str, ...]) -> dict[str, _Gate]:
    """Return each test by name. A target that will not load gives one that fails, never none."""
    try:
        # Each test would overwrite the last one's report files. pytest has reports of its own.
        options = find_options() | {"report": ()}
        each = _resolved(options, paths)
    except CannotRun as error:
        return {"could-not-run": partial(_refuse, str(error))}
    gates: dict[str, _Gate] = {}
    unchecked, checked = [], []
    for settings in each:
        name = settings.address.name
        prefix = f"{name}-" if name else ""
        try:
            survey = in_child("lastcent.conformance._run.run:survey", settings)
        except CannotRun as error:
            gates[f"{prefix}could-not-run"] = partial(_refuse, str(error))
            continue
        if survey is None:
            raise KeyboardInterrupt
        checks, others = survey
        unchecked += others
        checked += [alone["contracts"][0] for _, alone in checks]
        own = {"target": name, "python": settings.flags.get("python")} if name else {}
        for check, alone in checks:
            # Resolved now, since a test may run in another folder than it was collected in.
            gates[prefix + check] = partial(_gate, _resolved(options | own | alone, paths))
    for result in never_offered(unchecked, checked):
        if result.verdict == "error":
            gates[f"{result.target}-{result.contract}"] = partial(_refuse, result.reason)
    return gates


def _resolved(options: dict[str, Any], paths: tuple[str, ...]) -> list[Settings]:
    each = []
    for settings in resolve_each_target(options):
        address = settings.address
        # Another project's folder may be on pytest's path, with a module of the same name.
        first = (str(address.folder),) if address.kind in settings.sources else ()
        each.append(replace(settings, address=replace(address, import_paths=first + paths)))
    return each


def _gate(each: list[Settings]) -> list[str]:
    try:
        report = check_each(each)
    except CannotRun as error:
        _refuse(str(error))
    if report.interrupted:
        raise KeyboardInterrupt
    if report.verdict != "pass":
        pytest.fail(render(report), pytrace=False)
    print(render(report))
    for warning in (*report.warnings, *report.results[0].warnings):
        warnings.warn(" ".join(visible_lines(warning)), stacklevel=1)
    return left_out_by(report)


def _refuse(message: str) -> NoReturn:
    raise pytest.fail.Exception(inert("\n".join(visible_lines(message))), pytrace=False) from None
