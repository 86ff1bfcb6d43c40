"""The results of contracts that could not be checked, such as a rule that no target offers."""

from collections.abc import Sequence

from lastcent.reports import Result
from lastcent.reports._internal import ANY_CONTRACT

WRITTEN_FOR = "A rule or a config table was given for it, and the target does not offer it."


def not_run(target: str, error: str, contract: str = ANY_CONTRACT) -> Result:
    """Return the result of a check that could not be made. With no error, it was interrupted."""
    if error:
        return Result(target=target, contract=contract, verdict="error", reason=error)
    return Result(target=target, contract=contract, verdict="not-checked", reason="Interrupted.")


def never_offered(results: Sequence[Result], checked: Sequence[str]) -> list[Result]:
    """Return the results, with an error for each rule or table that no target was checked on."""
    advice = "To leave it out, list the `contracts` in the config, or give --contract."
    return [
        not_run(each.target, f"{WRITTEN_FOR} {how_to_offer(each.contract)} {advice}", each.contract)
        if each.reason == WRITTEN_FOR and each.contract not in checked
        else each
        for each in results
    ]


def how_to_offer(contract: str) -> str:
    in_python = f"In Python it needs a function called {contract.replace('-', '_')}"
    return f"{in_python}; a program lists it in its reply to the hello."
