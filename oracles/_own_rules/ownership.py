"""Whose code a file is: the user's or a library's. Real paths and install records decide."""

import json
import os
import site
import sysconfig
from functools import cache
from importlib.metadata import PathDistribution
from pathlib import Path
from urllib.parse import unquote, urlsplit

PRIVATE_PREFIX = "lastcent_rule_"
"""How the name of each private copy of a user's module starts."""

_STANDARD = Path(os.__file__).resolve().parent
_KIT = Path(__file__).resolve().parents[2]
_SITES = [*map(sysconfig.get_path, ("purelib", "platlib")), site.getusersitepackages()]
_KIT_PACKAGES = ("oracles", "strategies", "reports", "conformance")


@cache
def is_trusted(file: str) -> bool:
    """Return whether a file of code is the standard library's or the kit's."""
    if file.startswith("<frozen "):
        return True
    path = Path(file).resolve()
    if any(path.is_relative_to(_KIT / package) for package in _KIT_PACKAGES):
        return True
    return path.is_relative_to(_STANDARD) and not _is_in_site(path)


def is_users(path: Path, root: Path, home: Path) -> bool:
    """Return whether a module's file or folder is the user's own.

    `root` is the folder that it is imported from, and `home` the file of the rule. What was
    installed is a library, unless it was installed from the user's own project.
    """
    path, root = path.resolve(), root.resolve()
    if is_trusted(str(path)):
        return False
    if home.is_relative_to(path.parent if path.name == "__init__.py" else path):
        return True
    is_in_site = _is_in_site(path)
    # A site folder holds many records, and only those of local installs can matter.
    records = root.glob(f"*.dist-info/{'direct_url.json' if is_in_site else 'RECORD'}")
    for installed in (PathDistribution(record.parent) for record in records):
        if any((root / file).is_relative_to(path) for file in installed.files or ()):
            return _is_from_project(installed, home, is_in_site)
    return not is_in_site


def _is_from_project(installed: PathDistribution, home: Path, is_in_site: bool) -> bool:
    address = urlsplit(json.loads(installed.read_text("direct_url.json") or "{}").get("url", ""))
    if address.scheme != "file":
        return False
    source = Path(unquote(address.path).lstrip("/" * (os.name == "nt"))).resolve()
    # `pip install --target` is how a project keeps a copy of a library, even of a local one.
    return home.is_relative_to(source) or (is_in_site and source.is_relative_to(Path.cwd()))


def _is_in_site(path: Path) -> bool:
    is_named = bool({"site-packages", "dist-packages"} & {*path.parts})
    return is_named or any(path.is_relative_to(Path(folder).resolve()) for folder in _SITES)
