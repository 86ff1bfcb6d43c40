"""A model's commands and histories in words."""

import re
from typing import Any

from .._oracle import Case
from .._own_rules.answers import nominal
from .._race_checker import KILL, LOST, UNSENT, Command, History, HistoryChecker, StateT
from .._raced import RacedOracle, shown

_is_word = re.compile(r"[A-Za-z][\w-]*", re.ASCII).fullmatch
_MOST_OPTIONS = 4


class ToldAsCalls(RacedOracle[Any, StateT]):
    def told(self, command: Command) -> str:
        """Return a command as a call, such as `c3: capture(hold=c1, amount=5)`."""
        if command == KILL:
            return "kill and restart"
        has_id = self.writes(command)
        arguments = ", ".join(
            f"{key}={value if type(value) is str and _is_word(value) else shown(value)}"
            for key, value in command.items()
            if key != "op" and not (has_id and key == "id")
        )
        return f"{command['id'] + ': ' if has_id else ''}{command['op']}({arguments})"

    def objection(self, case: Case, history: History) -> str:
        steps = case["steps"]
        number, nearest = self.first_impossible(case, history) or (0, ["ok"])
        step, results = steps[number], history[number]
        if len(step) > 1 and KILL not in step:
            got, due = (" and ".join(map(shown, some)) for some in (results, nearest))
            said = f"No order of the commands in step {number} gives {got}."
            return f"{said} The nearest gives {due}."
        said = f"In step {number}, {self.told(step[0])} gave {shown(results[0])}"
        if not number:
            return f'{said}. It must answer "ok".'
        checker, kill = HistoryChecker(self, steps[0][0]), ""
        for earlier, answers in zip(steps[1:number], history[1:number], strict=True):
            checker.take(earlier, answers)
            if KILL in earlier and answers[0] == LOST:
                kill = (
                    f"The target was killed {answers[-1]}, in the middle of "
                    f"{self.told(earlier[0])}, which must then have happened wholly or not at all. "
                )
            elif KILL in earlier and answers[-1] != UNSENT:
                kill = "The target was restarted, and must have kept all that it had answered. "
        rights = dict.fromkeys(shown(nominal(right)) for right in checker.rights(step[0]))
        due = " or ".join([*rights][:_MOST_OPTIONS])
        if not (self.writes(step[0]) and any(step[0] in earlier for earlier in steps[:number])):
            return f"{kill}{said}, but the steps before it make that {due}."
        if isinstance(results[0], dict) and "lastcent_ref" in results[0]:
            return f"{kill}{said}, but a retry must give the lastcent_ref of the first answer."
        return f"{kill}{said}, but it is a retry, which must give {due}."
