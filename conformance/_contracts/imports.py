"""What a contract imported as it loaded. A bug there cannot show if the target loads it too."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from weakref import WeakKeyDictionary

from .contract import Contract

IMPORTED: WeakKeyDictionary[Contract, list[str]] = WeakKeyDictionary()


@contextmanager
def noting_imports() -> Iterator[list[str]]:
    """The list is filled when the block ends. A package's bare `__init__.py` holds no bug."""
    before, files = set(sys.modules), list[str]()
    yield files
    for name in sorted(sys.modules.keys() - before):
        with suppress(AttributeError, KeyError, OSError, TypeError):
            # Reading an attribute in the usual way would load a module that is lazy.
            path = Path(object.__getattribute__(sys.modules[name], "__dict__")["__file__"])
            if path.name != "__init__.py" or b"=" in path.read_bytes():
                files.append(str(path))
