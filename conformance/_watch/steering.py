"""Steers cases by what the target does with them.

Three sorts of job run side by side. One takes a comparison to its edge. One tries the other keys
and choices beside a case that reached something new. One varies the cases of a rare branch.
"""

import heapq
import random
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import count, islice, repeat

from lastcent.reports._internal import encode
from lastcent.strategies._internal import SeededDraw, Solved, Sweep

from .._errors import OutOfTime
from .._search.search import Search
from .edges import EdgeSearch
from .explored import Explored, Job, Seed
from .variations import Variations
from .watch import Watch

_SOURCE, _FOUND_BY = "steering", "steering by the target's code"
_SHARE, _SHARE_OF_FEW, _FEW = 0.2, 0.8, 2000
_TIME_SHARE = 0.4
_MOST = 10_000
"""The other jobs of a long hunt wait for steering to end."""
_CASES_A_SECOND = 2000
"""What a budget of time alone is taken to be worth."""
_WORK_OF_A_CASE = 300
"""A traced call that does this much work costs as much as another case."""
_SITES_BEFORE = 6
_MOST_ATTEMPTS = 7
_MOST_REMEMBERED = 20_000
_MOST_KEPT = 300
_BRANCHES = ("statement", "excused", "branch")


def steer(
    search: Search, watch: Watch, seed: int, left: int | None, starts: Iterable[Solved] = ()
) -> None:
    """Spend a share of the `left` cases on steering, or less if the target has no more to show."""
    files = [side.loaded.files[0] for side in watch.sides if side.loaded.files]
    if search.is_over() or not any(file.endswith(".py") for file in files):
        return
    clock = search.clock
    seconds = (search.deadline - clock.now()) * _TIME_SHARE
    total = int(min(seconds, 10**5) * _CASES_A_SECOND) if left is None else left
    budget = int(min(max(_SHARE * total, _SHARE_OF_FEW * min(total, _FEW)), _MOST))
    steering = _Steering(search, watch, seed, budget)
    with suppress(OutOfTime):
        steering.run(list(starts), clock.now() + seconds)
    watch.kept = watch.kept or steering.explored.rarest(_MOST_KEPT)


class _Steering:
    def __init__(self, search: Search, watch: Watch, seed: int, budget: int) -> None:
        self._search, self._watch, self._budget = search, watch, budget
        self._generator = generator = search.bound.generator
        self._draw = SeededDraw(f"{seed}:steering", generator.hints)
        self._random = random.Random(seed)
        self._sweep = Sweep(generator, seed - 3, search.tick).cases()
        self.explored = Explored(watch.points, self._draw)
        self._variations = Variations(self.explored, generator, self._draw)
        self._edge_search = partial(EdgeSearch, self.explored, generator, self._draw)
        self._sent: dict[bytes, Seed | None] = {}
        self._spent = self._spent_on_rare = 0
        self._queue: list[tuple[float, int, Job]] = []
        self._order = count()
        self._picks = Counter[int]()
        self._rare: deque[int] = deque()
        self._attempts = _MOST_ATTEMPTS + budget // 1000

    def run(self, starts: list[Solved], deadline: float) -> None:
        search = self._search
        starts += islice(self._sweep, min(max(self._budget // 16, 10), 250))
        self._send(starts)
        waiting: list[tuple[Job, list[Solved]]] = []
        width = min(max(self._budget // 100, 4), 40)
        while self._spent < self._budget and search.clock.now() < deadline:
            if search.is_over() or not self._watch.is_on:
                return
            for job in islice(self._jobs(), width - len(waiting)):
                with suppress(StopIteration):
                    waiting.append((job, next(job)))
            if not waiting and not self._queue and not self._find_rare():
                return
            seeds = iter(self._send([case for _, cases in waiting for case in cases]))
            answered, waiting = waiting, []
            for job, cases in answered:
                with suppress(StopIteration):
                    waiting.append((job, job.send(list(islice(seeds, len(cases))))))
                    search.tick()

    def _jobs(self) -> Iterator[Job]:
        """Yield the most urgent jobs. Rare branches get a share while others are waiting."""
        while True:
            share = 0.15 if self._queue and self._queue[0][0] < 2 else 0.55
            is_due = not self._queue or self._spent_on_rare < share * self._spent
            if is_due and (self._rare or self._find_rare()):
                point = self._rare.popleft()
                self._picks[point] += 1
                yield self._in_turns(self._varied(point), is_rare=True)
            elif self._queue:
                yield self._in_turns(heapq.heappop(self._queue)[2], is_rare=False)
            else:
                return

    def _in_turns(self, job: Job, is_rare: bool) -> Job:
        """Give out a job's cases two at a time, so that one with many does not starve the rest."""
        with suppress(StopIteration):
            cases = next(job)
            while True:
                self._spent_on_rare += is_rare * len(cases)
                seeds: list[Seed | None] = []
                for start in range(0, len(cases), 2):
                    seeds += yield cases[start : start + 2]
                cases = job.send(seeds)

    def _send(self, cases: list[Solved]) -> list[Seed | None]:
        """Send the cases that have not been sent yet, and return a seed for each."""
        bodies = [encode(solved.case) for solved in cases]
        if len(self._sent) > _MOST_REMEMBERED:
            self._sent.clear()
        unsent = (pair for pair in zip(bodies, cases, strict=True) if pair[0] not in self._sent)
        new = dict(islice(dict(unsent).items(), max(0, self._budget - self._spent)))
        # Where few cases exist, all are soon sent, and steering must still come to an end.
        self._spent += 0 if new else len(cases)
        with self._watch.tracing() as traces:
            self._search.run(_SOURCE, zip(new.values(), repeat(_FOUND_BY)))
        for body, solved in new.items():
            trace = traces.get(body)
            seed = self._sent[body] = trace and Seed(solved, trace, len(body))
            self._spent += 1 + (trace.work // _WORK_OF_A_CASE if trace else 0)
            if seed and (points := self.explored.add(seed)):
                self._follow(seed, points)
        return [self._sent.get(body) for body in bodies]

    def _follow(self, seed: Seed, new: list[int]) -> None:
        """Queue the jobs that a case with new points calls for."""
        points, counts = self.explored.points.all, self.explored.counts
        for site in sorted(seed.trace.gaps):
            if sum(counts[site + outcome] > (site + outcome in new) for outcome in (-1, 0, 1)) == 0:
                self._push(0, self._edge(site, 0))
        keys = [point for point in new if points[point].kind == "key"]
        branches = [point for point in new if points[point].kind in _BRANCHES]
        if branches:
            self._push(0.5, self._if_rare(branches[-1], self._variations.of_a_branch(seed)))
            # A condition may have been worked out before the branch that uses it.
            sites = [site for site in seed.trace.gaps if site not in seed.trace.moduli]
            for site in sites[-_SITES_BEFORE:] * (points[branches[-1]].kind == "branch"):
                self._push(1.6, self._if_rare(branches[-1], self._across(seed, site, branches[-1])))
        if keys:
            self._push(2, self._if_rare(keys[0], self._variations.of_a_key(seed, keys)))
        if seed.trace.keys:
            self._push(1.5, self._variations.with_other_words(seed))

    def _push(self, rank: float, job: Job) -> None:
        heapq.heappush(self._queue, (rank, next(self._order), job))

    def _if_rare(self, point: int, job: Job) -> Job:
        counts = self.explored.counts
        if counts[point] * 6 < len(self._sent) or self.explored.points.all[point].kind == "key":
            yield from job

    def _edge(self, site: int, attempt: int, is_due: bool = False) -> Job:
        """Seek a comparison's edge. One that has only ever gone one way is sought first."""
        counts, outcomes = self.explored.counts, (site - 1, site, site + 1)
        seeds = [seed for seed in self.explored.reaching(outcomes) if site in seed.trace.gaps]
        missing = [outcome for outcome in outcomes if not counts[outcome]]
        if not seeds or (attempt and not missing):
            return None
        if not is_due:
            is_remainder = site in seeds[0].trace.moduli
            rank = attempt + (0 if missing[1:] else 1 if missing else 2.5) + 0.8 * is_remainder
            return self._push(rank, self._edge(site, attempt, is_due=True))
        nearest = min(
            seeds, key=lambda seed: (seed.size // 500, abs(seed.trace.gaps[site]) or 1e99)
        )
        start = self._draw.choice(seeds) if attempt > 1 else nearest
        search = self._edge_search(site, attempt)
        yield from search.job(start)
        is_hopeful = attempt < (self._attempts if search.moving else 1)
        if is_hopeful and not all(counts[outcome] for outcome in outcomes):
            self._push(0, self._edge(site, attempt + 1))
        return None

    def _find_rare(self) -> bool:
        """Choose some points that too few cases have reached, the rarest most often."""
        points, counts, picks = self.explored.points.all, self.explored.counts, self._picks
        # Keys and outcomes are many, and would crowd out the branches in one draw.
        for is_branch, wanted, turns in (
            (True, max(200, self._budget // 8), 12),
            (False, 3 + self._budget // 400, 4),
        ):
            rare = sorted(
                point
                for point, reached in counts.items()
                if max(reached, picks[point]) < wanted
                if (points[point].kind in _BRANCHES) == is_branch
            )
            weights = [(counts[point] + picks[point] + 2) ** -1.5 for point in rare]
            self._rare += self._random.choices(rare, weights, k=turns) if rare else ()
        return bool(self._rare)

    def _varied(self, point: int) -> Job:
        seed = self._draw.choice(self.explored.seeds[point])
        sites = [site for site, gap in seed.trace.gaps.items() if gap and abs(site - point) > 1]
        if sites and self._draw.chance(30):
            # The edges inside a rare branch are as rare as it is.
            weights = [1 / self.explored.visits(site) for site in sites]
            return self._across(seed, self._random.choices(sites, weights)[0], point)
        return self._variations.at_random(seed, point)

    def _across(self, seed: Seed, site: int, anchor: int) -> Job:
        """Cross an edge without leaving a point, and then the next edge that lies behind it."""
        search = self._edge_search(site, anchor=anchor)
        yield from search.job(seed)
        for there in search.beside:
            if behind := [other for other in there.trace.gaps if other not in seed.trace.gaps]:
                return (yield from self._edge_search(behind[0], anchor=anchor).job(there))
        return None
