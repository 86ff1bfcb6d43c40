"""Takes a search's mismatches through diagnosis, shrinking, confirming, advice and saving."""

from collections.abc import Iterator
from typing import NamedTuple

from lastcent.reports import Failure

from .._contracts.allowed_errors import allowance_for
from .._search.caller import Caller
from .._search.tally import Findings
from .._watch.source import give_suspects
from .._watch.watch import Watch
from .advice import advise
from .bench import Bench
from .confirm import Confirmation
from .diagnosis import candidates_in, diagnose
from .locate import Locator
from .repeat import for_a_shell, publish
from .suspects import Spectrum, told_apart

MOST_FAILURES = 5


class Triaged(NamedTuple):
    failures: tuple[Failure, ...] = ()
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    died_once: bool = False
    """A crash did not come again. It is not among the failures: its cause may lie outside."""


def triage(findings: Findings, caller: Caller, watch: Watch) -> Triaged:
    """Return a failure for each cause among the findings, within `--shrink-time`."""
    bench, settings = Bench(findings, caller, watch), caller.settings
    deadline, third, bench.deadline = bench.deadline, bench.share(3), bench.share(2)
    causes = diagnose(bench, third)
    # A replay's failures come from its own cases only.
    evidence = [] if settings.files else [*findings.evidence, *bench.evidence]
    wholes = candidates_in(findings.buckets, causes, [] if settings.files else bench.evidence)
    candidates = [part for whole in wholes for part in told_apart(whole, evidence, bench)]
    bench.deadline = deadline
    works = [Confirmation(candidate, bench) for candidate in candidates[:MOST_FAILURES]]

    # Suspects and hints come last, since they are worth less than a case that is small and sure.
    distinct: dict[object, tuple[Failure, Spectrum]] = {}
    for failure, work in list(_confirmed(works, bench)):
        spectrum = Spectrum(work, bench)
        first = next(spectrum.suspects(), None)
        # Wrong answers that point at one line are one fault, in whichever fields they show.
        is_placed = first and failure.kind == "wrong-answer" and not work.candidate.cause
        key = (failure.change, first.file, first.line) if first and is_placed else failure.id
        if key not in distinct:
            advise(failure, work.candidate, work.trail[-1].seen, bench)
            failure.notes += _notes(failure, work.candidate.bucket.count, bench)
            distinct[key] = failure, spectrum
    for failure, spectrum in distinct.values():
        suspects = spectrum.suspects()
        if settings.locate and failure.change != "fix":
            others = [other.candidate for _, other in distinct.values() if other is not spectrum]
            suspects = Locator(spectrum, others, bench).suspects(failure.notes)
        give_suspects(failure, suspects)
    failures = tuple(failure for failure, _ in distinct.values())
    notes = (f"Only the first {MOST_FAILURES} failures are shown.",)
    warnings = tuple(publish(failures, [target.address for target in watch.targets], caller))
    died_once = any(work.died_once for work in works)
    return Triaged(failures, notes if candidates[MOST_FAILURES:] else (), warnings, died_once)


def _confirmed(works: list[Confirmation], bench: Bench) -> Iterator[tuple[Failure, Confirmation]]:
    """Shrink and confirm each failure. Those that shrink to the same calls are one."""
    # Every failure gets its first, large steps before any gets its last, small ones.
    halfway, now = bench.share(2), bench.clock.now
    for index, work in enumerate(works if works[1:] else ()):
        work.shrink_roughly(now() + (halfway - now()) / (len(works) - index))
    ids, unsteady = set(), set()
    for index, work in enumerate(works):
        # The first failure matters most, but each of the others still needs its restart.
        others = len(works) - index - 1
        kept_back = others * (1.5 * bench.caller.start_seconds + 1)
        latest = min(bench.share(2), bench.deadline - kept_back)
        sort = work.candidate.bucket.first.symptom[:2]
        failure = work.finish(max(latest, bench.share(others + 1)), thorough=sort not in unsteady)
        if failure.kind in ("order-dependent", "flaky"):
            # Stale state spoils one field after another. Those are not separate faults.
            if sort in unsteady:
                continue
            unsteady.add(sort)
        if failure.id not in ids and not work.died_once:
            yield failure, work
        ids.add(failure.id)


def _notes(failure: Failure, count: int, bench: Bench) -> Iterator[str]:
    if failure.kind == "error" and not failure.limit_hint:
        yield (
            "If the target refuses this kind of input on purpose, declare a limit that leaves it "
            f"out. `lastcent explain {bench.bound.contract.name}` lists the limits."
        )
    if failure.kind == "error" and (allowance := allowance_for(failure.message)):
        yield f"To search on past this error, pass --allow {for_a_shell([allowance])}"
    if count and (bench.settings.files or failure.kind == "flaky"):
        yield f"{count:,} of the {bench.findings.cases:,} cases in the run failed in this way."
