"""Starts the worker, as a script, under a name that cannot hide any of the vendor's modules."""

import sys

if __name__ == "__main__":
    if not getattr(sys.flags, "safe_path", False):
        del sys.path[0]

    import importlib.util
    import os

    spec = importlib.util.spec_from_file_location(
        "lastcent_worker", os.path.join(os.path.dirname(__file__), "__init__.py")
    )
    assert spec
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    importlib.import_module("lastcent_worker.serving").main()
