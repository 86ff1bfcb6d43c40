"""The command line, run in this process. Only the target has one of its own, which is cheaper."""

import io
import json
import pkgutil
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from lastcent.conformance import _api, _cli
from lastcent.conformance._clock import Clock
from lastcent.conformance._contracts import registry
from lastcent.conformance._processes import child
from support import Run


@contextmanager
def no_child():
    """Have each run take place in this process."""

    def in_child(task, *arguments):
        return pkgutil.resolve_name(task)(lambda message: None, Clock(), *arguments)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(child, "start_early", lambda module: None)
        patch.setattr(_api, "in_child", in_child)
        try:
            yield patch
        finally:
            registry.load_oracles([])
            registry._signatures.clear()


def run(*words, cwd=".", env=None):
    streams = {name: io.TextIOWrapper(io.BytesIO(), "utf-8") for name in ("stdout", "stderr")}
    with no_child() as patch:
        patch.chdir(cwd)
        for name, value in (env or {}).items():
            patch.setenv(name, value)
        for name, value in {"argv": ["lastcent", *map(str, words)], **streams}.items():
            patch.setattr(sys, name, value)
        status = _cli._run_command()
    return Run(status, *(stream.detach().getvalue().decode() for stream in streams.values()))


def reported(*words, **options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "report.json")
        done = run(*words, "--report", path, **options)
        done.report = json.loads(path.read_bytes()) if path.exists() else None
    return done
