"""A service's headers, and keeping their values out of everything that is shown."""

import os
import re
from collections.abc import Iterable, Sequence
from string import Template

from .._errors import CannotRun

# Shorter values, such as a version of "1", are no secret and occur everywhere by chance.
_SHORTEST_SECRET = 4
_HEADER = re.compile(r"([!#$%&'*+.^_`|~0-9A-Za-z-]+):[ \t]*([ -~]*)")

_NOT_EXPANDED = re.compile(r"\$\(|\$\{(?![A-Za-z_][A-Za-z0-9_]*\})")


class Headers:
    def __init__(self, lines: Sequence[str], other_secrets: Iterable[str] = ()) -> None:
        self._secrets = set(other_secrets)
        self.pairs = [self._pair(line) for line in lines]
        last = {name.lower(): value for name, value in self.pairs}
        for name, value in self.pairs:
            if last[name.lower()] != value:
                raise CannotRun(f"The header {name} is given twice. Give it once, with all of it.")
        self._echo = _any_spelling(self._secrets)

    def redacted(self, text: str) -> str:
        return self._echo.sub("[redacted]", text)

    def _pair(self, line: str) -> tuple[str, str]:
        """No message here may show a value."""
        found = _HEADER.fullmatch(line)
        if not found:
            raise CannotRun("A header is not `Name: value` in ASCII. Write 'X-Api-Key: $API_KEY'.")
        name, template = found[1], Template(found[2].strip())
        for variable in template.get_identifiers():
            if not os.environ.get(variable):
                raise CannotRun(
                    f"The header {name} names an environment variable that is not set"
                    + (f", {variable}" if variable.isupper() else "")
                    + ". Set it, or write $$ for a dollar sign."
                )
            self._secrets.add(os.environ[variable].strip())
        if _NOT_EXPANDED.search(template.template.replace("$$", "")):
            raise CannotRun(
                f"The header {name} holds shell syntax. Only $NAME and ${{NAME}} are read from "
                "the environment. Write one of those, or $$ for a dollar sign."
            )
        value = template.safe_substitute(os.environ).strip()
        if not _HEADER.fullmatch(f"{name}:{value}"):
            raise CannotRun(f"The value of the header {name} is not one line of ASCII. Fix it.")
        self._secrets.update((value, value.rpartition(" ")[2]))
        return name, value


def _any_spelling(secrets: set[str]) -> re.Pattern[str]:
    """Matches a secret even if its characters are escaped for JSON, a URL or HTML."""

    def spellings(character: str) -> str:
        code = ord(character)
        escapes = rf"\\u{code:04x}|%{code:02x}|&#0*{code};|&#x0*{code:x};|&(?:amp|lt|gt|quot);"
        return rf"(?:(?i:{escapes})|\\{{0,3}}{re.escape(character)})"

    long = sorted((text for text in secrets if len(text) >= _SHORTEST_SECRET), key=len)
    return re.compile("|".join("".join(map(spellings, text)) for text in long[::-1]) or "(?!)")
