"""The line protocol, version 1. These types validate it, and its JSON Schemas come from them."""

import codecs
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Literal

import msgspec
from msgspec import Raw, Struct

from lastcent.reports._internal import clipped

from .._io.strict_json import MAX_BYTES, BadJson, loads
from .target import NoAnswer, Skip, Unavailable


class Greeting(Struct):
    protocol: Literal[1]


class Hello(Struct):
    """The first request. Its reply lists the contracts on offer."""

    id: int
    hello: Greeting


class Request(Struct):
    """One case."""

    id: int
    contract: str
    input: Raw


class Reply(Struct):
    """Has the id of its request, and one of `output`, `error` and `contracts`.

    An `error` that is null counts as left out. So does an empty one beside an answer.
    """

    id: int
    output: Raw = msgspec.field(default_factory=Raw)
    error: str | None = None
    contracts: list[str] | None = None

    def __post_init__(self) -> None:
        # Languages such as Go write every field of a struct, whether or not it was set.
        if self.error == "" and (self.contracts or bytes(self.output) not in (b"", b"null")):
            self.error = None


TOO_LONG = NoAnswer("malformed", f"The reply is longer than {MAX_BYTES >> 20} MB.", fatal=True)
_decode = msgspec.json.Decoder(Reply).decode
_KEY = re.compile(rb'"(?:output|error|contracts)"')
_SIGNAL = re.compile(rb'\s*\{\s*"lastcent_(skip|unavailable)"')


def encode_lines(messages: list[Any]) -> bytes:
    """Write one line for each message, escaping what some languages take for a line's end."""
    data = msgspec.json.Encoder().encode_lines(messages)
    for character in "" if data.isascii() else "\x85\u2028\u2029":
        data = data.replace(character.encode(), b"\\u%04x" % ord(character))
    return data


def meaning(answer: bytes, redacted: Callable[[str], str]) -> bytes | Skip | Unavailable:
    """Return the answer, or the skip or the retry that an adapter asks for in its place."""
    if signal := _SIGNAL.match(answer):
        with suppress(ValueError):
            (reason,) = loads(answer).values()
            given = isinstance(reason, str) and clipped(redacted(reason), 300)
            text = given or "no reason given"
            return Skip(text) if signal[1] == b"skip" else Unavailable(text)
    return answer


def parse_reply(line: bytes, redacted: Callable[[str], str] = str) -> Reply | NoAnswer | None:
    """Return the reply on a line, what is wrong with it, or None if the line is only of a log."""
    line = line.removeprefix(codecs.BOM_UTF8)
    if not line.startswith(b"{"):
        return None
    problem = "it has neither an output nor an error"
    try:
        reply = _decode(line) if len(line) <= MAX_BYTES else None
        if reply and (reply.output or reply.error is not None or reply.contracts is not None):
            return reply
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        problem = str(error)
    if not (b'"id"' in line and _KEY.search(line)):
        return None
    if len(line) > MAX_BYTES:
        return TOO_LONG
    try:
        # A line of a JSON log may have those words further inside.
        if "id" not in (data := loads(line)) or not data.keys() & {"output", "error", "contracts"}:
            return None
    except BadJson as error:
        problem = str(error)
    shown = clipped(redacted(line[:10_000].decode(errors="backslashreplace")), 200)
    return NoAnswer("malformed", f"The reply is invalid: {problem}. It was: {shown}", fatal=True)
