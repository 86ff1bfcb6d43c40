"""What follows a search that found something: diagnose, shrink, confirm, save."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from msgspec import structs

from lastcent.reports import Failure

from .._clock import Clock
from .._contracts.spec import Spec
from .._corpus.saved import save_case
from .._io.files import shown
from .._search.caller import Caller
from .._search.tally import Bucket, Findings
from .._settings.address import Address
from .._settings.settings import Settings
from .confirm import shrink_and_confirm
from .describe import diagnosis_of
from .diagnosis import LEAST_CASES, Explanations, diagnose, needed_for
from .repeat import repeat_command

_MOST_FAILURES = 5
_UNSTEADY = ("order-dependent", "flaky")


@dataclass(frozen=True)
class Triaged:
    failures: tuple[Failure, ...] = ()
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


def triage(
    findings: Findings,
    caller: Caller,
    spec: Spec,
    addresses: Sequence[Address],
    settings: Settings,
    clock: Clock,
) -> Triaged:
    """A failure for each cause among the findings, within `--shrink-time`."""
    began = clock.now()
    deadline = began + settings.shrink_time
    caller.finish_by(deadline)
    buckets = sorted(findings.buckets, key=lambda bucket: not bucket.fails_the_run)
    explanations = Explanations()
    if any(bucket.first.given and bucket.first.comparison != "fix" for bucket in buckets):
        third = began + settings.shrink_time / 3
        explanations = diagnose(findings, caller, spec, settings.seed, clock, third)
    buckets = _one_for_each_cause(buckets, explanations, spec)
    notes = (f"Only the first {_MOST_FAILURES} failures are shown.",)
    notes_shown = notes if len(buckets) > _MOST_FAILURES else ()
    buckets = buckets[:_MOST_FAILURES]

    failures: dict[str, Failure] = {}
    warnings = []
    unsteady = set()
    for bucket in buckets:
        # The first failure matters most, so each may use half of the time that is left.
        until = deadline if bucket is buckets[-1] else (clock.now() + deadline) / 2
        sort = bucket.first.symptom[:2]
        failure, seen = shrink_and_confirm(
            bucket, findings, caller, spec, settings.timeout, clock, until, sort not in unsteady
        )
        if failure.kind in _UNSTEADY:
            # Stale state spoils one field after another. Those are not separate faults.
            if sort in unsteady:
                continue
            unsteady.add(sort)
        if failure.id in failures:
            continue
        saved = None
        if not settings.no_save:
            try:
                saved = shown(save_case(settings.config_file.folder, spec.contract, failure))
            except OSError as error:
                warnings.append(
                    f"The case was not saved: {error}. Make .lastcent writable, or pass --no-save."
                )
        diagnosis = None
        if _has_a_cause(failure) and needed_for(explanations, spec, seen):
            diagnosis = diagnosis_of(explanations, spec, settings.config_file)
        failure = structs.replace(failure, diagnosis=diagnosis, saved=saved)
        address = addresses[0 if failure.change == "fix" else -1]
        more = _notes(failure, explanations, bucket, findings, spec, bool(settings.files))
        failures[failure.id] = structs.replace(
            failure,
            notes=[*failure.notes, *more],
            repeat=repeat_command(saved, address, spec, settings),
        )
    return Triaged(tuple(failures.values()), notes_shown, tuple(warnings))


def _one_for_each_cause(
    buckets: list[Bucket], explanations: Explanations, spec: Spec
) -> list[Bucket]:
    """One fault often spoils several fields, and so shows under several symptoms."""
    by_cause: dict[object, Bucket] = {}
    for bucket in buckets:
        cause = needed_for(explanations, spec, bucket.smallest) or bucket.first.symptom
        key = bucket.first.comparison, cause
        kept = by_cause.get(key)
        by_cause[key] = replace(kept, count=kept.count + bucket.count) if kept else bucket
    return list(by_cause.values())


def _has_a_cause(failure: Failure) -> bool:
    """Whether it is the sort of failure that a known fault or a house rule could explain."""
    return failure.kind == "wrong-answer" and failure.change != "fix"


def _notes(
    failure: Failure,
    explanations: Explanations,
    bucket: Bucket,
    findings: Findings,
    spec: Spec,
    replaying: bool,
) -> Iterator[str]:
    if _has_a_cause(failure) and not failure.diagnosis:
        if explanations.finished:
            yield "No known fault or house rule gives this target's answers."
        else:
            yield f"No cause is named: that takes {LEAST_CASES} answers, and time to weigh them."
    if failure.kind == "error":
        yield (
            "If the target refuses such input by design, declare a limit: "
            f"`lastcent explain {spec.contract.name}` lists them."
        )
    if replaying or failure.kind == "flaky":
        yield f"{bucket.count:,} of the {findings.cases:,} cases in the run failed in this way."
