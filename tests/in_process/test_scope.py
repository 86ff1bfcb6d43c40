"""The scope holds the facts of a check, and those that are certain change the verdict."""

import hashlib
import os
import subprocess
from pathlib import Path

import pytest
from support import needs, write
from support.fakes import FakeTarget, simulate
from support.fees import FEES, right_fee

from lastcent import oracles
from lastcent.conformance import CannotRun
from lastcent.conformance._contracts.own_rules import contract_of
from lastcent.conformance._search.tally import Ranges
from lastcent.conformance._stored.case_files import Recorded
from lastcent.conformance._targets.target import Loaded
from lastcent.oracles import Choice, Day, ListOf, Money, Name, Number, oracle, require
from lastcent.reports._internal import Range


@oracle(
    lines=ListOf({"price": Money(-50, 900), "sku": Name()}, 1, 4),
    rate=Number(0, 100, places=2),
    day=Day("2024-01-01", "2024-12-31"),
    code=Choice("USD", "JPY", "EUR"),
)
def basket(lines, rate, day, code):
    require(code != "JPY")
    return sum(line["price"] for line in lines)


def test_the_range_of_each_field_is_the_one_that_was_sent():
    target = FakeTarget(lambda case: sum(line["price"] for line in case["lines"]))
    ranges, sent = simulate(contract_of(basket), target, cases=400).scope.ranges, target.received
    prices = [line["price"] for case in sent for line in case["lines"]]
    lengths = [len(line["sku"]) for case in sent for line in case["lines"]]
    rates, days = (sorted(case[key] for case in sent) for key in ("rate", "day"))
    assert ranges == {
        "lines": Range(least=1, most=4, unit="entries"),
        "lines[].price": Range(least=min(prices), most=max(prices)),
        "lines[].sku": Range(least=min(lengths), most=max(lengths), unit="characters"),
        "rate": Range(least=min(rates, key=float), most=max(reversed(rates), key=float)),
        "day": Range(least=days[0], most=days[-1]),
        "code": Range(values=["EUR", "USD"]),
    }


def test_ranges_join_across_jobs_and_keep_nulls_and_maps_apart():
    first, second = Ranges(), Ranges()
    first.add([{"cap": None, "owed": {"ann": 5}}, {"cap": 7, "owed": {}}], {"cap", "owed"})
    second.add([{"cap": -1, "owed": {"bob": 9}}], {"cap", "owed"})
    first.absorb(second)
    assert first.by_field() == {
        "cap": Range(least=-1, most=7, values=[None]),
        "owed.*": Range(least=5, most=9),
    }


@pytest.mark.parametrize(("most", "verdict"), [(5000, "inconclusive"), (500_000, "pass")])
def test_an_own_rule_whose_cases_all_have_one_answer_is_inconclusive(most, verdict):
    @oracle(spend=Money(1, most))
    def voucher(spend):
        return spend // 10_000 * 500

    assert simulate(contract_of(voucher), lambda case: voucher(**case)).verdict == verdict


def test_the_scope_names_the_config_the_files_and_their_commit():
    def git(*words):
        command = [needs("git"), "-c", "user.name=t", "-c", "user.email=t@example.com", *words]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()

    def scope_of(name):
        target = FakeTarget(right_fee)
        target.loaded = Loaded(files=(str(Path(name).absolute()),), packages=(("six", "1.0"),))
        return simulate(FEES, target).scope

    write("lastcent.toml", ""), write("a.py", "A = 1")
    git("init", "-q"), git("add", "."), git("commit", "-qm", "Start")
    write("new.py", "")
    scope = scope_of("a.py")
    assert (scope.config, scope.code.packages) == ("lastcent.toml", {"six": "1.0"})
    assert (scope.code.commit, scope.code.has_changes) == (git("rev-parse", "HEAD"), False)
    (file,) = scope.code.files
    assert (file.path, file.sha256) == ("a.py", hashlib.sha256(b"A = 1").hexdigest())
    assert scope_of("new.py").code.has_changes


@pytest.mark.skipif(os.name == "nt", reason="needs a shell script")
def test_a_git_that_hangs_costs_only_the_commit(monkeypatch):
    write("bin/git", "#!/bin/sh\necho late\nexec sleep 20\n").chmod(0o755)
    monkeypatch.setenv("PATH", str(Path("bin").absolute()), prepend=os.pathsep)
    monkeypatch.setattr("lastcent.conformance._run.check._GIT_SECONDS", 0.1)
    result = simulate(FEES, right_fee)
    assert (result.verdict, result.scope.code.commit) == ("pass", None)


@pytest.mark.parametrize(("leftover", "count"), [("first", 1), ("last", 0)])
def test_a_replay_counts_the_cases_whose_own_rules_give_other_answers(leftover, count):
    case = Recorded("allocation", [{"total": 1, "weights": [1, 2]}], "line 1")
    recorded = [case._replace(rules={"leftover": leftover})]
    result = simulate("allocation", lambda case: oracles.allocation(**case), recorded=recorded)
    assert (result.verdict, result.scope.other_rules) == ("pass", count)


def in_fresh_processes(is_wrong, **options):
    """The result for a target that is wrong where `is_wrong` holds of its variables."""
    first = FakeTarget(right_fee)

    def reopen(address):
        off = is_wrong(dict(address.environment))
        return FakeTarget(lambda case: right_fee(case) + off, first.clock, **options)

    return simulate(FEES, first, reopen=reopen)


@pytest.fixture
def unset(monkeypatch):
    monkeypatch.delenv("TZ", raising=False)
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)


@pytest.mark.parametrize(
    "needed", [{"TZ": "Australia/Sydney"}, {"TZ": "America/New_York"}, {"PYTHONHASHSEED": "5"}]
)
def test_a_failure_in_a_fresh_process_names_the_one_variable_that_it_needs(needed, unset):
    (failure,) = in_fresh_processes(lambda given: needed.items() <= given.items()).failures
    assert (failure.kind, failure.environment) == ("wrong-answer", needed)


@pytest.mark.parametrize("name", ["TZ", "PYTHONHASHSEED"])
def test_a_variable_that_the_user_set_is_left_alone(name, unset, monkeypatch):
    monkeypatch.setenv(name, "0")
    result = in_fresh_processes(lambda given: name in given)
    assert result.verdict == "pass" and all(result.scope.fresh_processes)


def test_a_slow_start_gets_one_fresh_process_and_a_refused_one_none(unset):
    def refuse():
        raise CannotRun("The port is in use.")

    slow = in_fresh_processes(lambda given: False, start_seconds=11)
    refused = in_fresh_processes(lambda given: False, on_start=refuse)
    assert (slow.verdict, len(slow.scope.fresh_processes)) == ("pass", 1)
    assert (refused.verdict, refused.scope.fresh_processes) == ("pass", [])


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        ([1, 0], [9, 0], "regression"),
        ([9, 0], [0, 1], "regression"),
        ([1, 1], [1], "regression"),
        ([9, 5], [-1, 5], "wrong-in-both"),
        ([1], [1, 1], "wrong-in-both"),
    ],
)
def test_where_both_sides_are_wrong_a_new_one_that_is_further_off_regressed(old, new, change):
    def off_by(gaps):
        return lambda case: [5 + gap for gap in gaps] if case["total"] == 10 else [1, 1]

    cases = [Recorded("allocation", [{"total": total, "weights": [1, 1]}], "") for total in (2, 10)]
    result = simulate("allocation", off_by(old), off_by(new), recorded=cases, shrink_time=0)
    assert [failure.change for failure in result.failures] == [change]
    assert result.verdict == ("fail" if change == "regression" else "pass")
