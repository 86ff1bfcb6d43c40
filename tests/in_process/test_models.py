"""The check of a model, against a fake program."""

import itertools
import random
from collections import defaultdict
from datetime import date, timedelta

import card_accounts
import pytest
from card_model import CardAccount
from support import seeds
from support.fakes import FakeTarget, simulate
from support.wallets import AMOUNT, Wallet, Wallets, contract_of

from lastcent.conformance._errors import CannotRun
from lastcent.conformance._stored.case_files import Recorded
from lastcent.oracles import (
    ListOf,
    Maybe,
    Money,
    Number,
    Ref,
    command,
    model,
    read,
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


@model
class Tills:
    def __init__(self):
        self.held = [0, 0, 0]

    @command(till=Number(0, 2), amount=AMOUNT)
    def take(self, till, amount):
        self.held[till] += amount

    @read(id=ListOf(Number(0, 2), 1, 2))
    def total(self, id):
        return sum(self.held[till] for till in id)


@pytest.mark.parametrize(("tills_read", "verdict"), [(2, "pass"), (1, "fail")])
def test_an_argument_of_a_read_may_be_called_id(tills_read, verdict):
    books = defaultdict(lambda: [0, 0, 0])

    def run(book, call):
        if call["op"] == "total":
            return sum(books[book][till] for till in call["id"][:tills_read])
        if call["op"] == "take":
            books[book][call["till"]] += call["amount"]
        return "ok"

    assert check(Tills, run, cases=30, shrink_time=0).verdict == verdict
