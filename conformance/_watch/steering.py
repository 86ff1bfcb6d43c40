"""Steers cases by what the target does with them.

Three sorts of job run side by side. One takes a comparison to its edge. One tries the other keys
and choices beside a case that reached something new. One varies the cases of a rare branch.
"""

import heapq
import random
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import chain, count, islice, repeat
from typing import Any

from msgspec.structs import asdict

from lastcent.reports._internal import encode
from lastcent.strategies._internal import Knob, Solved, Sweep, at

from .._errors import OutOfTime
from .._search.search import Search
from .edges import EdgeSearch, Job, Knobs, Seed, column_of
from .source import safe_texts
from .watch import Watch

_SHARE, _SHARE_OF_FEW, _FEW = 0.2, 0.8, 2000
_TIME_SHARE = 0.4
_MOST = 10_000
"""The other jobs of a long hunt wait for steering to end."""
_CASES_A_SECOND = 2000
"""What a budget of time alone is taken to be worth."""
_WORK_OF_A_CASE = 300
"""A traced call that does this much work costs as much as another case."""
_MOST_KNOBS = 12
_MOST_CHOICES = 16
_MOST_VALUES = 8
_MOST_WORDS = 40
_SEEDS_A_POINT = 4
_WELL_KNOWN = 600
_SHORT_BYTES = 500
_BRANCHES = ("statement", "branch")


def steer(
    search: Search, watch: Watch, seed: int, left: int | None, starts: Iterable[Solved] = ()
) -> None:
    """Spend a share of the `left` cases on steering, or less if the target has no more to show."""
    files = (file for side in watch.sides for file in side.loaded.files[:1])
    if search.is_over() or not any(file.endswith(".py") for file in files):
        return
    seconds = (search.deadline - search.clock.now()) * _TIME_SHARE
    total = int(min(seconds, 10**5) * _CASES_A_SECOND) if left is None else max(left, 0)
    budget = int(min(max(_SHARE * total, _SHARE_OF_FEW * min(total, _FEW)), _MOST))
    steering = _Steering(search, watch, seed, budget)
    sweep = Sweep(search.bound.generator, seed - 3, search.tick).cases()
    with suppress(OutOfTime):
        first = [*starts, *islice(sweep, min(max(budget // 16, 10), 250))]
        steering.run(first, search.clock.now() + seconds)
    watch.kept = watch.kept or steering.rarest(most=300)


class _Steering(Knobs):
    def __init__(self, search: Search, watch: Watch, seed: int, budget: int) -> None:
        super().__init__(watch.points, search.bound.generator, f"{seed}:steering")
        self._search, self._watch, self._budget = search, watch, budget
        self._random, self._order = random.Random(seed), count()
        self._counts = Counter[int]()
        self._seeds = defaultdict[int, list[Seed]](list)
        self._sent: dict[bytes, Seed | None] = {}
        self._spent = self._spent_on_rare = 0
        self._queue: list[tuple[float, int, Job[Any]]] = []
        self._sites: set[int] = set()
        self._picks = Counter[int]()
        self._rare: list[int] = []
        self._values = defaultdict[Hashable, list[int]](list)
        """For a table and a number that moves its key, values that gave new keys."""
        self._safe_texts = cache(safe_texts)

    def run(self, first: list[Solved], deadline: float) -> None:
        """Give several jobs a turn each, and send their cases as one batch, again and again."""
        search, width = self._search, min(max(self._budget // 100, 4), 40)
        self._send(first)
        answered: list[tuple[Job[Any], bool, Any]] = []
        while self._spent < self._budget and search.clock.now() < deadline and self._watch.is_on:
            turns = []
            for job, is_rare, seeds in chain(answered, self._new_jobs()):
                search.tick()
                with suppress(StopIteration):
                    turns.append((job, is_rare, cases := job.send(seeds)))
                    self._spent_on_rare += is_rare * len(cases)
                if len(turns) == width:
                    break
            if not turns or search.is_over():
                return
            sent = iter(self._send([case for *_, cases in turns for case in cases]))
            answered = [(job, rare, list(islice(sent, len(cases)))) for job, rare, cases in turns]

    def _new_jobs(self) -> Iterator[tuple[Job[Any], bool, Any]]:
        """Yield the most urgent jobs. Rare branches get a share while others are waiting."""
        while self._queue or self._rare or self._find_rare():
            share = 0.15 if self._queue and self._queue[0][0] < 2 else 0.55
            is_due = not self._queue or self._spent_on_rare < share * self._spent
            if is_due and (self._rare or self._find_rare()):
                yield self._in_a_rare_place(self._rare.pop(0)), True, None
            else:
                yield heapq.heappop(self._queue)[2], False, None

    def _push(self, rank: float, job: Job[Any]) -> None:
        heapq.heappush(self._queue, (rank, next(self._order), job))

    def _send(self, cases: list[Solved]) -> list[Seed | None]:
        """Send the cases that have not been sent yet, and return a seed for each."""
        bodies = [encode(solved.case) for solved in cases]
        unsent = (pair for pair in zip(bodies, cases, strict=True) if pair[0] not in self._sent)
        new = dict(islice(dict(unsent).items(), self._budget - self._spent))
        # Where few cases exist, all are soon sent, and steering must still come to an end.
        self._spent += len(new) or len(cases)
        with self._watch.tracing() as traces:
            self._search.run("steering", zip(new.values(), repeat("steering by the target's code")))
        traced = ((body, asdict(traces[body])) for body in new if body in traces)
        seeds = {body: Seed(**trace, solved=new[body], size=len(body)) for body, trace in traced}
        self._sent |= dict.fromkeys(new) | seeds
        for seed, points in [(seed, self._add(seed)) for seed in seeds.values()]:
            self._spent += seed.work // _WORK_OF_A_CASE
            if points:
                self._follow(seed, points)
        return [self._sent.get(body) for body in bodies]

    def _add(self, seed: Seed) -> list[int]:
        """Count a case's points, and return those that no case had reached."""
        counts = self._counts
        counts.update(seed.ran)
        rare = sorted((counts[point], point) for point in seed.ran if counts[point] < _WELL_KNOWN)
        new = [point for count, point in rare if count == 1]
        # A case is kept for its rarest points, so that the cases in a narrow branch spread out.
        for _, point in rare[: len(new) + 6]:
            kept = self._seeds[point]
            if len(kept) < _SEEDS_A_POINT:
                kept.append(seed)
            elif seed.size <= max(_SHORT_BYTES, *(other.size for other in kept)):
                kept[self.draw.integer(1, _SEEDS_A_POINT - 1)] = seed
        for _, point in rare:
            if self._seeds[point][0].size > max(_SHORT_BYTES, 2 * seed.size):
                self._seeds[point][0] = seed
        return new

    def _reaching(self, points: Iterable[int]) -> list[Seed]:
        return [seed for point in points for seed in self._seeds.get(point, ())]

    def _visits(self, site: int) -> int:
        """Return about how many cases have reached a comparison, whichever way it went."""
        return 1 + sum(self._counts[site + way] for way in (-1, 0, 1))

    def rarest(self, most: int) -> list[Solved]:
        """Return cases of the rarest statements, and then of the other rarest points."""
        kinds = [point.kind != "statement" for point in self.points]
        seeds = self._reaching(
            sorted(self._seeds, key=lambda at: (kinds[at], self._counts[at], at))
        )
        return list({id(seed): seed.solved for seed in seeds}.values())[:most]

    def _follow(self, seed: Seed, new: list[int]) -> None:
        """Queue the jobs that a case with new points calls for."""
        for site in sorted(seed.gaps.keys() - self._sites):
            self._sites.add(site)
            self._queue_edge(site, 0, site in seed.moduli)
        if branches := [point for point in new if self.points[point].kind in _BRANCHES]:
            last = branches[-1]
            self._push(0.5, self._if_rare(last, self._beside_a_branch(seed)))
            # A condition may have been worked out before the branch that uses it.
            sites = [site for site in seed.gaps if site not in seed.moduli]
            for site in sites[-6:] if self.points[last].kind == "branch" else ():
                self._push(1.6, self._if_rare(last, self._across(seed, site, last)))
        if keys := [point for point in new if self.points[point].kind == "key"]:
            self._push(2, self._beside_a_key(seed, keys[-1]))
        for point in (point for point in new if self.points[point].kind == "words"):
            self._push(1.5, self._with_other_words(seed.solved, point))

    def _if_rare(self, point: int, job: Job[None]) -> Job[None]:
        if self._counts[point] * 6 < len(self._sent):
            yield from job

    def _unreached(self, site: int) -> int:
        """Return how many of a comparison's three outcomes no case has had."""
        return sum(not self._counts[site + way] for way in (-1, 0, 1))

    def _queue_edge(self, site: int, attempt: int, is_remainder: bool) -> None:
        """Queue a try at a comparison's edge. One that has only ever gone one way comes first."""
        rank = attempt + (2.5, 1, 0, 0)[self._unreached(site)] + 0.8 * is_remainder
        self._push(rank, self._edge(site, attempt))

    def _edge(self, site: int, attempt: int) -> Job[None]:
        seeds = [seed for seed in self._reaching((site - 1, site, site + 1)) if site in seed.gaps]
        if seeds and (not attempt or self._unreached(site)):
            start = min(seeds, key=lambda seed: (seed.size // 500, abs(seed.gaps[site]) or 1e99))
            search = EdgeSearch(self, site, attempt)
            yield from search.job(self.draw.choice(seeds) if attempt > 1 else start)
            if attempt < (7 + self._budget // 1000 if search.moving else 1):
                self._queue_edge(site, attempt + 1, site in start.moduli)

    def _across(self, seed: Seed, site: int, anchor: int) -> Job[None]:
        """Cross an edge without leaving a point, and then the next edge that lies behind it."""
        search = EdgeSearch(self, site, anchor=anchor)
        yield from search.job(seed)
        for there in search.beside:
            if behind := [other for other in there.gaps if other not in seed.gaps]:
                yield from EdgeSearch(self, behind[0], anchor=anchor).job(there)
                return

    def _beside_a_branch(self, seed: Seed) -> Job[None]:
        """Change each part of a case in turn. That finds a next condition, or a stale cache."""
        for knob in self.draw.shuffled(self.knobs(seed.solved))[:_MOST_KNOBS]:
            cases = [self.set_to(seed.solved, knob, steps) for steps in self._other_choices(knob)]
            for case in filter(None, cases or [self.turned(seed.solved, knob)]):
                yield [case]

    def _beside_a_key(self, seed: Seed, new: int) -> Job[None]:
        """Try a new key beside each choice, and each number, that leads to another key."""
        line = self.points[new][:3]

        def keys(other: Seed) -> set[int]:
            return {point for point in other.ran if self.points[point][:3] == line}

        for knob in self.knobs(seed.solved)[: 2 * _MOST_KNOBS]:
            if knob.sort == "text" or self.influence(line, knob) < 0.1:
                continue
            values = self._other_choices(knob) or self._values[line, column_of(knob)]
            if knob.steps not in values and len(values) < _MOST_VALUES:
                values.append(knob.steps)
            others = (self.set_to(seed.solved, knob, it) for it in values[:] if it != knob.steps)
            for case in filter(None, others):
                (there,) = yield [case]
                if there and keys(there):
                    self.learn(line, knob, keys(there) != keys(seed))

    def _other_choices(self, knob: Knob) -> list[int]:
        every = range(knob.low, knob.high + 1) if knob.sort == "choice" else ()
        return self.draw.shuffled([it for it in every if it != knob.steps])[:_MOST_CHOICES]

    def _with_other_words(self, solved: Solved, point: int) -> Job[None]:
        """Where a text of the case was looked up or compared, put the target's own texts there."""
        sought, *words = self.points[point].place.split("\n")
        for knob in (knob for knob in self.knobs(solved) if knob.sort == "text"):
            text = str(at(solved.case, knob.path))
            if found := re.search(re.escape(sought), text, re.IGNORECASE):
                # A word may end up in a report, so it must be one that the source may show.
                safe = set().union(*map(self._safe_texts, {point.file for point in self.points}))
                for word in [word for word in words if word in safe][:_MOST_WORDS]:
                    new = text[: found.start()] + word + text[found.end() :]
                    if case := self.generator.changed(solved.case, knob.path, new):
                        yield [case]

    def _find_rare(self) -> bool:
        """Choose some points that too few cases have reached, the rarest most often."""
        counts, picks = self._counts, self._picks
        # Keys and outcomes are many, and would crowd out the branches in one draw.
        for kinds, wanted, turns in (
            (_BRANCHES, max(200, self._budget // 8), 12),
            (("below", "equal", "above", "key"), 3 + self._budget // 400, 4),
        ):
            points = (point for point in sorted(counts) if self.points[point].kind in kinds)
            rare = [point for point in points if max(counts[point], picks[point]) < wanted]
            weights = [(counts[point] + picks[point] + 2) ** -1.5 for point in rare]
            self._rare += self._random.choices(rare, weights, k=turns) if rare else ()
        picks.update(self._rare)
        return bool(self._rare)

    def _in_a_rare_place(self, point: int) -> Job[None]:
        """Take a case that reaches a rare point to an edge there, or vary it at random."""
        draw, seed = self.draw, self.draw.choice(self._seeds[point])
        sites = [site for site, gap in seed.gaps.items() if gap and abs(site - point) > 1]
        if sites and draw.chance(30):
            # The edges inside a rare branch are as rare as it is.
            (site,) = self._random.choices(sites, [1 / self._visits(site) for site in sites])
            yield from self._across(seed, site, point)
        elif knobs := draw.shuffled(self.knobs(seed.solved)):
            knob = knobs[0]
            if seed.gaps and draw.chance(50):
                # What the rarest code works on is what may make it go wrong.
                knob = max(knobs[:4], key=partial(self.influence, min(seed.gaps, key=self._visits)))
            if first := self.turned(seed.solved, knob):
                # A cache shows only on two calls in a row that nearly agree.
                second = self.turned(first, draw.choice(self.knobs(first) or [knob]))
                reached = yield [first, second or first]
                if reached[0]:
                    self.learn_gaps(seed, reached[0], knob)
                # The oracle's hard cases, such as exact halves, from one that is still there.
                start = next((it for it in reached[::-1] if it and point in it.ran), seed)
                yield [self.generator.hardest(draw, start.solved) for _ in range(2)]
