"""The interface of every target."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from lastcent.reports._internal import Kind

from .._settings.address import Address


@dataclass(frozen=True)
class NoAnswer:
    """What came instead of an answer."""

    kind: Kind
    message: str
    fatal: bool = False
    """No more replies will come, until the target is started again."""


class Target(Protocol):
    address: Address
    restartable: bool

    def start(self, timeout_seconds: float) -> list[str]:
        """Start it, and return the contracts that it offers. Raises CannotRun."""

    def call(
        self, contract: str, inputs: Sequence[bytes], timeout_seconds: float, deadline: float
    ) -> Iterator[bytes | NoAnswer]:
        """An answer, as JSON, for each input in order. A fatal NoAnswer is the last.

        A target that asks to be called again later is not waited for past the deadline.
        """

    def log(self) -> str:
        """The end of what it has printed."""

    def redacted(self, text: str) -> str:
        """The text without any secret that the target was given."""

    def stop(self) -> None:
        """Leave nothing running. Safe to call at any time."""
