"""The run: `check` a target from Python, or gate a pytest suite with `conformance_tests`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._api import check
    from ._contracts.contract import Contract
    from ._errors import CannotRun
    from ._pytest.gate import conformance_tests

__all__ = ["CannotRun", "Contract", "check", "conformance_tests"]

_HOMES = {
    "CannotRun": "_errors",
    "Contract": "_contracts.contract",
    "check": "_api",
    "conformance_tests": "_pytest.gate",
}


def __getattr__(name: str) -> Any:
    # Every pytest run imports this package for the plugin, and must not pay for the rest.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)
