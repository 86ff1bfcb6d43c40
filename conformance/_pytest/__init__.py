"""The pytest plugin. It is loaded into every run of pytest, so it imports nothing until used."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("lastcent").addoption(
        "--lastcent",
        action="append",
        default=[],
        metavar="TARGET",
        help="add a conformance test for each contract that this target offers",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(session: pytest.Session, items: list[pytest.Item]) -> None:
    for target in session.config.getoption("lastcent"):
        from .gate import items_for

        for item in items_for(session, target):
            session.ihook.pytest_itemcollected(item=item)
            items.append(item)
