"""What the reducer needs to know of a script: how to mend its ids, and how to simplify it."""

from collections.abc import Iterator
from itertools import islice

from lastcent.oracles._internal import Case, Command, ModelOracle, kinds

from .._draw import SeededDraw
from .._sources.base import Path, replaced
from .writer import Arguments

_GUESSES = 300
_MOST_TINY = 20


def renumbered(oracle: ModelOracle, case: Case) -> Case:
    """Number the ids in order, make retries equal, and drop what refers to nothing."""
    ids: dict[str, str] = {}
    firsts: dict[str, Command] = {}
    steps = []
    for step in case["steps"]:
        kept = [call for call in step if all(id in ids for _, _, id in oracle.refs(call))]
        kept = [oracle.with_ids(command, ids) for command in kept]
        for place, command in enumerate(kept):
            if oracle.writes(command):
                id = ids.setdefault(command["id"], f"c{len(ids) + 1}")
                kept[place] = dict(firsts.setdefault(id, command | {"id": id}))
        steps += [kept] if kept else []
    return {**case, "steps": steps}


def simpler_scripts(oracle: ModelOracle, arguments: Arguments, case: Case) -> Iterator[Case]:
    """Yield the script with tiny numbers, and then with each simpler value of a command."""
    commands = [
        (("steps", number, place), command, found)
        for number, step in enumerate(case["steps"])
        for place, command in enumerate(step)
        if (found := arguments.get(command["op"]))
    ]
    lows: dict[Path, int] = {
        (*path, key): held.low
        for path, command, (kind, _) in commands
        for key, held in kind.kinds.items()
        if isinstance(held, kinds.Number) and type(command[key]) is int and command[key] > 10
    }
    yield from islice(_with_tiny_numbers(oracle, case, lows), _MOST_TINY if lows else 0)
    for path, command, (_, source) in commands:
        yield from (replaced(case, path, command | values) for values in source.simpler(command))


def _with_tiny_numbers(oracle: ModelOracle, case: Case, lows: dict[Path, int]) -> Iterator[Case]:
    """Yield scripts that accept the same commands. Tiny amounts are often on edges."""

    def course(script: Case) -> list[bool] | None:
        try:
            return [move.changed for _, move in oracle.solve(script)[1].moves]
        except ValueError:  # These numbers have no meaning.
            return None

    draw, wanted = SeededDraw(0), course(case)
    for guess in range(_GUESSES):
        changed = case
        for path, low in lows.items():
            changed = replaced(changed, path, max(low, draw.integer(1, 2 + guess // 30)))
        if course(changed := renumbered(oracle, changed)) == wanted:
            yield changed
