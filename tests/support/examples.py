"""Runs the examples that start a database of their own."""

import os
from glob import glob
from pathlib import Path

from . import EXAMPLES, LASTCENT, needs, reported


def example(name, *arguments, seed=1, **variables):
    path = os.pathsep.join([str(Path(LASTCENT).parent), os.environ["PATH"]])
    return reported(
        *(*arguments, "--no-save", "--seed", seed),
        program=EXAMPLES / name / "run",
        env={"PATH": path, **variables},
    )


def needs_postgres():
    needs("initdb", *glob("/usr/lib/postgresql/*/bin/initdb"))
