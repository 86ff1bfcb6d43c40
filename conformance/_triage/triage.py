"""Takes a search's mismatches through diagnosis, shrinking, confirming, advice and saving."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from msgspec import structs

from lastcent.reports import Failure
from lastcent.reports._internal import Suspect

from .._clock import Clock
from .._contracts.allowed_errors import allowance_for
from .._contracts.bound import BoundContract
from .._io.files import shown
from .._search.caller import Caller
from .._search.judge import Mismatch
from .._search.tally import Findings
from .._settings.address import Address
from .._settings.settings import Settings
from .._stored.saved import save_case
from .._watch.watch import Watch
from .adviser import Adviser
from .apart import told_apart
from .candidates import candidates_in
from .confirm import Confirmation
from .diagnosis import Diagnosed, diagnose
from .locate import Locator
from .repeat import for_a_shell, repeat_command
from .suspects import Spectrum, with_suspects
from .traced import Tracer

_MOST_FAILURES = 5
_UNSTEADY = ("order-dependent", "flaky")


@dataclass(frozen=True)
class Triaged:
    failures: tuple[Failure, ...] = ()
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    died_once: bool = False
    """A crash did not come again. It is not among the failures: its cause may lie outside."""


def triage(
    findings: Findings,
    caller: Caller,
    bound: BoundContract,
    addresses: Sequence[Address],
    settings: Settings,
    clock: Clock,
    watch: Watch,
) -> Triaged:
    """Return a failure for each cause among the findings, within `--shrink-time`."""
    began, replaying = clock.now(), bool(settings.files)
    deadline = began + settings.shrink_time
    caller.finish_by(deadline)
    diagnosed = Diagnosed()
    if (
        any(bucket.first.given and bucket.first.comparison != "fix" for bucket in findings.buckets)
        and bound.oracle.basis != "inputs"
    ):
        third = began + settings.shrink_time / 3
        diagnosed = diagnose(findings, watch.kept, caller, bound, settings.seed, clock, third)
    tracer = Tracer(watch, caller, bound, clock, began + settings.shrink_time / 2)
    evidence = [] if replaying else [*findings.evidence, *diagnosed.evidence]
    candidates = [
        part
        for candidate in candidates_in(findings, diagnosed, bound, replaying)
        for part in told_apart(candidate, evidence, tracer)
    ]
    tracer.deadline = deadline
    works = [
        Confirmation(candidate, findings, caller, bound, settings.timeout, clock)
        for candidate in candidates[:_MOST_FAILURES]
    ]
    _shrink_roughly(works, clock, deadline)
    confirmed = _confirmed(works, caller, clock, deadline)

    # Suspects and hints come last, since they are worth less than a case that is small and sure.
    adviser = Adviser(findings, diagnosed, caller, bound, settings.config_file, clock)
    distinct: dict[object, tuple[Failure, Spectrum]] = {}
    for failure, work in (pair for pair in confirmed if not pair[1].died_once):
        spectrum = Spectrum(work, findings, tracer)
        first = next(spectrum.suspects(), None)
        # Wrong answers that point at one line are one fault, in whichever fields they show.
        is_placed = first and failure.kind == "wrong-answer" and not work.candidate.cause
        key = (failure.change, first.file, first.line) if first and is_placed else failure.id
        if key not in distinct:
            failure = adviser.advised(failure, work.candidate, work.trail[-1].seen, deadline)
            distinct[key] = failure, spectrum
    failures, warnings = [], []
    for failure, spectrum in distinct.values():
        mends: list[Suspect] = []
        more = list(_notes(failure, spectrum.candidate.bucket.count, findings, bound, replaying))
        if settings.locate and failure.change != "fix":
            others = [other.candidate for _, other in distinct.values() if other is not spectrum]
            mends, note = Locator(spectrum, others, tracer, settings.shrink_time).mends()
            more += [note] if note else []
        failure = with_suspects(failure, [*mends, *spectrum.suspects()])
        failure.notes += more
        failure, warning = published(failure, bound, addresses, settings)
        failures.append(failure)
        warnings += [warning] if warning else []
    notes = (f"Only the first {_MOST_FAILURES} failures are shown.",)
    return Triaged(
        tuple(failures),
        notes if candidates[_MOST_FAILURES:] else (),
        tuple(warnings),
        any(work.died_once for work in works),
    )


def published(
    failure: Failure, bound: BoundContract, addresses: Sequence[Address], settings: Settings
) -> tuple[Failure, str]:
    """Save a failure. Return it with the command that repeats it, and any warning."""
    saved, warning = None, ""
    if not settings.no_save:
        try:
            folder = settings.config_file.folder
            saved = shown(save_case(folder, bound.contract, failure, settings.address.name))
        except OSError as error:
            warning = (
                f"The case was not saved: {error}. Make .lastcent writable, or pass --no-save."
            )
    address = addresses[0 if failure.change == "fix" else -1]
    repeat = repeat_command(saved, address, bound, settings)
    return structs.replace(failure, saved=saved, repeat=repeat), warning


def _shrink_roughly(works: list[Confirmation], clock: Clock, deadline: float) -> None:
    """Give every failure its first, large steps before any gets its last, small ones."""

    def pass_on(seen: Mismatch) -> None:
        for work in works:
            work.offer(seen)

    halfway = (clock.now() + deadline) / 2
    for index, work in enumerate(works if works[1:] else ()):
        work.shrink_roughly(_share(clock, halfway, len(works) - index), pass_on)


def _confirmed(
    works: list[Confirmation], caller: Caller, clock: Clock, deadline: float
) -> list[tuple[Failure, Confirmation]]:
    """Shrink and confirm each failure. Those that shrink to the same calls are one."""
    confirmed: dict[str, tuple[Failure, Confirmation]] = {}
    unsteady = set()
    for index, work in enumerate(works):
        # The first failure matters most, but each of the others still needs its restart.
        left, others = deadline - clock.now(), len(works) - index - 1
        most = min(left / 2, left - others * (1.5 * caller.start_seconds + 1))
        until = max(clock.now() + most, _share(clock, deadline, others + 1))
        sort = work.candidate.bucket.first.symptom[:2]
        failure = work.finish(until, thorough=sort not in unsteady)
        if failure.kind in _UNSTEADY:
            # Stale state spoils one field after another. Those are not separate faults.
            if sort in unsteady:
                continue
            unsteady.add(sort)
        confirmed.setdefault(failure.id, (failure, work))
    return list(confirmed.values())


def _share(clock: Clock, deadline: float, sharers: int) -> float:
    """Return when the first of so many equal turns ends."""
    return clock.now() + (deadline - clock.now()) / sharers


def _notes(
    failure: Failure, count: int, findings: Findings, bound: BoundContract, replaying: bool
) -> Iterator[str]:
    if failure.kind == "error" and not failure.limit_hint:
        yield (
            "If the target refuses this kind of input on purpose, declare a limit that leaves it "
            f"out. `lastcent explain {bound.contract.name}` lists the limits."
        )
    if failure.kind == "error" and (allowance := allowance_for(failure.message)):
        yield f"To search on past this error, pass --allow {for_a_shell([allowance])}"
    if count and (replaying or failure.kind == "flaky"):
        yield f"{count:,} of the {findings.cases:,} cases in the run failed in this way."
