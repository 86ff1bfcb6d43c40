"""Lost calls, replays, and what the report and its last line say of them."""

from dataclasses import replace as changed
from pathlib import Path

import pytest
from msgspec.structs import replace
from support import PARLAY
from support.fakes import Die, FakeTarget, Hang, simulate
from support.fees import FEES, right_fee

from lastcent.conformance._contracts.registry import find_contract
from lastcent.conformance._stored.case_files import Recorded
from lastcent.conformance._targets.target import Skip
from lastcent.reports import Report, render


def last_line(result, **more):
    report = Report(verdict=result.verdict, seed=1, results=[result], **more)
    return render(report).splitlines()[-1]


def recorded(*cases, contract="fees"):
    return [Recorded(contract, [case], f"line {n}") for n, case in enumerate(cases, 1)]


def wearing_out(after, **options):
    calls = []

    def answer(case):
        calls.append(case)
        if len(calls) > after:
            raise Hang
        return right_fee(case)

    return FakeTarget(answer, on_start=calls.clear, **options)


def test_a_target_that_hangs_on_its_1001st_call_is_order_dependent():
    result = simulate(FEES, wearing_out(1000), cases=1200, time=4.9, timeout=1, shrink_time=60)
    assert result.verdict == "fail" and result.failures[0].kind == "order-dependent"


def test_a_hang_too_late_to_replay_fails_when_it_comes_at_the_same_call_again():
    result = simulate(FEES, wearing_out(41_000, call_seconds=0), cases=90_000, shrink_time=0)
    assert result.verdict == "fail"


def test_a_stall_that_there_is_no_time_to_explain_is_no_pass():
    result = simulate(FEES, wearing_out(50), time=1, cases=99, shrink_time=0)
    assert result.verdict == "inconclusive" and result.scope.stalls == 1


def test_a_stall_that_does_not_come_again_passes_and_is_counted():
    target = FakeTarget(right_fee, call_seconds=lambda case: 99 * (len(target.received) == 50))
    result = simulate(FEES, target)
    assert (result.verdict, result.scope.stalls, result.warnings) == ("pass", 1, [])


@pytest.mark.parametrize("wrong_at", [53, 90])
def test_a_wrong_answer_that_is_given_while_a_stall_is_looked_into_is_no_pass(wrong_at):
    target = FakeTarget(
        lambda case: right_fee(case) + (len(target.received) == wrong_at),
        call_seconds=lambda case: 99 if len(target.received) == 50 else 0.001,
    )
    result = simulate(FEES, target, cases=60, time=1)
    assert len(target.received) >= wrong_at and result.verdict != "pass"


@pytest.mark.parametrize("shrink_time", [0, 3, 60])
def test_a_hang_is_told_with_the_timeout_that_the_user_set(shrink_time):
    def answer(case):
        if max(case["amounts"]) > 1000:
            raise Hang
        return right_fee(case)

    (failure,) = simulate(FEES, answer, timeout=1, shrink_time=shrink_time).failures
    assert "no reply in 1 s" in failure.message or "--timeout of 1 s" in failure.message


@pytest.mark.parametrize(("outside", "verdict"), [(999, "inconclusive"), (1, "pass")])
def test_a_replay_that_skips_most_cases_is_inconclusive_and_any_skip_shows(outside, verdict):
    cases = recorded({"amounts": [5]}, *[{"amounts": [10**9]}] * outside)
    result = simulate(FEES, right_fee, recorded=cases)
    assert result.verdict == verdict and f"; {outside} case" in last_line(result)


def test_a_recorded_case_whose_answer_has_thousands_of_digits_is_skipped():
    bets = [{"legs": [["1001", "win"]] * count, "stake_cents": 1} for count in (1500, 1)]
    right = find_contract(PARLAY).oracle.under({}).answer
    cases = recorded(*bets, contract=PARLAY)
    result = simulate(PARLAY, right, recorded=cases, limits={"max_legs": 2000})
    assert (result.verdict, result.cases) == ("pass", 1)
    assert "max_factor" in result.scope.outside_limits[0]


def test_a_skipped_record_is_told_every_limit_that_it_breaks():
    bet = {"legs": [["2000", "win"]], "stake_cents": 10**10}
    (why,) = simulate(PARLAY, str, recorded=recorded(bet, contract=PARLAY)).scope.outside_limits
    assert "max_price" in why and "max_stake" in why and "legs[0]" in why


def test_every_call_is_counted_and_no_time_to_shrink_sends_only_the_recorded_cases():
    for shrink_time, only_recorded in ((60, False), (0, True)):
        service = FakeTarget(lambda case: right_fee(case) + 1, restartable=False)
        cases = recorded({"amounts": [500, 70]})
        result = simulate(FEES, service, recorded=cases, shrink_time=shrink_time)
        assert (result.verdict, result.cases, result.calls) == ("fail", 1, len(service.received))
        assert (result.calls == 1) is only_recorded


def test_the_last_line_carries_whatever_a_pass_leaves_out():
    def answer(case):
        return Skip("too large") if max(case["amounts"]) % 10 == 7 else right_fee(case)

    assert last_line(simulate(FEES, right_fee)) == "PASS: 1 passed in 99 cases; seed 1"
    target = FakeTarget(answer)
    result = simulate(FEES, target, limits={"refunds": False})
    result = replace(result, unchecked_fields=["tax"], allowed={"a": 3, "b": 0}, laws_only=True)
    assert last_line(result, warnings=["Other."]) == (
        "PASS: 1 passed in 99 cases; seed 1; laws only; tax not checked; a allowed; "
        f"{result.skipped['too large']} cases skipped; 1 warning"
    )


def test_only_a_pass_is_true():
    passed, failed = simulate(FEES, right_fee), simulate(FEES, lambda case: -1, shrink_time=0)
    assert passed and not failed and not simulate(FEES, right_fee, cases=1)
    assert not all([passed, replace(passed, verdict="not-checked")])


@pytest.mark.parametrize(("deaths", "verdict"), [({50}, "inconclusive"), ({50, 70}, "fail")])
def test_one_death_that_never_comes_again_is_no_failure_and_is_not_saved(deaths, verdict):
    def answer(case):
        if len(target.received) in deaths:
            raise Die
        return right_fee(case)

    target = FakeTarget(answer, call_seconds=0.2)
    result = simulate(FEES, target, no_save=False, shrink_time=600)
    assert result.verdict == verdict
    assert Path(".lastcent").exists() == bool(result.failures) == (verdict == "fail")


@pytest.mark.parametrize(
    ("options", "call_seconds", "is_cut"),
    [({}, 0.001, False), ({}, 0.1, True), ({"time": 60, "cases": 20_000}, 0.001, True)],
)
def test_only_the_targets_time_counts_against_the_default_cap(options, call_seconds, is_cut):
    class SlowCases(FEES.generator):
        def drawn(self, draw):
            target.clock.sleep(0.02)
            return super().drawn(draw)

    target = FakeTarget(right_fee, call_seconds=call_seconds)
    result = simulate(changed(FEES, generator=SlowCases), target, **{"cases": None, **options})
    assert result.seconds > 59 and (result.cases < 20_000) is is_cut


def test_contracts_that_are_not_offered_share_one_line():
    result = simulate(FEES, right_fee)
    absent = replace(result, verdict="not-checked", reason="The target does not offer it.")
    results = [replace(absent, contract="first"), result, replace(absent, contract="second")]
    for form in ("text", "markdown"):
        page = render(Report(verdict="pass", seed=1, results=results), form)
        assert page.count("not checked") == 1 and "not checked: first, second" in page
