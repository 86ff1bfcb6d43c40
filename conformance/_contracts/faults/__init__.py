from typing import Any


def __getattr__(name: str) -> Any:
    if name != "BUILT_IN":
        raise AttributeError(name)
    from ..built_in import BUILT_IN

    return BUILT_IN
