"""A model's commands and histories in words."""

import re
from typing import Any

from .._oracle import Case
from .._own_rules.answers import nominal
from .._race_checker import KILL, LOST, UNSENT, Command, History, HistoryChecker
from .._raced import RacedOracle, shown

_is_word = re.compile(r"[A-Za-z][\w-]*", re.ASCII).fullmatch
_MOST_OPTIONS = 4


def told(command: Command, has_id: bool) -> str:
    """Return a command as a call, such as `c3: capture(hold=c1, amount=5)`."""
    if command == KILL:
        return "kill and restart"
    arguments = ", ".join(
        f"{key}={value if type(value) is str and _is_word(value) else shown(value)}"
        for key, value in command.items()
        if key != "op" and not (has_id and key == "id")
    )
    return f"{command['id'] + ': ' if has_id else ''}{command['op']}({arguments})"


def objection(oracle: RacedOracle[Any, Any], case: Case, history: History) -> str:
    """Say what no order can explain in a wrong history."""
    steps = case["steps"]
    number, nearest = oracle.first_impossible(case, history) or (0, ["ok"])
    step, results = steps[number], history[number]
    if len(step) > 1 and KILL not in step:
        return (
            f"No order of the commands in step {number} gives {' and '.join(map(shown, results))}. "
            f"The nearest gives {' and '.join(map(shown, nearest))}."
        )
    said = f"In step {number}, {oracle.told(step[0])} gave {shown(results[0])}"
    if not number:
        return f'{said}. It must answer "ok".'
    checker = HistoryChecker(oracle, steps[0][0])
    for earlier, given in zip(steps[1:number], history[1:number], strict=True):
        checker.take(earlier, given)
    rights = dict.fromkeys(shown(nominal(right)) for right in checker.rights(step[0]))
    due = " or ".join([*rights][:_MOST_OPTIONS])
    is_retry = oracle.writes(step[0]) and any(step[0] in earlier for earlier in steps[:number])
    if is_retry and isinstance(results[0], dict) and "lastcent_ref" in results[0]:
        said += ", but a retry must give the lastcent_ref of the first answer."
    elif is_retry:
        said += f", but it is a retry, which must give {due}."
    else:
        said += f", but the steps before it make that {due}."
    return _kill_before(oracle, steps[:number], history[:number]) + said


def _kill_before(
    oracle: RacedOracle[Any, Any], steps: list[list[Command]], history: History
) -> str:
    """Return a sentence on the kill in these steps, if there was one."""
    for step, results in zip(steps, history, strict=True):
        if KILL in step and results[0] == LOST:
            return (
                f"The target was killed {results[-1]}, in the middle of {oracle.told(step[0])}, "
                "which must then have happened wholly or not at all. "
            )
        if KILL in step and results[-1] != UNSENT:
            return "The target was restarted, and must have kept all that it had answered. "
    return ""
