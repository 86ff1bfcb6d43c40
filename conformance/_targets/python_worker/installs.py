"""Installed packages that differ from the folder which they were installed from."""

from __future__ import annotations

import glob
import json
import os
from collections.abc import Iterator

from .origin import install_folder, local_installs
from .tree import differs


def stale_installs(files: list[str]) -> Iterator[list[str]]:
    """Each installed copy among these files, with the differing source of it."""
    tops = {
        (folder, path[len(folder) :].split(os.sep)[0])
        for path in files
        if (folder := install_folder(path))
    }
    for folder, top in sorted(tops):
        for note, names in local_installs(folder):
            if top.removesuffix(".py") in names and (source := _source(note, top)):
                installed = os.path.join(folder, top)
                yield from [[installed, source]] if differs(source, installed) else []


def _source(note: str, top: str) -> str | None:
    """At the top of the noted folder, or in one such as `src`. A build leaves copies deeper."""
    from urllib.parse import urlparse
    from urllib.request import url2pathname

    try:
        project = url2pathname(urlparse(json.loads(note)["url"]).path)
    except (ValueError, LookupError, TypeError):
        return None
    places = (glob.glob(os.path.join(glob.escape(project), *inner, top)) for inner in ((), ("*",)))
    found = [path for some in places for path in sorted(some)]
    return next(
        (path for path in found if os.path.basename(os.path.dirname(path)) != "tests"), None
    )
