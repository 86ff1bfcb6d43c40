"""Entry points that the project's files declare, and that are not installed as they stand there."""

import configparser
import re
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import entry_points
from pathlib import Path

from .._contracts.registry import GROUP, TARGETS_GROUP
from .._errors import CannotRun
from .._io.files import read_text, shown
from .config import MAX_BYTES
from .settings import Settings
from .strays import pyproject, searched, table_at

_QUOTED_POINT = re.compile(r"""["']\s*([\w.-]+)\s*=\s*([\w.:]+)\s*["']""")


def stale_entry_points(settings: Settings) -> Iterator[tuple[str, str]]:
    """For each, a few words for the last line of the output, and a sentence for a warning."""
    top = settings.config_file.folder
    below = [path.parent for depth in ("*", "*/*") for path in top.glob(f"{depth}/pyproject.toml")]
    below = [path for path in sorted(below) if "/." not in f"/{path.relative_to(top).as_posix()}"]
    for folder in dict.fromkeys([*searched(settings.config_file), *below]):
        for path, group, name, value in _declared(folder):
            if _is_stale(group, name, value, settings):
                yield (
                    f"the entry point {name} is not installed as declared",
                    f"{shown(path)} declares {name} as {value}, which is not what is installed. "
                    "Install that project again.",
                )


def _declared(folder: Path) -> Iterator[tuple[Path, str, str, str]]:
    project, setup = pyproject(folder), configparser.RawConfigParser()
    with suppress(CannotRun, OSError, configparser.Error):
        if (folder / "setup.cfg").is_file():
            setup.read_string(read_text(folder / "setup.cfg", MAX_BYTES))
    script = ""
    with suppress(CannotRun, OSError):
        if (folder / "setup.py").is_file():
            script = re.sub("#.*", "", read_text(folder / "setup.py", MAX_BYTES))
    for group in (GROUP, TARGETS_GROUP):
        for keys in (("project", "entry-points"), ("tool", "poetry", "plugins")):
            for name, value in table_at(project, *keys, group).items():
                yield folder / "pyproject.toml", group, name, str(value)
        for line in setup.get("options.entry_points", group, fallback="").strip().splitlines():
            name, _, value = map(str.strip, line.partition("="))
            yield from [(folder / "setup.cfg", group, name, value)] if value else []
        for listed in re.findall(rf"""["']{re.escape(group)}["']\s*:\s*\[([^]]*)""", script):
            for name, value in _QUOTED_POINT.findall(listed):
                yield folder / "setup.py", group, name, value


def _is_stale(group: str, name: str, value: str, settings: Settings) -> bool:
    address = settings.address
    is_named = address.kind == "target" and address.text in (None, name)
    # What another interpreter has installed cannot be seen from here.
    if group == TARGETS_GROUP and (address.python or not is_named):
        return False
    installed = {point.value.replace(" ", "") for point in entry_points(group=group, name=name)}
    if not installed:
        return address.text is None if group == TARGETS_GROUP else not settings.contracts
    return value.replace(" ", "") not in installed
