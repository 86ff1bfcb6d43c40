"""What is checked: one target, or an old one and a new one."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from ._errors import CannotRun
from ._examiner import Examiner, TargetExaminer
from ._pair import PairExaminer
from ._settings import Settings
from ._targets.address import Address
from ._targets.opening import open_target
from ._terms import Terms
from ._values import match


@dataclass(frozen=True)
class Lineup:
    """A subject by name, as another job needs it."""

    addresses: tuple[Address, ...]
    asked: tuple[str, ...]

    @property
    def label(self) -> str:
        labels = [address.label for address in self.addresses]
        if len(labels) == 2 and labels[0] == labels[1]:
            return f"{labels[0]} (OLD -> NEW)"
        return " -> ".join(labels)


class Subject:
    def __init__(self, lineup: Lineup, settings: Settings) -> None:
        self.lineup, self._settings = lineup, settings
        self._targets = [open_target(one, lineup.asked) for one in lineup.addresses]
        self._start_seconds: list[float] = []
        self.offers: list[list[str]] = []

    def greet(self) -> None:
        """Start each target, to learn what it offers."""
        for address, target in zip(self.lineup.addresses, self._targets, strict=True):
            began = time.monotonic()
            try:
                self.offers.append(target.start(self._settings.start_timeout))
            except CannotRun as error:
                self.stop()
                side = f"{address.label}: " if len(self._targets) > 1 else ""
                raise CannotRun(f"{side}{error}") from None
            self._start_seconds.append(time.monotonic() - began)

    def offering(self, contract: str) -> Sequence[bool]:
        return [bool(match(contract, offer)) for offer in self.offers]

    def examiner(self, terms: Terms) -> Examiner:
        """The first one takes over the greeted targets. Later ones start them afresh."""
        examiners = [TargetExaminer(target, terms, self._settings) for target in self._targets]
        for examiner, seconds in zip(examiners, self._start_seconds, strict=False):
            examiner.adopt(seconds)
        self._start_seconds = []
        return PairExaminer(*examiners) if len(examiners) > 1 else examiners[0]

    def stop(self) -> None:
        self._start_seconds = []
        for target in self._targets:
            target.stop()
