"""Keeps passwords and tokens out of everything that the kit shows or writes.

Text is redacted as it enters the kit, before anything can cut a secret in two: a target's replies
and log, the command that starts it, source lines, and the message of every error.
"""

import os
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from urllib.parse import unquote

REDACTED = "[redacted]"
# Shorter values, such as a version of "1", are no secret and occur everywhere by chance.
_SHORTEST = 4
# A shorter one is matched only as a whole word, and not as a part of a longer word or number.
_SHORTEST_INSIDE_A_WORD = 8
_SECRET_NAME = re.compile(
    r"(?:secret|passw(?:or)?d|passphrase|token|credentials?|authorization|cookie|bearer"
    r"|(?:api|access|private|auth)key|[-_.]pwd|(?<![a-z])(?:key|pass|auth))(?:[-_.]?(?:\d|base))?$",
    re.IGNORECASE,
)
# A variable that holds one of these is a setting. To redact it would only spoil the Repeat line.
_SETTING = re.compile(
    r"(?:TZ|LANG|LC_\w+|\w*(?:PATH|HOME|DIR|FILE|OPTS|OPTIONS))=.*"
    r"|\w+=(?:[-v]?\d{1,8}(?:\.\d{1,8})*|[a-z]{1,12}(?:[-_.,][a-z]{1,12}){0,2}"
    r"|(?:ROUND_)?[A-Z]{1,7}(?:_[A-Z]{1,7})?|(?:\.{0,2}/|[\w:+]+://).*)"
)
_URL_PASSWORD = re.compile(r"(://[^\s/:@]*:)([^\s/]+)(?=@)")
_PAIR = re.compile(r"""(?<![\w.-])([\w.-]+)(?:=|": *)(?=("[^"]*"|'[^']*'|[^\s&;,"']+))""")


class Secrets:
    """The given secrets and those in the environment, in every spelling."""

    def __init__(
        self, given: Iterable[str] = (), environment: Mapping[str, str] = os.environ
    ) -> None:
        self._values = set(given)
        for name, value in environment.items():
            self._values.update([value.strip()] if _SECRET_NAME.search(name) else [])
            self._values.update(_inside(value))

    def redacted(self, text: str) -> str:
        """Return the text without any of the secrets, and without the password of any URL."""
        if "://" in text:
            text = _URL_PASSWORD.sub(rf"\1{REDACTED}", text)
        return self._pattern.sub(REDACTED, text) if self._pattern else text

    @cached_property
    def _pattern(self) -> re.Pattern[str] | None:
        long = sorted((text for text in self._values if len(text) >= _SHORTEST), key=len)
        return re.compile("|".join(map(_any_spelling, long[::-1]))) if long else None


def secrets_of_header(name: str, value: str) -> Iterator[str]:
    """Yield a header's value, and each part of it that a service might repeat by itself."""
    scheme, _, credentials = value.rpartition(" ")
    parts = [credentials, *(found[2].strip("\"'") for found in _PAIR.finditer(value))]
    if name.lower() == "cookie":
        parts += [pair.partition("=")[2].strip(' "') for pair in value.split(";")]
    if scheme.lower() == "basic":
        from base64 import b64decode

        with suppress(ValueError):
            parts += b64decode(credentials).decode().rstrip(":").split(":", 1)[-1:]
    yield from (value, *parts, *map(unquote, parts))


def secrets_of_command(command: str) -> Iterator[str]:
    """Yield what a command gives to a secret's name, and to any variable that is no setting."""
    try:
        words = shlex.split(command, posix=os.name != "nt")
    except ValueError:
        words = command.split()
    for word, following in zip(words, [*words[1:], ""], strict=False):
        name, equals, value = word.partition("=")
        is_variable = name.isidentifier() and (name.isupper() or words[0].endswith("env"))
        may_be_secret = _SECRET_NAME.search(name) or (is_variable and not _SETTING.fullmatch(word))
        if equals and " " not in name and may_be_secret:
            yield value.strip("\"'")
        elif word[:1] == "-" and _SECRET_NAME.search(word) and following[:2] != "--":
            yield following.strip("\"'")
        elif (header := re.fullmatch(r"([\w-]+): *(.+)", word)) and _SECRET_NAME.search(header[1]):
            yield from secrets_of_header(header[1], header[2])
        if " " in word and word != command:
            yield from secrets_of_command(word)
        yield from _inside(word)


def _inside(text: str) -> Iterator[str]:
    """Yield the passwords in a URL or a connection string, as written and as meant."""
    found = [password for _, password in _URL_PASSWORD.findall(text)]
    # Here a bare `pwd` is a password too, though as a variable it is a folder.
    named = (value for name, value in _PAIR.findall(text) if _SECRET_NAME.search(f"_{name}"))
    found += (value.strip("\"'") for value in named)
    yield from (*found, *map(unquote, found))


def _any_spelling(secret: str) -> str:
    """Return a pattern for the secret, also as escaped for JSON, a URL, HTML or a shell."""

    def spellings(character: str) -> str:
        if character.isascii() and character.isalnum():
            return character
        code, encoded = ord(character), character.encode(errors="replace").hex("%")
        escapes = rf"\\u{code:04x}|%{encoded}|&#0*{code};|&#x0*{code:x};|&(?:amp|lt|gt|quot);"
        quoted = r"""|'\\''|'"'"'""" if character == "'" else ""
        return rf"(?:(?i:{escapes}){quoted}|\\{{0,3}}{re.escape(character)})"

    pattern = "".join(map(spellings, secret))
    if len(secret) >= _SHORTEST_INSIDE_A_WORD:
        return pattern
    return rf"(?:(?<![^\W_])|(?<=%..)|(?<=\\[nrt])){pattern}(?![^\W_])"
