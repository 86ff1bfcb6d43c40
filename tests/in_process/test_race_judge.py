"""The judge of concurrent-journal against brute force, and the cases that it is given."""

import random
from collections import Counter
from functools import cache
from itertools import chain, permutations, product, takewhile

import pytest
from racing_ledgers import Ledger

from lastcent.oracles import InvalidInput
from lastcent.oracles._contracts.concurrent_journal import CONFLICTS, ConcurrentJournal
from lastcent.strategies._contracts.concurrent_journal import RaceCases, RaceLimits
from lastcent.strategies._sweep import Sweep

ORACLE = ConcurrentJournal.under({})
OPEN = {"op": "open", "accounts": ["a", "b"], "guarded": ["a"]}


def post(id, cents, day=0, other="b"):
    return {"op": "post", "id": id, "day": day, "lines": [["a", cents], [other, -cents]]}


def reverse(id, of, day=0):
    return {"op": "reverse", "id": id, "of": of, "day": day}


def read(account="a", as_of=None):
    return {"op": "balance", "account": account, "as_of": as_of}


def case_of(*steps):
    return {"steps": [[OPEN], *steps]}


@cache
def sweep(count, **limits):
    return list(Sweep(RaceCases(ORACLE, RaceLimits(**limits)), 1).cases(count))


def schedules(step):
    """Each order of each set of commands that may go ahead while the others give up."""
    writes = {place for place, command in enumerate(step) if command["op"] != "balance"}
    may_give_up = writes if len(step) > 1 else set()
    for size in range(len(step) + 1):
        for order in permutations(range(len(step)), size):
            if set(range(len(step))) - set(order) <= may_give_up:
                yield order


def every_history(case, reversal_day):
    """Brute force: run the whole case anew under every schedule, on another implementation."""
    (opening,), *steps = case["steps"]
    for orders in product(*map(schedules, steps)):
        ledger = Ledger(opening["accounts"], opening["guarded"], reversal_day)
        history = [("ok",)]
        for step, order in zip(steps, orders, strict=True):
            results = {place: ledger.run(step[place]) for place in order}
            history.append(tuple(results.get(place, "retry") for place in range(len(step))))
        yield tuple(history)


@pytest.mark.parametrize("reversal_day", ["given", "original"])
def test_the_judge_accepts_exactly_the_histories_that_brute_force_finds(reversal_day):
    oracle = ConcurrentJournal.under({"reversal_day": reversal_day})
    chance = random.Random(reversal_day)
    commands = [
        *(post(id, cents, day) for id in "pq" for cents, day in ((2, 0), (2, 1), (-1, 1), (-2, 1))),
        *(reverse(id, of, 1) for id, of in ("rp", "sp", "qp", "rq")),
        *({"op": "close", "day": day} for day in (0, 1)),
        *(read(), read("b"), read("a", 0), post("t", 1, 1, other="a")),
    ]
    verdicts = Counter()
    for _ in range(25):
        sizes = chance.choice([(1, 4), (2, 3), (3, 2), (2, 2, 2)])
        case = case_of(*(chance.choices(commands, k=size) for size in sizes), [read()])
        possible = set(every_history(case, reversal_day))
        # Right steps from different histories are the hardest to tell from a right history.
        by_step = [sorted(set(results), key=str) for results in zip(*possible, strict=True)]
        mixed = [tuple(map(chance.choice, by_step)) for _ in range(25)]
        some = chance.sample(sorted(possible, key=str), min(25, len(possible)))
        for history in (*some, *mixed, *(changed(history, chance) for history in some)):
            given = list(map(list, history))
            accepted = oracle.first_impossible(case, given) is None
            assert accepted == (history in possible), (case, history)
            nearest = oracle.closest(case, {}, {"results": given})["results"]
            assert tuple(map(tuple, nearest)) in possible
            assert accepted or oracle.objection(case, given).endswith(".")
            verdicts[accepted] += 1
    assert min(verdicts[True], verdicts[False]) > 300


def changed(history, chance):
    steps = list(map(list, history))
    step = chance.choice(steps)
    step[chance.randrange(len(step))] = chance.choice(
        ["ok", "rejected", "duplicate", "retry", 0, 2]
    )
    return tuple(map(tuple, steps))


@pytest.mark.parametrize(
    ("steps", "history", "words"),
    [
        ([[post("p", 1), post("p", 1)]], [["ok", "ok"]], "Both posts of id p were accepted."),
        (
            [[post("p", 1)], [reverse("q", "p"), reverse("r", "p")]],
            [["ok"], ["ok", "ok"]],
            "Both reversals of entry p were accepted.",
        ),
        (
            [[post("p", 100)], [post("q", -70), post("r", -60)]],
            [["ok"], ["ok", "ok"]],
            "Accepting q and r leaves the guarded account a at -30.",
        ),
        (
            [[post("p", 1), post("q", 2)], [read()]],
            [["ok", "ok"], [2]],
            "In step 2, balance of a gave 2, but the steps before it make that 3.",
        ),
        (
            [[post("p", 1), post("q", 2)], [read()]],
            [["ok", "retry"], [3]],
            "In step 2, balance of a gave 3, but the steps before it make that 1.",
        ),
        ([[post("p", 1, other="a"), read()]], [["ok", 1]], "the nearest has 0 there."),
        ([[post("p", 1)]], [["retry"]], "only a write that is not alone in its step may do."),
    ],
)
def test_the_judge_says_what_cannot_be_explained(steps, history, words):
    assert ORACLE.objection(case_of(*steps), [["ok"], *history]).endswith(words)


@pytest.mark.parametrize(
    ("steps", "place"),
    [
        ([], "steps[0]"),
        ([[OPEN, read()]], "steps[0]"),
        ([[OPEN], [OPEN]], "steps[1][0]"),
        ([[OPEN], []], "steps[1]"),
        ([[OPEN], [read()] * 5], "steps[1]"),
        ([[OPEN], [read(), post("p", 1, other="c")]], "steps[1][1]"),
        ([[{**OPEN, "guarded": ["c"]}]], "steps[0][0].guarded"),
        ([[{**OPEN, "accounts": ["a", "a"]}]], "steps[0][0].accounts"),
    ],
)
def test_a_case_with_no_meaning_is_refused_with_its_place(steps, place):
    with pytest.raises(InvalidInput) as refusal:
        ORACLE.validate({"steps": steps})
    assert str(refusal.value).startswith(f"{place}: ")


def test_every_kind_of_conflict_is_common_and_every_case_ends_by_reading_every_account():
    cases = sweep(200)
    met = Counter(chain.from_iterable({kind for kind, *_ in case.working} for case in cases))
    assert min(met[kind] for kind in CONFLICTS) >= 25, met
    assert {len(step) for case in cases for step in case.case["steps"]} == {1, 2, 3, 4}
    for solved in cases:
        steps = solved.case["steps"]
        last = list(takewhile(lambda call: call["op"] == "balance", chain(*steps[::-1])))
        assert all(read(account) in last for account in steps[0][0]["accounts"]), steps


def values(steps, key):
    return [command[key] for command in chain(*steps) if key in command]


def never_backdated(steps):
    days = [values([step], "day") for step in steps]
    return all(len(set(some)) < 2 for some in days) and [*chain(*days)] == sorted(chain(*days))


@pytest.mark.parametrize(
    ("limits", "holds"),
    [
        ({"max_clients": 2}, lambda steps: max(map(len, steps)) <= 2),
        ({"max_steps": 4}, lambda steps: len(steps) <= 4),
        ({"max_commands": 4}, lambda steps: len(values(steps, "op")) <= 5),
        ({"guarded": False}, lambda steps: not steps[0][0]["guarded"]),
        ({"max_accounts": 1}, lambda steps: len(steps[0][0]["accounts"]) == 1),
        ({"max_day": 0}, lambda steps: not any(values(steps, "day"))),
        ({"reversal": False}, lambda steps: not values(steps, "of")),
        ({"closing": False}, lambda steps: "close" not in values(steps, "op")),
        ({"as_of": False}, lambda steps: set(values(steps, "as_of")) == {None}),
        ({"backdating": False}, never_backdated),
        ({"multi_line": False}, lambda steps: all(len(x) <= 2 for x in values(steps, "lines"))),
        (
            {"idempotency": False},
            lambda steps: max(Counter(values(steps, "id")).values() or [1]) < 2,
        ),
        (
            {"max_amount": 1},
            lambda steps: all(abs(cents) == 1 for _, cents in chain(*values(steps, "lines"))),
        ),
    ],
)
def test_cases_keep_to_each_limit(limits, holds):
    assert all(holds(solved.case["steps"]) for solved in sweep(50, **limits))
    assert not all(holds(solved.case["steps"]) for solved in sweep(50))
