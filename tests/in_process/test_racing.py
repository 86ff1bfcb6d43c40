"""The search, verdict and shrinking of races, against a seeded program with a fake clock."""

import random
import re

import pytest
from racing_ledgers import Ledger
from support.fakes import FakeTarget, Hang, simulate
from support.races import RACES

from lastcent.conformance._stored.case_files import Recorded

IDS, FUNDS = "check-then-write-on-ids", "check-then-write-on-funds"


class Program:
    """Looks at `stale` before any command of a step has run, in the steps where `when` holds."""

    def __init__(self, *stale, when=lambda commands: True):
        self.stale, self.when = stale, when
        self.books, self.steps = {}, []

    def results(self, book, commands):
        if commands[0]["op"] == "open":
            assert book not in self.books
            self.books[book] = Ledger(commands[0]["accounts"], commands[0]["guarded"])
            return ["ok"]
        ledger = self.books[book]
        keys = self.stale if len(commands) > 1 and self.when(commands) else ()
        looks = [ledger.look(command) for command in commands]
        return [
            ledger.run(command, {key: seen[key] for key in keys})
            for command, seen in zip(commands, looks, strict=True)
        ]

    def __call__(self, step):
        self.steps.append(step)
        results = self.results(step["book"], step["commands"])
        return [{"result": result, "began": 0, "ended": 2.5} for result in results]


def race(program, cases=150, **options):
    target = FakeTarget(program)
    return simulate(RACES, target, cases=cases, **options)


def causes(result):
    assert result.verdict == "fail", result
    return sorted(failure.diagnosis.fits[0] for failure in result.failures if failure.diagnosis)


def racing_steps(failure):
    return [step for step in failure.input["steps"] if len(step) > 1]


def one_in(count):
    chance = random.Random(1)
    return lambda commands: chance.randrange(count) == 0


def test_a_right_program_passes_and_who_starts_first_and_by_how_much_varies():
    program = Program()
    result = race(program)
    assert result.verdict == "pass", result
    assert len(result.situations) == 8
    pairs = [step for step in program.steps if len(step["commands"]) == 2]
    orders = {tuple(command["op"] for command in step["commands"]) for step in pairs}
    assert {("post", "close"), ("close", "post")} <= orders
    delays = {step["delays"][1] for step in pairs}
    assert min(delays) == 0 and 2 < max(delays) <= 2.5 and len(delays) > 20


def test_too_few_overlaps_of_one_kind_are_inconclusive():
    class Unlucky(Program):
        def __call__(self, step):
            apart = any(command["op"] == "close" for command in step["commands"])
            return [reply | {"ended": 0} if apart else reply for reply in super().__call__(step)]

    result = race(Unlucky())
    assert result.verdict == "inconclusive"
    assert "These had fewer: an entry beside a close of its day." in result.reason


@pytest.mark.parametrize(
    "reply",
    [
        lambda place, result: {"result": result, "began": place, "ended": place + 1},
        lambda place, result: result,
    ],
    ids=["one after another", "no times"],
)
def test_a_program_that_shows_no_overlap_is_inconclusive(reply):
    program = Program()
    result = race(
        lambda step: [
            reply(*call) for call in enumerate(program.results(step["book"], step["commands"]))
        ],
        cases=30,
    )
    assert result.verdict == "inconclusive"
    assert result.reason.startswith("No two calls overlapped")


@pytest.mark.parametrize(("going_ahead", "verdict"), [(0, "inconclusive"), (1, "pass")])
def test_giving_up_earns_a_pass_only_if_some_write_goes_ahead(going_ahead, verdict):
    class GivingUp(Program):
        def results(self, book, commands):
            writes = [place for place, call in enumerate(commands) if call["op"] != "balance"]
            refused = writes[going_ahead:] if len(commands) > 1 else []
            run = super().results
            return [
                "retry" if place in refused else run(book, [command])[0]
                for place, command in enumerate(commands)
            ]

    result = race(GivingUp())
    assert result.verdict == verdict, result
    assert ("Nearly every racing write" in result.reason) == (verdict == "inconclusive")


def test_limits_excuse_a_kind_of_conflict_but_not_all_of_them():
    result = race(Program("funds"), limits={"guarded": False})
    assert result.verdict == "pass"
    assert result.out_of_reach == ["withdrawals that fit alone and not together"]
    result = race(Program("ids"), cases=20, limits={"max_clients": 1})
    assert result.verdict == "inconclusive"
    assert "no two commands that conflict" in result.reason


@pytest.mark.parametrize(
    ("stale", "cause"),
    [
        ("ids", IDS),
        ("reversals", "check-then-write-on-reversals"),
        ("funds", FUNDS),
        ("balances", "lost-update"),
    ],
)
def test_a_fault_is_named_alone_and_allowing_it_hides_no_other(stale, cause):
    result = race(Program(stale), cases=40)
    assert causes(result) == [cause] and len(result.failures) == 1
    assert list(map(len, racing_steps(result.failures[0]))) == [2]
    allowing = race(Program(stale), allow=[cause])
    assert allowing.verdict == "pass" and allowing.allowed[cause] > 0
    other = "ids" if stale != "ids" else "funds"
    assert race(Program(other), cases=40, allow=[cause], shrink_time=0).verdict == "fail"


def test_an_overdraft_that_comes_of_a_lost_update_is_not_given_a_second_cause():
    result = race(Program("balances", when=one_in(3)), seed=11, shrink_time=0.05)
    assert causes(result) == ["lost-update"]


def test_each_fault_of_one_ledger_gets_a_failure():
    assert causes(race(Program("ids", "funds"), cases=60)) == [FUNDS, IDS]


@pytest.mark.unmeasured
def test_a_ledger_that_is_wrong_with_no_race_is_not_told_that_it_has_one():
    class Forgetful(Program):
        def results(self, book, commands):
            if book not in self.books:
                return super().results(book, commands)
            return [self.books[book].run(command, {"ids": None}) for command in commands]

    result = race(Forgetful(), cases=3, shrink_time=1)
    assert causes(result) == []
    assert not racing_steps(result.failures[0])
    assert "this is no race" in " ".join(result.failures[0].notes)


def test_a_race_that_no_least_case_shows_is_still_shrunk():
    def large(commands):
        return any(cents >= 1000 for call in commands for _, cents in call.get("lines", ()))

    (failure,) = race(Program("ids", when=large), cases=30, shrink_time=30).failures
    (step,) = racing_steps(failure)
    assert len(step) == 2
    assert max(cents for command in step for _, cents in command["lines"]) == 1000


def test_a_rare_race_is_saved_with_enough_tries_to_show_again():
    (failure,) = race(Program("ids", when=one_in(50)), cases=600).failures
    failed, tried = map(int, re.search(r"failed (\d+) of (\d+)", failure.notes[-1]).groups())
    assert 1 / 300 < failed / tried < 1 / 10
    assert failure.input["tries"] >= 15 * tried / failed
    recorded = [Recorded(RACES, [failure.input], "a file")]
    assert causes(race(Program("ids", when=one_in(100)), recorded=recorded)) == [IDS]
    fixed = Program()
    assert race(fixed, recorded=recorded).verdict == "pass"
    assert len(fixed.books) == failure.input["tries"]
    untimed = race(lambda step: fixed.results(step["book"], step["commands"]), recorded=recorded)
    assert untimed.verdict == "inconclusive"


def test_a_deadlock_that_shows_one_time_in_twenty_is_a_timeout():
    rarely = one_in(20)

    def deadlocks(commands):
        if sum(command["op"] == "reverse" for command in commands) > 1 and rarely(commands):
            raise Hang

    result = race(Program(when=deadlocks), cases=600, time=1000, shrink_time=200)
    (failure,) = result.failures
    assert failure.kind == "timeout" and failure.message.endswith("no reply in 10 s.")
    (step,) = racing_steps(failure)
    assert [command["op"] for command in step] == ["reverse", "reverse"]


@pytest.mark.parametrize("reply", [[], "ok", [{"result": None}], [{"result": ["ok"]}]])
def test_a_reply_of_another_shape_is_malformed(reply):
    result = race(lambda step: reply * len(step["commands"]), cases=2, shrink_time=0.1)
    assert [failure.kind for failure in result.failures] == ["malformed"]
