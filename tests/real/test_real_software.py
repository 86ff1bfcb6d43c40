"""The examples, each through its run script, against software that others wrote."""

import json
import os
import subprocess
from fractions import Fraction
from pathlib import Path

import psutil
import pytest
from support import EXAMPLES, JOURNAL, LASTCENT, ODDS, REPO, TIEOUT, needs, reported, run, write

INVOICE, RETURNS, CURRENCY = "invoice-totals", "partial-refund", "currency-conversion"
POINTS, AGEING, BETS = "points-ledger", "receivables-ageing", "bet-settlement"

pytestmark = pytest.mark.real
each_seed = pytest.mark.parametrize("seed", range(1, 6))
# CI runs only the first seed, and only of the quick examples.
each_seed_and_smoke = pytest.mark.parametrize(
    "seed", [pytest.param(1, marks=pytest.mark.smoke), *range(2, 6)]
)


def example(name, *arguments, seed=1, env=None):
    path = os.pathsep.join([str(Path(LASTCENT).parent), os.environ["PATH"]])
    return reported(
        *("--no-save", "--seed", seed, *arguments),
        program=EXAMPLES / name / "run",
        env={"PATH": path, **(env or {})},
    )


def wrong_answer(done):
    assert done.status == 1, done
    assert done.failure["kind"] == "wrong-answer", done
    return done.failure


def failures(done, kind):
    assert done.status == 1, done
    found = [failure for failure in done.result["failures"] if failure["kind"] == kind]
    assert found, done
    return found


def assert_passed(done, contract):
    assert done.status == 0, done
    assert (done.result["contract"], done.result["verdict"]) == (contract, "pass")


@pytest.fixture
def node():
    needs("node")
    needs("npm")


@pytest.fixture
def medici(node, tmp_path):
    """Runs the example, and checks that it leaves neither its server nor its data behind."""
    needs("mongod", str(REPO / ".tools" / "mongodb" / "bin" / "mongod"))

    def check(*arguments, seed=1):
        done = example("medici", *arguments, seed=seed, env={"TMPDIR": str(tmp_path)})
        lines = [" ".join(one.info["cmdline"] or ()) for one in psutil.process_iter(["cmdline"])]
        assert not [line for line in lines if f"--dbpath {tmp_path}" in line]
        assert not list(tmp_path.glob("tmp.*"))
        return done

    return check


@each_seed
@pytest.mark.parametrize("contract", [TIEOUT, JOURNAL])
def test_hledger_passes(contract, seed):
    needs("hledger")
    # A script starts hledger up to ten times, and far fewer scripts meet every situation.
    budget = ["--cases", 120] if contract == JOURNAL else []
    done = example("hledger", "--contract", contract, *budget, seed=seed)
    assert_passed(done, contract)


@each_seed_and_smoke
def test_beancount_passes(seed):
    done = example("beancount", seed=seed)
    assert done.status == 0, done
    verdicts = {one["contract"]: one["verdict"] for one in done.report["results"]}
    assert verdicts == {TIEOUT: "pass", JOURNAL: "pass"}


@each_seed
def test_medici_answers_from_a_balance_cached_for_another_date(medici, seed):
    failure = wrong_answer(medici(seed=seed))
    accounts, commands = failure["input"]["accounts"], failure["input"]["commands"]
    assert len(commands) - len(accounts) <= 5, commands

    pairs = enumerate(zip(failure["expected"], failure["actual"], strict=True))
    index = next(index for index, (right, got) in pairs if right != got)
    wrong = commands[index]
    assert wrong["op"] == "balance", commands
    dates_read = {
        one["as_of"] for one in commands[:index] if one.get("account") == wrong["account"]
    }
    assert dates_read - {wrong["as_of"]}, commands


def test_medici_passes_without_its_cache(medici):
    done = medici("--exec", "node adapter.mjs --no-cache")
    assert done.status == 0, done


def test_medici_stops_its_server_when_the_check_cannot_run(medici):
    done = medici("--no-such-option")
    assert done.status == 2, done
    assert "--no-such-option" in done.err


@each_seed_and_smoke
def test_js_money_pays_a_zero_weight(node, seed):
    failure = wrong_answer(example("js-money", seed=seed))
    assert failure["input"] == {"total": 1, "weights": [0, 1, 1]}
    assert (failure["expected"], failure["actual"]) == ([0, 1, 0], [1, 0, 0])
    assert failure["diagnosis"]["faults"] == ["zero-weight-paid"]


def test_js_money_passes_without_zero_weights(node):
    done = example("js-money", "--limit", "zero_weights=false")
    assert done.status == 0, done


@each_seed_and_smoke
def test_pybet_gives_a_negative_american_price_back_one_short(seed):
    failure = wrong_answer(example("pybet", "--contract", ODDS, seed=seed))
    case = failure["input"]
    assert case["source"] == case["target"] == "american"
    assert -110 <= int(case["price"]) < -100
    assert failure["expected"] == case["price"]
    assert int(failure["actual"]) == int(case["price"]) + 1


@each_seed
def test_python_accounting_counts_the_first_day_of_the_range_twice(seed):
    done = example("python-accounting", "--contract", TIEOUT, "--cases", 30, seed=seed)
    failure = wrong_answer(done)
    ((day, cents),) = [row for rows in failure["input"]["sub"].values() for row in rows]
    assert day == 0
    assert (failure["expected"]["subledger"], failure["actual"]["subledger"]) == (cents, 2 * cents)


def test_python_accounting_ties_out_with_no_row_on_the_first_day():
    target = ["--target", "adapter.py:tieout_from_2_january", "--python", ".venv/bin/python"]
    assert_passed(example("python-accounting", "--contract", TIEOUT, *target), TIEOUT)


@each_seed
def test_django_ledger_cannot_close_books_whose_balances_are_all_zero(seed):
    errors = failures(example("django-ledger", seed=seed), "error")
    (failure,) = [error for error in errors if "KeyError: 'credit'" in error["message"]]
    assert "closing_entry.py" in failure["message"]
    commands = failure["input"]["commands"]
    script = [command["op"] for command in commands]
    assert failure["failed_at"] == f"commands[{len(commands) - 1}]"
    assert script in (["post", "close"], ["post", "post", "close"]), commands


def test_django_ledger_passes_without_closing():
    assert_passed(example("django-ledger", "--limit", "closing=false", "--cases", 100), JOURNAL)


@each_seed
def test_python_accounting_ages_receivables(seed):
    assert_passed(example("python-accounting", "--contract", AGEING, seed=seed), AGEING)


@each_seed_and_smoke
def test_prices_passes(seed):
    assert_passed(example("prices", seed=seed), INVOICE)


@each_seed
def test_eu_einvoice_passes(seed):
    assert_passed(example("eu-einvoice", seed=seed), INVOICE)


@each_seed
def test_en16931_takes_the_whole_discount_off_each_rate_and_raises_on_a_zero_rate(seed):
    done = example("en16931", seed=seed)

    wrong = failures(done, "wrong-answer")[0]
    discount, by_rate = wrong["input"]["discount"], wrong["actual"]["by_rate"]
    assert discount != 0
    assert len(by_rate) == 2
    assert sum(net for net, _ in by_rate) == wrong["expected"]["net"] - discount

    error = failures(done, "error")[0]
    assert "'NoneType' object has no attribute 'percent'" in error["message"]
    assert [Fraction(line["rate"]) for line in error["input"]["lines"]] == [0]


@each_seed
def test_medusa_passes(node, seed):
    assert_passed(example("medusa", seed=seed), RETURNS)


def test_medusa_follows_one_method_but_for_ties(node):
    done = example("medusa", "--rule", "method=remaining", "--limit", "ties=false")
    assert_passed(done, RETURNS)


@each_seed
def test_currency_js_rounds_up_from_just_below_a_half(node, seed):
    failure = wrong_answer(example("currency-js", seed=seed))
    case = failure["input"]
    exact = case["amount"] * Fraction(case["target"]["rate"]) / Fraction(case["source"]["rate"])
    assert Fraction("0.49995") <= exact % 1 < Fraction("0.5"), case
    assert failure["actual"] == failure["expected"] + 1


def test_currency_js_passes_when_no_product_has_a_fifth_decimal(node):
    done = example("currency-js", "--limit", "quotes=direct", "--limit", "quote_places=4")
    assert_passed(done, CURRENCY)


@each_seed
def test_boilpayment_credits_passes(seed):
    assert_passed(example("boilpayment-credits", seed=seed), POINTS)


@each_seed
def test_pybet_settles_multiples(seed):
    assert_passed(example("pybet", "--contract", BETS, seed=seed), BETS)


@each_seed
def test_pybet_misrounds_a_tie_after_a_deduction(seed):
    singles = ["--limit", "max_legs=1", "--limit", "max_deduction=0.9"]
    failure = wrong_answer(example("pybet", "--contract", BETS, *singles, seed=seed))
    stake, (leg,) = failure["input"]["stake"], failure["input"]["legs"]
    deduction = Fraction(leg["deduction"])
    exact = stake * (1 + (Fraction(leg["price"]) - 1) * (1 - deduction))
    assert deduction > 0
    assert exact.denominator == 2
    assert abs(failure["actual"]["payout"] - failure["expected"]["payout"]) == 1


@pytest.mark.smoke
def test_a_failed_install_is_not_taken_for_a_failed_check(tmp_path):
    (tmp_path / "requirements.txt").write_text("not a requirement\n")
    done = run(program=EXAMPLES / "install", cwd=tmp_path)
    assert done.status == 2, done
    assert "not a requirement" in done.err
    assert not (tmp_path / ".venv" / "installed").exists()


@each_seed_and_smoke
def test_amortization_ends_on_a_negative_payment(seed):
    failure = wrong_answer(example("amortization", "--shrink-time", 2, seed=seed))
    assert "the last payment is not negative" in failure["message"]


def test_amortization_overpays_a_thousand_at_24_percent_by_199_26():
    folder = EXAMPLES / "amortization"
    subprocess.run([EXAMPLES / "install"], cwd=folder, check=True)
    case = write(
        "loan.json", json.dumps({"principal": "1000", "interest_rate": "0.24", "period": 360})
    )
    done = reported("replay", case.absolute(), "--no-save", "--shrink-time", 0, cwd=folder)
    assert "-199.2" in wrong_answer(done)["message"]


@each_seed_and_smoke
def test_formulajs_pmt_passes_with_a_tolerance(seed):
    needs("npm")
    assert_passed(example("formulajs", "--cases", 300, seed=seed), "payment")
