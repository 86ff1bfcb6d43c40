"""A model with no target: its language, its scripts, and the checker of its histories."""

import json
from decimal import Decimal
from functools import cache

import pytest
from card_model import CardAccount
from hypothesis import given, settings
from support.wallets import AMOUNT, Wallet, Wallets, contract_of

from lastcent.conformance._contracts.recorded import gaps
from lastcent.oracles import (
    InvalidInput,
    Money,
    Number,
    Ref,
    command,
    model,
    read,
)
from lastcent.oracles._internal import AFTER_THE_ANSWER, KILL, LOST, OPEN, UNSENT
from lastcent.strategies import cases
from lastcent.strategies._internal import ScriptSurvey, Sweep

DEPOSIT = {"op": "deposit", "id": "c1", "amount": 5}
READ = [{"op": "available"}]


@pytest.mark.parametrize(
    ("killed", "results", "is_right"),
    [
        (LOST, [0, 0, "ok", 5], True),
        (LOST, [5, 5, "ok", 5], True),
        (LOST, [0, 5, "ok", 5], True),
        (LOST, [5, 0, "ok", 5], False),
        (LOST, [2, 2, "ok", 5], False),
        (LOST, [5, 5, "ok", 10], False),
        (LOST, [0, 0, "ok", 0], False),
        ("ok", [0, 0, "ok", 5], False),
        ("ok", [5, 5, "ok", 5], True),
    ],
)
def test_a_killed_command_happens_wholly_or_not_at_all_and_its_retry_once(
    killed, results, is_right
):
    case = {"steps": [[OPEN], [DEPOSIT, KILL], READ, READ, [DEPOSIT], READ]}
    history = [["ok"], [killed, "before x.py:1"], *([result] for result in results)]
    oracle = contract_of(CardAccount).oracle.under({})
    assert (oracle.first_impossible(case, history) is None) == is_right


@pytest.mark.parametrize(
    "steps",
    [
        [[DEPOSIT]],
        [[OPEN], [OPEN]],
        [[OPEN], []],
        [[OPEN], [DEPOSIT], [DEPOSIT | {"amount": 6}]],
        [[OPEN], [DEPOSIT], [{"op": "capture", "id": "c2", "hold": "c1", "amount": 1}]],
        [[OPEN], [KILL, DEPOSIT]],
        [[OPEN], [KILL], [KILL]],
        [[OPEN], [{"op": "steal"}]],
    ],
)
def test_a_script_with_no_meaning_is_refused(steps):
    with pytest.raises(InvalidInput, match="^steps"):
        CardAccount.lastcent_results({"steps": steps})


@cache
def sweep(cls, **limits):
    contract = contract_of(cls)
    generator = contract.generator(
        contract.oracle.under({}), contract.generator.limits_type(**limits)
    )
    return [solved.case["steps"] for solved in Sweep(generator, 1).cases(47)]


def values(steps, key):
    return [call[key] for step in steps for call in step if key in call]


@pytest.mark.parametrize(
    ("limits", "holds"),
    [
        ({"races": False}, lambda steps: max(map(len, steps)) == 1),
        ({"max_clients": 2}, lambda steps: max(map(len, steps)) <= 2),
        ({"retries": False}, lambda steps: len(ids := values(steps, "id")) == len(set(ids))),
        ({"max_steps": 6}, lambda steps: len(steps) <= 6),
        ({"max_amount": 3}, lambda steps: max(values(steps, "amount"), default=0) <= 3),
        ({"commands": ("deposit", "wait")}, lambda steps: "authorise" not in values(steps, "op")),
    ],
)
def test_scripts_keep_to_each_limit_and_end_with_the_reads(limits, holds):
    assert all(holds(steps) and steps[-1] == READ for steps in sweep(CardAccount, **limits))
    assert not all(map(holds, sweep(CardAccount)))


@model(concurrent=True, durable=True)
class Capped:
    def __init__(self):
        self.balance = self.spent = 0

    @command(amount=Money(1, 300))
    def load(self, amount):
        self.balance += amount

    @command(amount=Money(1, 300))
    def spend(self, amount):
        if amount > self.balance:
            return "insufficient"
        if self.spent + amount > 2000:
            return "over the cap"
        self.balance, self.spent = self.balance - amount, self.spent + amount
        return "ok"


@pytest.mark.parametrize(
    ("meeting", "results"),
    [
        ("together", [["ok", "over the cap"]]),
        ("around a restart", [["ok"], [AFTER_THE_ANSWER], ["over the cap"]]),
    ],
)
def test_a_limit_that_is_never_the_first_to_bind_is_raced_and_outlasts_a_restart(meeting, results):
    contract = contract_of(Capped)
    generator = contract.generator(contract.oracle.under({}), contract.generator.limits_type())
    survey = ScriptSurvey(generator, 1)
    for _ in range(10):
        survey.step()
    scripts = filter(None, (survey.contested(meeting) for _ in range(20)))
    histories = map(Capped.lastcent_results, scripts)
    assert any(str(results)[1:-1] in str(history) for history in histories)


@pytest.mark.parametrize(
    ("members", "words"),
    [
        (lambda: {"void": command(hold=Ref("authorize"))(lambda self, hold: None)}, "'authorize'"),
        (lambda: {"void": command(amount=AMOUNT)(lambda self: None)}, "amount"),
        (lambda: {"void": command(id=AMOUNT)(lambda self, id: None)}, "id"),
        (lambda: {"void": command(lambda self: None)}, r"@command\(\)"),
        (lambda: {"total": read()(lambda self: 0)}, "no command"),
    ],
)
def test_a_class_that_is_no_model_is_refused(members, words):
    with pytest.raises(TypeError, match=words):
        model(type("Wrong", (), members()))


@settings(max_examples=15, derandomize=True, deadline=None)
@given(cases(Wallet, limits={"races": False}))
def test_hypothesis_gets_the_same_scripts(script):
    target = Wallets()
    results = [[target("book", call) for call in step] for step in script["steps"]]
    assert results == Wallet.lastcent_results(json.loads(json.dumps(script)))


@model
class Purse:
    def __init__(self):
        self.total = Decimal("0.00")

    @command(amount=Number("0.01", 1000, places=2))
    def add(self, amount):
        self.total += amount

    @command(amount=Number("0.01", 1000, places=2))
    def take(self, amount):
        if amount > self.total:
            return "insufficient"
        self.total -= amount
        return self.total


def test_an_amount_is_solved_against_a_decimal_in_the_state():
    answers = (Purse.lastcent_results({"steps": steps}) for steps in sweep(Purse))
    assert any([0] in history for history in answers)


def test_a_recorded_history_may_have_commands_that_were_lost_or_not_sent():
    oracle = contract_of(CardAccount).oracle.under({})
    case = {"steps": [[OPEN], [DEPOSIT, KILL], READ, READ]}
    right = {"results": oracle.answer(case)}

    def wrong_places(balance):
        recorded = {"results": [["ok"], [LOST, "before x.py:1"], [balance], [UNSENT]]}
        return [gap.place for gap in gaps(oracle, case, right, recorded, loose=False)]

    assert (wrong_places(0), wrong_places(2)) == ([], ["results[2][0]"])


def test_a_script_meets_only_the_situations_of_its_own_commands():
    contract = contract_of(Purse)
    generator = contract.generator(contract.oracle.under({}), contract.generator.limits_type())
    steps = [[{"op": op, "id": op, "amount": "5.00"}] for op in ("add", "take")]
    solved = generator.admit({"steps": [[OPEN], *steps]})
    met = generator.met(solved.case, solved.working)
    assert "amount equal to self.total" in met and "amount above self.total" not in met


def test_a_story_leaves_out_the_last_steps_if_they_were_not_sent():
    oracle = contract_of(CardAccount).oracle.under({})
    case = {"steps": [[OPEN], READ, READ, READ, READ]}
    rows = oracle.story(case, [["ok"], [UNSENT], [7], [UNSENT], [UNSENT]])
    assert [row[0] for row in rows] == ["Step", "0", "1", "2"]
