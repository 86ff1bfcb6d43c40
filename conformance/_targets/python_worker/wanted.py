"""The types that a function can ask for. Each makes its values from JSON data."""

from __future__ import annotations

from contextlib import suppress
from typing import Any, Callable

PLAIN = {int: "int", str: "str", bool: "bool", type(None): "none"}


class Wanted:
    """A type that the kit cannot make, whose data is passed as it is. It is the base of the rest.

    Data that a type cannot hold is passed as it is too, for the target to take or refuse.
    """

    converts = False
    """Whether `read` can return anything other than what it is given."""

    def __init__(self, name: str, tag: str = "unknown") -> None:
        self.name, self.tag = name, tag
        self.bounds: dict[str, str] = {}

    def fits(self, data: Any) -> bool:
        """Say whether the data is of this type, among the members of a union."""
        return PLAIN.get(type(data)) == self.tag or self.name == "Any"

    def read(self, data: Any) -> Any:
        return data

    def parts(self) -> dict[str, Wanted]:
        return {}

    def described(self, outer: tuple[Wanted, ...] = ()) -> dict[str, Any]:
        """Return it as JSON, from which the kit chooses a kind. signatures.py reads this."""
        if self in outer:
            return {"tag": "unknown", "name": f"{self.name}, which holds itself"}
        parts = {key: part.described((*outer, self)) for key, part in self.parts().items()}
        return {"tag": self.tag, "name": self.name, "parts": parts, "bounds": self.bounds}


class Scalar(Wanted):
    """A number or a moment, made from text or from a whole number."""

    converts = True

    def __init__(self, name: str, make: Callable[[Any], Any]) -> None:
        super().__init__(name, name)
        self._make = make

    def fits(self, data: Any) -> bool:
        return self.read(data) is not data

    def read(self, data: Any) -> Any:
        if type(data) in (str, int):
            with suppress(ArithmeticError, TypeError, ValueError):
                value = self._make(data)
                # A float cannot hold every whole number, and the case must not change.
                return value if type(data) is str or value == data else data
        return data


class Choices(Wanted):
    """A `Literal` or an `Enum`. A member is known by its value, or else by its name."""

    def __init__(self, name: str, members: list[Any]) -> None:
        super().__init__(name, "choice")
        values = [getattr(member, "value", member) for member in members]
        named = {member.name: member for member in members if hasattr(member, "name")}
        self.converts = bool(named)
        are_words = all(type(value) is str for value in values)
        self._labels = values if are_words else [getattr(m, "name", m) for m in members]
        self._members = {str(label).lower(): member for label, member in named.items()}
        self._members.update(named)
        self._members.update(pair for pair in zip(values, members) if type(pair[0]) in PLAIN)

    def fits(self, data: Any) -> bool:
        return type(data) in PLAIN and data in self._members

    def read(self, data: Any) -> Any:
        return self._members[data] if self.converts and self.fits(data) else data

    def described(self, outer: tuple[Wanted, ...] = ()) -> dict[str, Any]:
        if not self._labels or not all(type(label) in PLAIN for label in self._labels):
            return Wanted(self.name).described()
        return {**super().described(), "values": self._labels}


class Items(Wanted):
    """A list, a set or a tuple of any length."""

    def __init__(self, name: str, container: Any, item: Wanted) -> None:
        super().__init__(name, "list")
        self._container, self._item = container, item
        self.converts = item.converts or container is not list

    def fits(self, data: Any) -> bool:
        return type(data) is list and all(map(self._item.fits, data))

    def read(self, data: Any) -> Any:
        return self._container(map(self._item.read, data)) if type(data) is list else data

    def parts(self) -> dict[str, Wanted]:
        return {"item": self._item}


class Entries(Wanted):
    """A mapping. Its keys arrive as text, whatever their type."""

    def __init__(self, name: str, key: Wanted, item: Wanted) -> None:
        super().__init__(name, "dict")
        self._key, self._item = Scalar("int", int) if key.tag == "int" else key, item
        self.converts = self._key.converts or item.converts

    def fits(self, data: Any) -> bool:
        return type(data) is dict

    def read(self, data: Any) -> Any:
        if type(data) is not dict:
            return data
        return {self._key.read(key): self._item.read(item) for key, item in data.items()}

    def parts(self) -> dict[str, Wanted]:
        return {"key": self._key, "item": self._item}


class Record(Wanted):
    """A class with named fields, or a tuple with a type for each place."""

    converts = True

    def __init__(self, name: str, make: Callable[[dict[str, Any]], Any], tag: str) -> None:
        super().__init__(name, tag)
        self._make = make
        self.fields: dict[str, Wanted] = {}
        """Filled in afterwards, since a field may hold the record itself."""
        self.optional: list[str] = []
        self.aliases: dict[str, str] = {}
        """Other names by which the data may know a field."""

    def _by_name(self, data: Any) -> dict[str, Any] | None:
        if type(data) is list and len(self.fields) - len(self.optional) <= len(data):
            return dict(zip(self.fields, data)) if len(data) <= len(self.fields) else None
        if type(data) is dict and self.tag == "record":
            return {self.aliases.get(key, key): item for key, item in data.items()}
        return None

    def fits(self, data: Any) -> bool:
        given = self._by_name(data)
        if given is None or {*given, *self.optional} != self.fields.keys():
            return False
        tags = (key for key in given if self.fields[key].tag == "choice")
        return all(self.fields[key].fits(given[key]) for key in tags)

    def read(self, data: Any) -> Any:
        given, fields = self._by_name(data), self.fields
        if given is None:
            return data
        return self._make({k: fields[k].read(v) if k in fields else v for k, v in given.items()})

    def parts(self) -> dict[str, Wanted]:
        return self.fields

    def described(self, outer: tuple[Wanted, ...] = ()) -> dict[str, Any]:
        return {**super().described(outer), "optional": self.optional}


class Either(Wanted):
    """A union. Data that one member takes as it is stays as it is."""

    def __init__(self, name: str, members: list[Wanted]) -> None:
        super().__init__(name, "union")
        self._members = members
        self._in_order = sorted(members, key=lambda member: member.converts)
        self._not_none = [member for member in members if member.tag != "none"]
        self.converts = any(member.converts for member in members)

    def fits(self, data: Any) -> bool:
        return any(member.fits(data) for member in self._members)

    def read(self, data: Any) -> Any:
        if len(self._not_none) == 1:
            return self._not_none[0].read(data)
        return next((each.read(data) for each in self._in_order if each.fits(data)), data)

    def parts(self) -> dict[str, Wanted]:
        return {str(place): member for place, member in enumerate(self._members)}
