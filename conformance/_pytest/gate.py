"""Conformance as pytest tests, one for each contract."""

import inspect
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from lastcent.reports import render
from lastcent.reports._internal import inert, visible_lines

from .._api import check, in_child
from .._errors import CannotRun
from .._settings.config import load_config
from .._settings.settings import settle

_Gate = Callable[[], None]


def conformance_tests(target: str | Path | None = None, **options: Any) -> Any:
    """A test for each contract, given the arguments of `check`. Assign it to a `test_` name."""
    caller = inspect.stack(context=0)[1]
    if caller.function.startswith("test"):
        raise CannotRun(
            "Inside a test this checks nothing. Write test_money = conformance_tests()."
        )
    gates = _gates({"target": target, **options}, Path(caller.filename).absolute().parent)

    @pytest.mark.parametrize("gate", list(gates.values()), ids=list(gates))
    def test(gate: _Gate) -> None:
        gate()

    return test


def items_for(session: pytest.Session, target: str) -> Iterator[pytest.Item]:
    for name, gate in _gates({"target": target}, session.config.rootpath).items():
        nodeid = f"lastcent::{target}[{name}]"
        yield _Item.from_parent(session, name=f"{target}[{name}]", nodeid=nodeid, gate=gate)


class _Item(pytest.Item):
    def __init__(self, *, gate: _Gate, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._gate = gate

    def runtest(self) -> None:
        self._gate()

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


def _gates(options: dict[str, Any], folder: Path) -> dict[str, _Gate]:
    """A target that will not load gives one failing test, never none."""
    try:
        # pytest is often started from above the project, where the config is not in sight.
        if not options.get("config") and not load_config(None).path:
            options["config"] = load_config(None, folder).path
        checks = in_child("run:survey", settle(options))
    except CannotRun as error:
        return {"could-not-run": partial(_refuse, str(error))}
    if checks is None:
        raise KeyboardInterrupt
    # Each test would overwrite the last one's report files. pytest has reports of its own.
    return {name: partial(_gate, options | alone | {"report": ()}) for name, alone in checks}


def _gate(options: dict[str, Any]) -> None:
    try:
        report = check(**options)
    except CannotRun as error:
        message = str(error)
    else:
        if report.interrupted:
            raise KeyboardInterrupt
        if report.verdict != "pass":
            pytest.fail(render(report), pytrace=False)
        print(render(report))
        for warning in (*report.warnings, *report.results[0].warnings):
            warnings.warn(" ".join(visible_lines(warning)), stacklevel=1)
        return
    _refuse(message)


def _refuse(message: str) -> None:
    pytest.fail(inert("\n".join(visible_lines(message))), pytrace=False)
