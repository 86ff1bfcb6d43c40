"""Finds and parses `lastcent.toml` or the `[tool.lastcent]` table of `pyproject.toml`."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any

from .._errors import CannotRun
from .._io.files import read_text, shown
from .._io.values import folded, match

NAMING = ("target", "exec", "url")
"""The options that say what to check. Only one of them may be given in one place."""

_MOST_BYTES = 2**20
# Text pasted from a page brings spaces and quotes that look like the plain ones.
_PASTED = re.compile("[\u00a0\u2000-\u200b\u2018\u2019\u201c\u201d\u202f\u3000]")


@dataclass(frozen=True)
class Config:
    path: Path | None = None
    table: dict[str, Any] = field(default_factory=dict)
    text: str = ""
    prefix: str = ""
    """What this file's table headings start with."""
    target: str = ""
    """The named target in whose tables any advised lines belong."""

    @property
    def folder(self) -> Path:
        return self.path.parent if self.path else Path.cwd()

    def where(self, place: str) -> str:
        """Return the file, and the line on which a dotted key is most likely set."""
        assert self.path
        text, position = folded("." + self.text)[1:], 0
        for part in filter(None, folded(self.prefix + place).split(".")):
            found = re.compile(rf"(?m)^[^#\n]*?(?<![\w-]){re.escape(part)}[\"']?\s*[=.\]]")
            for start in (text.rfind("\n", 0, position) + 1, 0):
                if hit := found.search(text, start):
                    position = hit.end()
                    break
        return f"{shown(self.path)}, line {text.count(chr(10), 0, position) + 1}"


def load_config(path: str | Path | None, start: Path | None = None) -> Config:
    """Return the config at this path, else the nearest from here up to the repository's root."""
    if path:
        if config := _parse(Path(path).absolute()):
            return config
        raise CannotRun(f"{shown(Path(path))} has no [tool.lastcent] table. Add one.")
    for folder in folders_above(start or Path.cwd()):
        paths = [folder / "lastcent.toml", folder / "pyproject.toml"]
        found = [config for file in paths if file.is_file() and (config := _parse(file))]
        if found[1:]:
            raise CannotRun(f"Both {' and '.join(map(shown, paths))} configure lastcent. Keep one.")
        if found:
            return found[0]
    return Config()


def folders_above(start: Path) -> Iterator[Path]:
    """Yield this folder and its parents, as far as the repository's root."""
    for folder in (start, *start.parents):
        yield folder
        if (folder / ".git").exists():
            return


def _parse(path: Path) -> Config | None:
    text = read_text(path, _MOST_BYTES)
    shared = path.name == "pyproject.toml"
    if shared and "lastcent" not in text.lower():
        return None
    try:
        table = tomllib.loads(text, parse_float=Decimal)
    except tomllib.TOMLDecodeError as error:
        raise _broken(path, text, str(error)) from None
    except (RecursionError, ValueError, ArithmeticError):
        raise CannotRun(f"{shown(path)}: a value is too deep or too long. Correct it.") from None
    tools = table.get(match("tool", table) or "")
    ours = tools.get(match("lastcent", tools)) if isinstance(tools, dict) else None
    stray = table.get("targets") if shared and ours else None
    strays = stray.values() if isinstance(stray, dict) else ()
    if any(isinstance(own, dict) and match(key, own) for own in strays for key in NAMING):
        raise CannotRun(
            f"{shown(path)}: [targets] is outside lastcent's table, so it would not be checked. "
            "Write [tool.lastcent.targets.NAME]."
        )
    if isinstance(ours, dict) and (shared or len(table) == 1):
        return Config(path, ours, text, "tool.lastcent.")
    if shared and ours is not None:
        raise CannotRun(f"{shown(path)}: tool.lastcent must be a table. Write [tool.lastcent].")
    return None if shared else Config(path, table, text)


def _broken(path: Path, text: str, error: str) -> CannotRun:
    problem, _, where = error.partition(" (at ")
    lines = text.split("\n")
    found = re.match(r"line (\d+)", where)
    number = int(found[1]) if found else len(text.rstrip().split("\n"))
    # The value may be a header's, so only the key is shown.
    key = re.split("[=:]", lines[number - 1])[0].strip()
    if "overwrite" in problem:
        problem = "this key is given twice"
    advice = "Correct that line."
    if pasted := _PASTED.search(lines[number - 1]):
        name = unicodedata.name(pasted[0]).lower()
        advice = f"It holds a {name}. Type that line again, with plain spaces and quotes."
    return CannotRun(f"{shown(path)}, line {number}: {problem}: {key[:80]}\n{advice}")
