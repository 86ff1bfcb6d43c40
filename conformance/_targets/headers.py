"""Reads the headers for a service, and fills in their variables."""

import os
import re
from collections.abc import Sequence
from string import Template

from .._errors import CannotRun
from .._secrets import secrets_of_header

_HEADER = re.compile(r"([!#$%&'*+.^_`|~0-9A-Za-z-]+):[ \t]*([ -~]*)")
_OF_A_SHELL = re.compile(r"\$\(|\$\{(?![A-Za-z_][A-Za-z0-9_]*\})")


class Headers:
    """The headers to send, and the secrets in them. No message here may show a value."""

    def __init__(self, lines: Sequence[str]) -> None:
        self.secrets: list[str] = []
        self.values: dict[str, str] = {}
        for name, value in map(self._pair, lines):
            first = next((known for known in self.values if known.lower() == name.lower()), name)
            if self.values.setdefault(first, value) != value:
                raise CannotRun(f"The header {first} is given twice. Give all of it in one.")

    def _pair(self, line: str) -> tuple[str, str]:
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
            self.secrets.append(os.environ[variable].strip())
        if _OF_A_SHELL.search(template.template.replace("$$", "")):
            raise CannotRun(
                f"The header {name} holds shell syntax. Only $NAME and ${{NAME}} are read from "
                "the environment. Write one of those, or $$ for a dollar sign."
            )
        value = template.safe_substitute(os.environ).strip()
        if not _HEADER.fullmatch(f"{name}:{value}"):
            raise CannotRun(f"The value of the header {name} is not one line of ASCII. Fix it.")
        self.secrets += secrets_of_header(name, value)
        return name, value
