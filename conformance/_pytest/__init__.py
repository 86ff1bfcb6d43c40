"""The pytest plugin.

It is loaded into every run of pytest, of any version, so it imports nothing until it is used.
"""

from __future__ import annotations

import sys
from typing import Any

import pytest

PATH_AT_START = tuple(sys.path)
_GATE = f"{__name__}.gate"
_API = "lastcent.conformance._api"
_made_earlier: dict[int, object] = {}
"""The unread reports from before the running test. They are held, so that no id is used again."""


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("lastcent").addoption(
        "--lastcent",
        action="append",
        default=[],
        metavar="TARGET",
        help="add a conformance test for each contract that this target offers",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(collector: Any, name: str, obj: object) -> None:
    if _GATE in sys.modules:
        sys.modules[_GATE].note_candidate(collector, name, obj)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(session: pytest.Session, items: list[pytest.Item]) -> None:
    targets = session.config.getoption("lastcent")
    if not targets and _GATE not in sys.modules:
        return
    if not hasattr(pytest, "Parser"):
        raise pytest.UsageError("lastcent's tests need a newer pytest. Install pytest 8 or later.")
    from .gate import further_items

    for item in further_items(session, targets):
        session.ihook.pytest_itemcollected(item=item)
        items.append(item)


@pytest.hookimpl(trylast=True)
def pytest_runtest_call() -> None:
    if unread := _take_unread():
        advice = "check() did not pass, and nothing read its report. Write `assert check(...)`."
        pytest.fail("\n".join([advice, *unread]), pytrace=False)


@pytest.hookimpl(trylast=True)
def pytest_runtest_teardown(nextitem: pytest.Item | None) -> None:
    # The report of a fixture or a module may be read by any later test, so it waits for the last.
    if nextitem is None:
        _made_earlier.clear()
        pytest_runtest_call()


def _take_unread() -> list[str]:
    """Forget the running test's reports that nobody has read, and return their texts."""
    unread = getattr(sys.modules.get(_API), "UNREAD", {})
    return [unread.pop(key)[1] for key in list(unread) if key not in _made_earlier]


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item, call: Any) -> None:
    if call.when == "setup":
        _made_earlier.clear()
        _made_earlier.update(getattr(sys.modules.get(_API), "UNREAD", {}))
    elif call.when == "call":
        # A test that raised or was skipped had no chance to read its own.
        _take_unread()
    notes = getattr(sys.modules.get(_API), "UNSHOWN", None)
    while notes and call.when == "call":
        item.user_properties.append(("lastcent", notes.popleft()))


def pytest_terminal_summary(terminalreporter: Any) -> None:
    passed = terminalreporter.stats.get("passed", ())
    properties = (pair for report in passed for pair in getattr(report, "user_properties", ()))
    # Other plugins put more than pairs there.
    pairs = (pair for pair in properties if isinstance(pair, tuple | list) and len(pair) == 2)
    for note in dict.fromkeys(str(note) for key, note in pairs if key == "lastcent"):
        terminalreporter.write_line(f"lastcent: {note}", yellow=True)
