"""Reads the headers for a service, and fills in their variables."""

import os
import re
from collections.abc import Sequence
from string import Template

from .._errors import CannotRun
from .._secrets import secrets_of_header

_HEADER = re.compile(r"([!#$%&'*+.^_`|~0-9A-Za-z-]+):[ \t]*([ -~]*)")
_OF_A_SHELL = re.compile(r"\$\(|\$\{(?![A-Za-z_][A-Za-z0-9_]*\})")


def read_headers(lines: Sequence[str]) -> tuple[dict[str, str], list[str]]:
    """Return the headers to send, and the secrets in them. No message here may show a value."""
    values: dict[str, str] = {}
    secrets: list[str] = []
    for line in lines:
        if not (found := _HEADER.fullmatch(line)):
            raise CannotRun("A header is not `Name: value` in ASCII. Write 'X-Api-Key: $API_KEY'.")
        name = next((known for known in values if known.lower() == found[1].lower()), found[1])
        template = Template(found[2])
        value = _filled(name, template)
        if values.setdefault(name, value) != value:
            raise CannotRun(f"The header {name} is given twice. Give all of it in one.")
        secrets += [os.environ[variable].strip() for variable in template.get_identifiers()]
        secrets += secrets_of_header(name, value)
    return values, secrets


def _filled(name: str, template: Template) -> str:
    value = template.safe_substitute(os.environ).strip()
    if unset := [each for each in template.get_identifiers() if not os.environ.get(each)]:
        # Any other name may be the rest of a password that has a dollar sign.
        which = f", {unset[0]}" if unset[0].isupper() else ""
        problem = f"names an environment variable that is not set{which}. Set it"
    elif _OF_A_SHELL.search(template.template.replace("$$", "")):
        problem = "holds shell syntax. Write only $NAME or ${NAME}"
    elif not _HEADER.fullmatch(f"{name}:{value}"):
        problem = "is not one line of ASCII. Fix its variables"
    else:
        return value
    raise CannotRun(f"The header {name} {problem}, or write $$ for a dollar sign.")
