"""The interface of every target."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, TypeVar

from lastcent.reports._internal import FailureKind

from .._settings.address import Address


@dataclass(frozen=True)
class NoAnswer:
    """What came instead of an answer."""

    kind: FailureKind
    message: str
    fatal: bool = False
    """No more replies will come, until the target is started again."""


@dataclass(frozen=True)
class Skip:
    """The adapter declined the case, which then shows nothing either way."""

    reason: str


@dataclass(frozen=True)
class Unavailable:
    """The target asks for the same case again, later."""

    reason: str
    wait_seconds: float = 0.0


@dataclass(frozen=True)
class Loaded:
    """What a module's process ran. Of a program or a service, nothing is known."""

    files: tuple[str, ...] = ()
    """The user's own source files that were loaded by the end of set-up, the named one first."""
    identity: str | None = None
    """Equal for two targets that run the very same code. None where that cannot be told."""
    packages: tuple[tuple[str, str], ...] = ()
    """The name and version of each installed package whose code was loaded, in order of name."""
    later_files: tuple[str, ...] = ()
    """The user's files that a call imported."""
    found_by_name: bool = False
    """Whether functions were chosen by their names alone, as the user listed no contract."""
    defaults: tuple[tuple[str, str], ...] = ()
    """Each function and parameter that no field goes to, so that only its default is tried."""
    calls: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """How each contract's `function` is called: with the fields `placed` in order, or if that is
    None with the whole case. Python adds the fields `named`, the `module`, and the `holder` that
    an entry point names."""
    roots: tuple[str, ...] = ()
    """The folders that the user's Python modules were imported from."""
    decimal_context: str = ""
    """The context that loading the module set, if so. Other threads do not have it."""
    teardown_error: str = ""
    """How `lastcent_teardown` last failed, if it did."""
    stale: tuple[tuple[str, str], ...] = ()
    """Each package that was installed from a local folder, with a file there that has changed."""

    @property
    def all_files(self) -> tuple[str, ...]:
        return *self.files, *self.later_files

    @property
    def refusal(self) -> str:
        """Why no verdict on it would count. Its calls may be the first to show that."""
        for package, source in self.stale:
            return (
                f"The target loads the installed copy of {package}, and its source has changed "
                f"since it was installed: {source}. Install it again, or name the source file."
            )
        return ""


class Recovered(NamedTuple):
    """An error that a service gave to an input, which it answered when that was sent again."""

    status: int
    message: str
    of_a_gateway: bool
    """Whether the status says only that the service could not be reached for a while."""


CallResult = bytes | NoAnswer | Skip
CallResultT = TypeVar("CallResultT", covariant=True)


class Endpoint(Protocol[CallResultT]):
    address: Address
    restartable: bool
    loaded: Loaded
    """What it runs. Known once it has started, and complete once it has stopped."""
    recovered: Counter[Recovered]
    """How often each error went away on a retry, since the target was opened."""

    @property
    def extra_calls(self) -> int:
        """How many calls were made beyond one for each input."""

    def start(self, timeout_seconds: float) -> list[str]:
        """Start it, and return the contracts that it offers. Raises CannotRun."""

    def call(
        self, contract: str, inputs: Sequence[bytes], timeout_seconds: float, deadline: float
    ) -> Iterator[CallResultT]:
        """Yield an answer, as JSON, for each input in order. A fatal NoAnswer is the last.

        A target that asks to be called again later is not waited for past the deadline.
        """

    def log(self) -> str:
        """Return the end of what it has printed."""

    def redacted(self, text: str) -> str:
        """Return the text without the target's secrets. Its errors and its log have none."""

    def stop(self) -> None:
        """Leave nothing running. Safe to call at any time."""


Transport = Endpoint[CallResult | Unavailable]
"""A program, a module or a service."""

Target = Endpoint[CallResult]
"""A transport that is waited for when it is unavailable. The rest of the kit sees only this."""


class Wrapper:
    """The base of a target that changes how another is called, and passes the rest on to it."""

    def __init__(self, inner: Transport) -> None:
        self.inner = inner
        self.calls_added = 0

    def __getattr__(self, name: str) -> Any:
        return getattr(self.inner, name)

    @property
    def extra_calls(self) -> int:
        return self.inner.extra_calls + self.calls_added

    def stop(self) -> None:
        self.inner.stop()
