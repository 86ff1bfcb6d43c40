"""`@command`, `@read` and `Ref`: how a user declares the parts of a model."""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from types import FunctionType
from typing import Any, Self, TypeVar

from .._kinds import Fields, Kind, Limit, Name, OneOf, Path, walk

MethodT = TypeVar("MethodT", bound=Callable[..., Any])

MARK = "__lastcent_model__"


class Ref(Name):
    """The id of an earlier command of one of these names, most often an accepted one."""

    def __init__(self, *commands: str) -> None:
        if not commands or any(type(name) is not str for name in commands):
            raise TypeError('write Ref("authorise"): the name of a command, in quotes')
        self.commands = commands

    def limits(self, stem: str) -> Iterator[Limit]:
        return iter(())

    def narrowed(self, stem: str, limits: Any) -> Self:
        return self


def leaves(kind: Kind, value: Any, path: Path = ()) -> Iterator[tuple[Path, Kind, Any]]:
    """Yield the path, the kind and the value of each part that holds no other."""
    if not kind.kinds:
        yield path, kind, value
    elif isinstance(kind, OneOf):
        yield from leaves(kind.options[kind.label_of(value)], value, path)
    else:
        for key, inner in kind.parts(value):
            yield from leaves(inner, value[key], (*path, key))


@dataclass(frozen=True)
class Method:
    """A command or a read."""

    writes: bool
    kind: Fields | None
    """That of its arguments, if it has any."""
    takes_id: bool
    referred: frozenset[str] = frozenset()
    """The names of the commands that it can refer to."""


@dataclass(frozen=True, eq=False)
class Declaration:
    """What `@model` found in a class."""

    cls: type
    methods: Mapping[str, Method]
    idempotent: bool
    concurrent: bool
    durable: bool
    promises = {"retries": "idempotent", "races": "concurrent", "crashes": "durable"}
    """The name of each promise, under that of the limit which switches it off."""

    @property
    def name(self) -> str:
        words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", self.cls.__name__)
        return words.lower().replace("_", "-")


def command(*bare: None, **kinds: Any) -> Callable[[MethodT], MethodT]:
    """Make a method a command, given the kind of each argument. It may also ask for `id`."""
    return _marking("command", bare, kinds)


def read(*bare: None, **kinds: Any) -> Callable[[MethodT], MethodT]:
    """Make a method a read, which changes nothing, given the kind of each argument."""
    return _marking("read", bare, kinds)


def _marking(
    word: str, bare: tuple[Any, ...], kinds: Mapping[str, Any]
) -> Callable[[MethodT], MethodT]:
    if bare:
        raise TypeError(f"write @{word}(), with a kind for each argument in the parentheses")
    writes = word == "command"

    def mark(function: MethodT) -> MethodT:
        if type(function) is not FunctionType or inspect.iscoroutinefunction(function):
            raise TypeError(f"@{word} goes straight above a plain `def`")
        name = function.__name__
        if name == "open" or name.startswith("lastcent_"):
            raise TypeError(f"the kit sends a command of its own called {name}. Rename the method")
        if taken := kinds.keys() & {"op", *["id"] * writes}:
            raise TypeError(f"the kit fills in {min(taken)}, so {name} may give it no kind")
        _, *parameters = inspect.signature(function).parameters or ["self"]
        takes_id = writes and "id" in parameters
        if {*parameters} != {*kinds, *["id"] * takes_id}:
            raise TypeError(
                f"{name} takes {', '.join(parameters) or 'nothing'} after self, and @{word} gives "
                f"kinds for {', '.join(kinds) or 'nothing'}. Give each argument a kind"
            )
        kind = Fields(kinds) if kinds else None
        refs = {path: ref for path, ref in (walk(kind) if kind else ()) if isinstance(ref, Ref)}
        if any(path[-1] == "_key" for path in refs):
            raise TypeError(f"{name} has a Ref as the key of a MapOf. Use a ListOf records")
        referred = frozenset(other for ref in refs.values() for other in ref.commands)
        setattr(function, MARK, Method(writes, kind, takes_id, referred))
        return function

    return mark


def declaration_of(value: object) -> Declaration | None:
    """Return what `@model` found in a class, or None for any other value."""
    return vars(value).get(MARK) if isinstance(value, type) else None
