"""Real installs with no network: a fresh environment that borrows this one's dependencies."""

import os
import shutil
import site
import sys
import sysconfig
import venv
from pathlib import Path

from support import REPO, run

SHIPPED = ("oracles", "strategies", "reports", "conformance", "pyproject.toml", "README.md")


class Environment:
    def __init__(self, folder):
        venv.create(folder, with_pip=False)
        paths = sysconfig.get_paths("venv", {"base": str(folder), "platbase": str(folder)})
        self.bin = Path(paths["scripts"])
        # A path in a .pth file brings no editable install with it, and so not this checkout.
        borrowed = folder / "borrowed"
        borrowed.mkdir()
        for path in (one for some in site.getsitepackages() for one in Path(some).glob("*")):
            if "lastcent" not in path.name and not (borrowed / path.name).exists():
                (borrowed / path.name).symlink_to(path)
        Path(paths["purelib"], "borrowed.pth").write_text(str(borrowed))
        self.variables = {
            "PATH": f"{self.bin}{os.pathsep}{os.environ['PATH']}",
            "PIP_NO_INDEX": "1",
            "PIP_NO_BUILD_ISOLATION": "0",  # pip reads this one the other way round.
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        }

    def install(self, *sources):
        done = self.run("python", "-m", "pip", "install", "--no-deps", *sources)
        assert done.status == 0, done

    def run(self, program, *arguments, **options):
        found = shutil.which(program, path=self.variables["PATH"])
        return run(*arguments, program=found, env=self.variables, **options)


def copy_of_the_project(folder):
    """Building writes into the source tree, so the tests build a copy."""
    folder.mkdir()
    for name in SHIPPED:
        if (REPO / name).is_dir():
            shutil.copytree(
                REPO / name, folder / name, ignore=shutil.ignore_patterns("__pycache__")
            )
        else:
            shutil.copy(REPO / name, folder)
    return folder


def build_wheel(folder):
    source = copy_of_the_project(folder / "source")
    flags = "--no-deps", "--no-index", "--no-build-isolation", "--wheel-dir", folder
    done = run("-m", "pip", "wheel", *flags, source, program=sys.executable)
    assert done.status == 0, done
    return next(folder.glob("*.whl"))
