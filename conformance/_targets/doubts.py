"""Explains what a target did, beside answering, that stands in the way of a verdict."""

from collections import Counter
from collections.abc import Mapping, Sequence

from lastcent.reports._internal import counted

from .._contracts.allowed_errors import AllowedError
from .offers import function_name
from .target import Recovered


def allowed_recoveries(
    recovered: Mapping[Recovered, int], allowed: Sequence[AllowedError]
) -> Counter[str]:
    """Count, for each allowance, the errors that it covers among those that a retry got past."""
    counts: Counter[str] = Counter()
    for error, count in recovered.items():
        counts.update({each.label: count for each in allowed if each.covers(error.message)})
    return counts


def unexplained_errors(recovered: Mapping[Recovered, int], allowed: Sequence[AllowedError]) -> str:
    """Return why a service that failed and then answered has not passed, or "" if it has."""
    counts: Counter[int] = Counter()
    for error, count in recovered.items():
        if not (error.of_a_gateway or any(each.covers(error.message) for each in allowed)):
            counts[error.status] += count
    for status, count in counts.most_common(1):
        return (
            f"The service answered {status} to {counted(count, 'input')} that it answered when "
            "sent again. That may be load, or a fault that depends on earlier requests. Ease the "
            f"load with --rate, or accept it with --allow 'HTTP {status}@{status}'."
        )
    return ""


def only_a_namesake(contract: str, first_reply: str) -> str:
    """Return what to do about a function that has a contract's name and none of its answers."""
    return (
        f"The function {function_name(contract)} was taken for the contract {contract} by its "
        f"name alone, and gave no well-formed answer to any case. The first: {first_reply}. "
        "List the contracts to check, with --contract or `contracts` in the config. If this one "
        "is among them, its failure is then shown in full."
    )
