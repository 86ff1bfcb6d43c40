"""The pytest plugin.

It is loaded into every run of pytest, of any version, so it imports nothing until it is used.
"""

from __future__ import annotations

import os
import sys
from itertools import pairwise
from typing import Any

import pytest

PATH_AT_START = tuple(sys.path)
_GATE = f"{__name__}.gate"
_API = "lastcent.conformance._api"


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


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item, call: Any) -> None:
    notes = getattr(sys.modules.get(_API), "UNSHOWN", None)
    while notes and call.when == "call":
        item.user_properties.append(("lastcent", notes.popleft()))


def pytest_terminal_summary(terminalreporter: Any, config: pytest.Config) -> None:
    passed = terminalreporter.stats.get("passed", ())
    properties = (pair for report in passed for pair in getattr(report, "user_properties", ()))
    # Other plugins put more than pairs there.
    pairs = (pair for pair in properties if isinstance(pair, tuple | list) and len(pair) == 2)
    for note in dict.fromkeys(str(note) for key, note in pairs if key == "lastcent"):
        terminalreporter.write_line(f"lastcent: {note}", yellow=True)
    # pytest looks for its config before it knows this flag, and takes the value for a test path.
    for word, value in pairwise(config.invocation_params.args):
        if word == "--lastcent" and os.path.exists(value):
            terminalreporter.write_line(
                f"lastcent: warning: write --lastcent={value}, with '='. Without it, pytest looks "
                "for its own config beside that path, and may miss your project's.",
                yellow=True,
            )
