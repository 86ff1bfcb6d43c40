"""Makes values of the type that a function asks for, from JSON data."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

PLAIN = {int: "int", str: "str", bool: "bool", type(None): "none"}
SCALARS = ("float", "Decimal", "Fraction", "date", "datetime")


class Wanted:
    """One type. Data that it cannot hold is passed as it is, for the target to take or refuse.

    Its tag is one of PLAIN or SCALARS, or choice, list, dict, tuple, record, union or unknown.
    """

    def __init__(self, name: str, tag: str = "unknown", make: Any = None, **parts: Wanted) -> None:
        self.name, self.tag, self.make, self.parts = name, tag, make, parts
        self.members: dict[Any, Any] = {}
        """Those of a choice, by each label that the data may know them by."""
        self.facts: dict[str, Any] = {}
        """The other fields of an `Annotation`, in signatures.py."""

    def converts(self) -> bool:
        """Say whether `read` can return anything other than what it is given."""
        return self.make is not None or any(part.converts() for part in self.parts.values())

    def fits(self, data: Any) -> bool:
        """Say whether the data is of this type, and not of another member of its union."""
        tag, parts = self.tag, self.parts
        if tag in ("record", "tuple"):
            given = self._fields(data)
            if given is None or {*given, *self.facts.get("optional", ())} != parts.keys():
                return False
            return all(parts[key].fits(given[key]) for key in given if parts[key].members)
        if tag == "list":
            return type(data) is list and all(map(parts["item"].fits, data))
        if tag == "union":
            return any(part.fits(data) for part in parts.values())
        if tag == "choice":
            return type(data) in PLAIN and data in self.members
        if tag in SCALARS:
            return self.read(data) is not data
        return tag == PLAIN.get(type(data), type(data).__name__)

    def read(self, data: Any) -> Any:
        """Return the data as a value of this type."""
        tag, parts = self.tag, self.parts
        if tag in SCALARS and type(data) in (str, int):
            with suppress(ArithmeticError, TypeError, ValueError):
                value = self.make(data)
                # A float cannot hold every whole number, and the case must not change.
                return value if type(data) is str or value == data else data
        elif tag == "choice" and self.fits(data):
            return self.members[data]
        elif tag == "list" and type(data) is list:
            return (self.make or list)(map(parts["item"].read, data))
        elif tag == "dict" and type(data) is dict:
            key, item = parts["key"], parts["item"]
            return {key._read_key(name): item.read(value) for name, value in data.items()}
        elif tag in ("record", "tuple") and (given := self._fields(data)) is not None:
            fields = {key: parts.get(key, AS_IT_IS).read(value) for key, value in given.items()}
            return tuple(fields.values()) if tag == "tuple" else self.make(**fields)
        elif tag == "union":
            # A member that takes the data as it is comes first.
            members = sorted((p for p in parts.values() if p.tag != "none"), key=Wanted.converts)
            return next((p.read(data) for p in members if not members[1:] or p.fits(data)), data)
        return data

    def _read_key(self, text: str) -> Any:
        """Return a mapping's key, which travels as text whatever its type."""
        is_whole = self.tag == "int" and text.removeprefix("-").isdecimal()
        return int(text) if is_whole else self.read(text)

    def _fields(self, data: Any) -> dict[str, Any] | None:
        """Return the fields of a record by name, from an object or from a list in their order."""
        if type(data) is dict and self.tag == "record":
            return {self.facts["renamed"].get(key, key): value for key, value in data.items()}
        spare = len(self.parts) - len(data) if type(data) is list else -1
        has_each = 0 <= spare <= len(self.facts.get("optional", ()))
        return dict(zip(self.parts, data)) if has_each else None

    def described(self, outer: tuple[Wanted, ...] = ()) -> dict[str, Any]:
        """Return it as JSON."""
        if self in outer:
            return {"tag": "unknown", "name": f"{self.name}, which holds itself"}
        parts = {key: part.described((*outer, self)) for key, part in self.parts.items()}
        return {"tag": self.tag, "name": self.name, "parts": parts, **self.facts}


AS_IT_IS = Wanted("")
