"""What the answered cases covered, of all that a pass needs."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from lastcent.strategies._internal import Sweep

from .._contracts.spec import SECTIONS, Spec
from .._search.tally import Findings


@dataclass(frozen=True)
class Coverage:
    situations: Mapping[str, int] = field(default_factory=dict)
    """How many cases met each situation that is within reach."""
    out_of_reach: tuple[str, ...] = ()

    @property
    def unmet(self) -> list[str]:
        return [name for name, count in self.situations.items() if not count]


def coverage_of(findings: Findings, spec: Spec, sweep: Sweep) -> Coverage:
    """Declared rules and limits may rule a situation out. The default ones never do."""
    counts = {name: findings.situations.get(name, 0) for name in spec.generator.situations()}
    excused: tuple[str, ...] = ()
    if 0 in counts.values() and any(map(spec.declared, SECTIONS)) and not findings.error:
        excused = tuple(name for name in counts if not counts[name] and name not in sweep.witnesses)
    return Coverage({name: counts[name] for name in counts if name not in excused}, excused)
