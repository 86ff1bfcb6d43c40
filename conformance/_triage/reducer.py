"""The reducer: simplifies failing calls as plain data, inside the limits, keeping the symptom."""

from contextlib import suppress

from lastcent.oracles._internal import Case
from lastcent.reports._internal import encode
from lastcent.strategies._internal import Path, Sweep, at

from .places import Place, weight
from .shrink_names import rename, shorten_names
from .shrink_numbers import flatten_numbers, jump_to_small, lower_alone, lower_together
from .shrinking import MOST_CALLS, Shrink, Shrinking, Spent, halving, without

__all__ = ["MOST_CALLS", "Reducer", "Shrink"]

_LIGHTER_PROBES = 400
_CONSTRUCTED = 5000
_LONG_LIST = 24


class Reducer(Shrinking):
    """Takes the steps of a shrink in their order."""

    def run(self, roughly: bool = False) -> bool:
        """Extend the trail, by the most promising steps first. False if the budget ended first."""
        with suppress(Spent):
            self._keep_a_start()
            shorten_names(self)
            self._drop_rows()
            self._simplify()
            flatten_numbers(self)
            if roughly:
                return True
            self._descend()
            # Rounding faults come and go as numbers fall, so a descent can stall far too high.
            while len(self.cases) == 1 and (self._jump_to_lighter() or jump_to_small(self)):
                self._descend()
            return True
        return False

    def _descend(self) -> None:
        before = None
        while before != self.weight:
            before = self.weight
            self._drop_rows()
            self._simplify()
            flatten_numbers(self)
            rename(self)
            lower_together(self)
            lower_alone(self)

    def _keep_a_start(self) -> None:
        """Try ever longer starts of a long list, since a call costs more the larger its case."""
        long = (p for p in self.places("rows") if p.column and len(p.value) > _LONG_LIST)
        if place := max(long, key=lambda place: weight(place.value), default=None):
            length, step = len(place.value), f"drop from {place.column[-1]}"
            sizes = reversed(list(halving(length // 4)))
            any(self.change({place.path: without(place.value, n, length)}, step) for n in sizes)

    def _drop_rows(self) -> None:
        """Drop rows from the heaviest list first, since all that is inside a row goes with it."""
        done: set[Path] = set()
        while lists := [place for place in self.places("rows") if place.path not in done]:
            for place in sorted(lists, key=lambda place: weight(place.value), reverse=True):
                done.add(place.path)
                if self._drop_from(place):
                    break

    def _drop_from(self, place: Place) -> bool:
        """Drop runs of rows, from all of them down to one at a time."""
        rows, dropped = place.value, False
        step = f"drop from {place.column[-1]}" if place.column else "drop earlier calls"
        for size in halving(len(rows)):
            start = 0
            while start < len(rows):
                if self.change({place.path: without(rows, start, size)}, step):
                    rows, dropped = without(rows, start, size), True
                    with suppress(LookupError):
                        rows = at(self.cases, place.path)
                else:
                    start += size
        return dropped

    def _simplify(self) -> None:
        def works(index: int, simpler: Case) -> bool:
            case = self.cases[index]
            fields = {(index, key): new for key, new in simpler.items() if new != case[key]}
            return self.change(fields, "simplify")

        for index in range(len(self.cases)):
            while any(works(index, new) for new in self._generator.simpler(self.cases[index])):
                pass

    def _jump_to_lighter(self) -> bool:
        """Try the lightest tiny cases, and then the lightest that the generator constructs."""
        length = len(encode(self.cases[0]))
        sweep = Sweep(self._generator, 0, self._clock.checkpoint).cases(_CONSTRUCTED)
        constructed = (self.within_budget(solved.case) for solved in sweep)
        tiny = list(self._generator.tiny())
        known = set(map(encode, tiny))
        for cases in (tiny, (case for case in constructed if encode(case) not in known)):
            short = (case for case in cases if len(encode(case)) <= length + 10)
            lighter = [case for case in short if weight([case]) < self.weight]
            lighter.sort(key=weight)
            probes = lighter[:_LIGHTER_PROBES]
            if any(self.attempt([case], "try a smaller case") for case in probes):
                return True
            if 0 < len(lighter) < _LIGHTER_PROBES:
                break
        return False
