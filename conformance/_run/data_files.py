"""A target runs in the current folder, so one from another checkout may read this one's data."""

import filecmp
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from .._io.files import shown
from .._targets.target import Caveat, Target

_RELATIVE = re.compile(r"""["']((?:\.{1,2}/)*\w[\w./-]{0,199}\.[a-z][a-z0-9]{1,6})["']""")
# What comes before a path that is joined to a folder, or that is imported.
_ANCHORED = re.compile(r"([/,+]|\b(from|import)|\b(require|import|URL|with_name|joinpath)\()\s*$")
_JOIN = re.compile(r"""["']\)?\s*[,/]\s*["']""")
_MOST_FILES = 200


def data_of_another_folder(targets: Sequence[Target]) -> Iterator[Caveat]:
    for file in [Path(file) for target in targets for file in target.loaded.files[:_MOST_FILES]]:
        with suppress(OSError):
            if file.resolve().parent != Path.cwd():
                yield from dict.fromkeys(_read_here(file))


def _read_here(file: Path) -> Iterator[Caveat]:
    with file.open(errors="replace") as source:
        text = source.read(2**20)
    text += _JOIN.sub("/", text)
    for found in _RELATIVE.finditer(text):
        here, before = Path(found[1]), text[max(0, found.start() - 40) : found.start()]
        if _ANCHORED.search(before) or not here.is_file():
            continue
        own = next((folder / here for folder in file.parents if (folder / here).is_file()), here)
        if not filecmp.cmp(here, own, shallow=False):
            yield Caveat(
                f"{shown(own)} may not have been read",
                f"{shown(file)} names {found[1]}, and a target runs in the current folder, whose "
                f"copy differs from {shown(own)}. Have the code find the file from its own place, "
                "as with `__file__`, or run the check from its folder.",
            )
