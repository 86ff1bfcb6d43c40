"""A function of the target whose rule is written down nearby, and was not given to this run."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from .._io.csv_rows import plain_name
from .._io.files import shown
from .._settings.layers import config_layers
from .._settings.settings import Settings
from .._targets.target import Caveat, Target

_RULE = re.compile(r"^@[\w.]*oracle\b.{0,4000}?^def +(\w+)", re.MULTILINE | re.DOTALL)
_MOST_FILES = 200


def unloaded_rules(
    checked: Collection[str], target: Target, settings: Settings
) -> Iterator[Caveat]:
    unchecked = {plain_name(name): name for name in target.loaded.functions}
    for name in checked:
        unchecked.pop(plain_name(name), None)
    if not unchecked or settings.contracts or settings.files:
        return
    label = target.address.label
    for name, place in _rules_nearby(target, settings):
        if function := unchecked.pop(plain_name(name), None):
            yield Caveat(
                f"{function} of {label} not checked",
                f"{shown(place)} shows that {function} has a rule, which this run did not load. "
                f"Add its file to --oracle or `oracles`, or list the contracts of {label}.",
            )


def _rules_nearby(target: Target, settings: Settings) -> Iterator[tuple[str, Path]]:
    project = settings.config_file.folder
    # A line at the end of a config falls into its last table, whichever it was meant for.
    top, named = config_layers(settings.config_file)
    listed = [
        Path(file) for one in (top, *named.values()) for file in one.options.get("oracles", ())
    ]
    known = [*settings.oracles, *map(Path, target.loaded.files[:1])]
    folders = {project, *(file.parent for file in known)}
    beside = (path for folder in sorted(folders) for path in sorted(folder.glob("*.py")))
    for path in [*listed, *islice(beside, _MOST_FILES)]:
        with suppress(OSError):
            if path.is_file() and path.resolve() not in map(Path.resolve, settings.oracles):
                with path.open(errors="replace") as file:
                    yield from ((name, path) for name in _RULE.findall(file.read(2**18)))
    for folder in (project / ".lastcent").glob("*"):
        if any(folder.glob("*.json")):
            yield folder.name, folder
