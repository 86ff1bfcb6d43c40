"""Reads the command of `--exec`, which no shell takes part in."""

import os
import re
import shlex
import shutil
from collections.abc import Sequence

from .._errors import CannotRun
from .._secrets import REDACTED

_QUOTED = re.compile(r"""\\[^\w\s]|"(?:[^"\\]|\\.)*"|'[^']*'""", re.DOTALL)
# Inside a word, as in a URL's query or a class path, `&` and `;` are left as text.
_OF_A_SHELL = re.compile(r"&&|\|\||(?<!\S)(?:[|&]|\d?[<>])|[;|&](?!\S)|\$[{(]?\w+[)}]?|`")


def words_of(command: str) -> Sequence[str] | str:
    """Split a command into words, and refuse what only a shell would carry out.

    Windows splits a command line by itself, so there it stays whole.
    """
    # As in a shell, a backslash at a line's end joins it to the next, but not in single quotes.
    joined = re.sub(r"('[^']*'|\\\\)|\\\r?\n", r"\1", command)
    if REDACTED in command:
        raise CannotRun(f"--exec holds {REDACTED}. Put the secret back in its place.")
    _require_one_program(_QUOTED.sub("''", joined))
    if os.name == "nt":
        return command
    try:
        return shlex.split(joined)
    except ValueError as error:
        raise CannotRun(f"Cannot split --exec into words: {error}. Check its quotes.") from None


def _require_one_program(unquoted: str) -> None:
    starts = [line.split()[0] for line in unquoted.splitlines() if line.strip()]
    has_second = any(word == starts[0] != "''" or shutil.which(word) for word in starts[1:])
    if (found := _OF_A_SHELL.search(unquoted)) or has_second:
        # What follows a dollar sign may be part of a password.
        what = f"`{'$' if found[0][0] == '$' else found[0]}`" if found else "a second command"
        raise CannotRun(
            f"--exec runs one program, with no shell, so {what} would reach it as text. Check "
            "each program by itself, and run a build step first. For a shell, write sh -c '...', "
            "and to pass the text as it is, put it in quotes."
        )
