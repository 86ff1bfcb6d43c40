"""Starts the worker, as a script, under a name that cannot hide any of the vendor's modules."""

import sys

# A process of the target's own pool runs this file again, as `__mp_main__`.
if __name__ in ("__main__", "__mp_main__"):
    if __name__ == "__main__" and not getattr(sys.flags, "safe_path", False):
        del sys.path[0]

    import importlib.util
    import os

    spec = importlib.util.spec_from_file_location(
        "lastcent_worker", os.path.join(os.path.dirname(__file__), "__init__.py")
    )
    assert spec
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    if __name__ == "__main__":
        importlib.import_module("lastcent_worker.serving").main()
    else:
        importlib.import_module("lastcent_worker.loading").use_parents_tree()
