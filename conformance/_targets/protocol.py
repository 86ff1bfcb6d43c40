"""The line protocol, version 1. These types validate it, and its JSON Schemas come from them."""

from typing import Any, Literal

import msgspec
from msgspec import Raw, Struct

from lastcent.reports._internal import clipped

from .._io.strict_json import MAX_BYTES, BadJson, loads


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
    """Has the id of its request, and one of `output`, `error` and `contracts`."""

    id: int
    output: Raw = msgspec.field(default_factory=Raw)
    error: str | None = None
    contracts: list[str] | None = None


class BadReply(ValueError):
    """A line that claims to be a reply, and is not a valid one."""


encode_lines = msgspec.json.Encoder().encode_lines
_decode = msgspec.json.Decoder(Reply).decode
_KEYS = ("output", "error", "contracts")


def may_be_reply(line: bytes) -> bool:
    return (
        line[:1] == b"{"
        and b'"id"' in line
        and (b'"output"' in line or b'"error"' in line or b'"contracts"' in line)
    )


def parse_reply(line: bytes) -> Reply | None:
    """None for a line of a JSON log that merely has those words in it."""
    if len(line) > MAX_BYTES:
        raise BadReply(f"The reply is longer than {MAX_BYTES >> 20} MB.")
    try:
        reply = _decode(line)
        if reply.output or reply.error is not None or reply.contracts is not None:
            return reply
        problem = "it has neither an output nor an error"
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        problem = str(error)
    try:
        data: dict[str, Any] = loads(line)
        if "id" not in data or not any(key in data for key in _KEYS):
            return None
    except BadJson as error:
        problem = str(error)
    shown = clipped(line[:1000].decode(errors="backslashreplace"), 200)
    raise BadReply(f"The reply is invalid: {problem}. It was: {shown}")
