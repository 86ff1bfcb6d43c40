"""Refuses a run that leaves a rule or a config table of the user's own unchecked."""

from collections.abc import Sequence

from lastcent.reports import Result

WRITTEN_FOR = "A rule or a config table was given for it, and the target does not offer it."


def never_offered(results: Sequence[Result], checked: Sequence[str]) -> list[Result]:
    """Return the results, with an error for each rule or table that no target was checked on."""
    return [
        Result(
            target=result.target,
            contract=result.contract,
            verdict="error",
            reason=f"{WRITTEN_FOR} {how_to_offer(result.contract)} To leave it out, list the "
            "`contracts` in the config, or give --contract.",
        )
        if result.reason == WRITTEN_FOR and result.contract not in checked
        else result
        for result in results
    ]


def how_to_offer(contract: str) -> str:
    return (
        f"In Python it needs a function called {contract.replace('-', '_')}; a program lists it in "
        "its reply to the hello."
    )
