"""What a search has seen. Its size does not grow with the number of cases."""

from collections import Counter
from dataclasses import dataclass, field

from lastcent.reports._text import encode
from lastcent.strategies._generator import Solved

from ._judge import Observation, Symptom

_MOST_SYMPTOMS = 12
_MOST_SAMPLES = 40

Evidence = tuple[Solved, Observation | None]


@dataclass
class Finding:
    """The failures that share a symptom."""

    first: Observation
    found_by: str
    smallest: Observation
    size: int
    count: int = 1
    samples: list[Observation] = field(default_factory=list)

    @property
    def fails_the_run(self) -> bool:
        return self.first.change in (None, "regression")

    def absorb(self, other: "Finding") -> None:
        self.count += other.count
        self.samples += other.samples[: _MOST_SAMPLES - len(self.samples)]
        if other.size < self.size:
            self.smallest, self.size = other.smallest, other.size


@dataclass
class Tally:
    sources: Counter[str] = field(default_factory=Counter)
    situations: Counter[str] = field(default_factory=Counter)
    allowed: Counter[str] = field(default_factory=Counter)
    findings: dict[Symptom, Finding] = field(default_factory=dict)
    stalls: int = 0

    @property
    def cases(self) -> int:
        return self.sources.total()

    def note(self, seen: Observation, found_by: str, count: int = 1) -> None:
        if seen.allowed:
            self.allowed.update(dict.fromkeys(seen.allowed, count))
        else:
            self._add(Finding(seen, found_by, seen, len(encode(seen.solved.case)), count, [seen]))

    def absorb(self, other: "Tally") -> None:
        self.sources += other.sources
        self.situations += other.situations
        self.allowed += other.allowed
        self.stalls += other.stalls
        for finding in other.findings.values():
            self._add(finding)

    def _add(self, finding: Finding) -> None:
        symptom = finding.first.symptom
        if symptom in self.findings:
            self.findings[symptom].absorb(finding)
        elif sum(known[0] == symptom[0] for known in self.findings) < _MOST_SYMPTOMS:
            self.findings[symptom] = finding
