"""Models: the language, the checker, the scripts and the verdict, against a fake program."""

import itertools
import json
import random
from collections import defaultdict
from datetime import date, timedelta
from functools import cache

import card_accounts
import pytest
from card_model import CardAccount
from hypothesis import given, settings
from support import seeds
from support.fakes import FakeTarget, simulate

from lastcent.conformance._contracts.models import model_contract
from lastcent.conformance._contracts.own_rules import _Mistake
from lastcent.conformance._errors import CannotRun
from lastcent.conformance._stored.case_files import Recorded
from lastcent.oracles import (
    Choice,
    InvalidInput,
    ListOf,
    Maybe,
    Money,
    Number,
    Ref,
    command,
    model,
    read,
    require,
    rounded,
)
from lastcent.oracles._internal import AFTER_THE_ANSWER, KILL, LOST, OPEN
from lastcent.strategies import cases
from lastcent.strategies._internal import ScriptSurvey, Sweep

AMOUNT = Money(1, 10**9)
contract_of = cache(lambda cls: model_contract(cls, _Mistake))


@model(idempotent=True, concurrent=True)
class Wallet:
    def __init__(self, *, fee=0.029):
        self.balances, self.fee = defaultdict(lambda: 0), fee

    @command(account=Choice("a", "b"), amount=AMOUNT)
    def deposit(self, account, amount):
        self.balances[account] += amount - rounded(amount * self.fee, "half-up")

    @command(account=Choice("a", "b"), amount=AMOUNT)
    def withdraw(self, account, amount):
        if amount > self.balances[account]:
            return "insufficient"
        self.balances[account] -= amount
        return self.balances[account]

    @command(account=Choice("a", "b"), amount=AMOUNT)
    def write_off(self, account, amount):
        require(amount <= self.balances[account])
        self.balances[account] -= amount

    @read(account=Choice("a", "b"))
    def balance(self, account):
        return self.balances[account]


class Wallets:
    """A right Wallet. It weighs a refusal again, unless told to remember it."""

    def __init__(self, remembers=False, fee=lambda amount: (amount * 29 + 500) // 1000):
        self.books, self.remembers, self.fee = {}, remembers, fee

    def __call__(self, book, call):
        balances, answers = self.books.setdefault(book, (defaultdict(int), {}))
        if "id" not in call:
            return balances[call["account"]] if "account" in call else "ok"
        if call["id"] in answers:
            return answers[call["id"]]
        account, amount = call["account"], call["amount"]
        if call["op"] != "deposit" and amount > balances[account]:
            assert call["op"] == "withdraw", "a command that has no meaning was sent"
            return (
                answers.setdefault(call["id"], "insufficient") if self.remembers else "insufficient"
            )
        balances[account] += amount - self.fee(amount) if call["op"] == "deposit" else -amount
        return answers.setdefault(
            call["id"], balances[account] if call["op"] == "withdraw" else "ok"
        )


def check(cls, run, giving_up=0, on_start=lambda: None, **options):
    """Check a function of one command. It gets the commands of a step in a random order."""
    chance = random.Random(1)

    def program(step):
        results, count = {}, len(step["commands"])
        for place in chance.sample(range(count), count):
            call = step["commands"][place]
            gives_up = count > 1 and "id" in call and chance.random() < giving_up
            results[place] = "retry" if gives_up else run(step["book"], call)
        return [{"result": results[place], "began": 0, "ended": 1} for place in range(count)]

    target = FakeTarget(program, on_start=on_start)
    return simulate(contract_of(cls), target, **options)


@pytest.fixture
def cards(monkeypatch):
    """Return the SQLite card account in memory, with a fault or with its own ids."""

    def with_fault(fault="", own_ids=False):
        monkeypatch.setattr(card_accounts, "FAULT", fault)
        monkeypatch.setattr(card_accounts, "OWN_IDS", own_ids or fault == "new-ref-on-retry")
        monkeypatch.setattr(card_accounts, "PATH", ":memory:")
        return card_accounts.card_account

    return with_fault


def commands_of(failure):
    return [call for step in failure.input["steps"][1:] for call in step]


QUICK = ("third-refund-overpays",)
FAULTS = [
    pytest.param(fault, marks=[] if fault in QUICK else pytest.mark.seeds)
    for fault in card_accounts.ONE_AT_A_TIME
]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_that_needs_no_race_is_found_shrunk_and_reported_with_none(cards, fault):
    result = check(CardAccount, cards(fault), cases=1000, limits={"crashes": False})
    (failure,) = result.failures
    assert failure.kind == "wrong-answer" and "tries" not in failure.input
    assert all(len(step) == 1 for step in failure.input["steps"])
    assert len(commands_of(failure)) <= {"keys-dropped-after-32": 45}.get(fault, 10)
    assert max(call.get("amount", 0) for call in commands_of(failure)) <= 10
    recorded = [Recorded("card-account", [failure.input], "a file")]
    assert check(CardAccount, cards(fault), recorded=recorded).verdict == "fail"
    assert check(CardAccount, cards(), recorded=recorded).verdict == "pass"


@pytest.mark.parametrize("seed", seeds(20))
def test_a_target_with_its_own_ids_passes_though_racing_commands_give_up(cards, seed):
    result = check(
        CardAccount, cards(own_ids=True), 0.2, seed=seed, cases=20, limits={"crashes": False}
    )
    assert result.verdict == "pass", result
    assert result.situations["refund beside another command"] >= 20


@pytest.mark.parametrize("remembers", [False, True])
def test_a_right_target_passes_in_any_order_and_meets_no_unmet_require(remembers):
    result = check(Wallet, Wallets(remembers), giving_up=0.2, cases=20)
    assert result.verdict == "pass", result


def test_methods_are_exact_and_their_roundings_are_solved_for():
    result = check(Wallet, Wallets(fee=lambda amount: (amount * 29 + 499) // 1000), shrink_time=0.3)
    assert any(call.get("amount", 0) * 29 % 1000 == 500 for call in commands_of(result.failures[0]))


def test_a_retry_must_give_the_first_ref(cards):
    limits = {"commands": ["deposit", "authorise"], "races": False, "crashes": False}
    result = check(CardAccount, cards("new-ref-on-retry"), limits=limits, shrink_time=0.1)
    assert any("lastcent_ref" in str(step) for step in result.failures[0].actual)


@pytest.mark.seeds
def test_a_house_rule_is_a_keyword_of_init():
    free = Wallets(fee=lambda amount: 0)
    assert (
        check(Wallet, free, rules={"fee": "0"}, limits={"races": False}, cases=30).verdict == "pass"
    )


@pytest.mark.parametrize(("times", "verdict"), [(2, "pass"), (10**6, "fail")])
def test_a_lone_command_that_gives_up_is_sent_a_few_times_more(times, verdict):
    right, sent = Wallets(), defaultdict(itertools.count)

    def run(book, call):
        is_locked = "id" in call and next(sent[book, call["id"]]) < times
        return "retry" if is_locked else right(book, call)

    assert check(Wallet, run, limits={"races": False}, time=10**4, cases=25).verdict == verdict


@model
class Closed:
    @command()
    def pay(self):
        return "closed"


def test_scripts_in_which_nothing_is_accepted_earn_no_pass():
    assert (
        check(Closed, lambda book, call: "closed" if "id" in call else "ok").verdict
        == "inconclusive"
    )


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


@pytest.mark.parametrize(
    ("cls", "limits"), [(CardAccount, {"commands": ["capture"]}), (Wallet, {"crashes": True})]
)
def test_limits_that_leave_no_script_are_refused(cls, limits):
    with pytest.raises(CannotRun, match=next(iter(limits))):
        check(cls, Wallets(), limits=limits)


@model
class Vouchers:
    def __init__(self):
        self.today, self.ends = date(2024, 1, 1), {}

    @command()
    def issue(self, id):
        self.ends[id] = self.today + timedelta(days=365)

    @command(days=Number(1, 2000))
    def wait(self, days):
        self.today += timedelta(days=days)

    @read(some=ListOf({"voucher": Maybe(Ref("issue"))}, 1, 2))
    def valid(self, some):
        ids = [row["voucher"] for row in some if row["voucher"]]
        return [id for id in ids if self.today < self.ends[id]]


@pytest.mark.parametrize(("days", "verdict"), [(365, "pass"), (366, "fail")])
def test_an_edge_behind_dates_is_found_and_nested_refs_travel_both_ways(days, verdict):
    books = defaultdict(lambda: {"today": 0})

    def run(name, call):
        book = books[name]
        book["today"] += call.get("days", 0)
        if call["op"] == "issue":
            book[ref := f"v_{len(book)}"] = book["today"] + days
            return {"lastcent_answer": "ok", "lastcent_ref": ref}
        refs = [row["voucher"] for row in call.get("some", ()) if row["voucher"]]
        return [ref for ref in refs if book["today"] < book[ref]] if "some" in call else "ok"

    assert check(Vouchers, run, cases=100).verdict == verdict


@model
class Tiers:
    def __init__(self, *, bonus=False):
        self.total, self.bonus = 0, bonus

    @command(amount=Money(1, 9))
    def earn(self, amount):
        if self.bonus:
            amount += 1
        if amount > 9:
            return "capped"
        self.total += amount
        return self.total


@model(idempotent=True)
class RetriedTiers(Tiers):
    pass


@model
class FlatTiers(Tiers):
    def __init__(self):
        super().__init__()


@pytest.mark.parametrize(
    ("cls", "verdict"), [(Tiers, "pass"), (FlatTiers, "inconclusive"), (RetriedTiers, "fail")]
)
def test_a_branch_that_never_ran_earns_no_pass_unless_a_house_rule_switches_it_off(cls, verdict):
    totals = defaultdict(int)

    def run(book, call):
        totals[book] += call.get("amount", 0)
        return totals[book] or "ok"

    assert check(cls, run, cases=20).verdict == verdict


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


def test_a_failure_that_needs_an_earlier_book_is_saved_with_enough_tries():
    shared = Wallets()
    options = {"on_start": shared.books.clear, "limits": {"races": False}, "shrink_time": 1}
    result = check(Wallet, lambda book, call: shared("one", call), **options)
    assert result.failures[0].input["tries"] > 1


@model
class Lucky:
    @command()
    def draw(self):
        self.prize = random.randrange(2)
        return self.prize


@model
class Shared:
    seen = {}

    @command(amount=AMOUNT)
    def note(self, id, amount):
        self.seen[id] = amount


@pytest.mark.parametrize("cls", [Lucky, Shared])
def test_a_model_that_is_not_deterministic_is_an_error_and_no_failure(cls):
    result = check(cls, lambda book, call: "ok")
    assert result.verdict == "error" and "not deterministic" in result.reason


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
