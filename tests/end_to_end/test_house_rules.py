"""House rules, limits and allowances, by flag and by config."""

import json

import pytest
from support import ALLOCATION, ODDS, PARLAY, REFUND, TARGETS, TIEOUT, adapter, check, run, write
from support.brief import briefly
from support.terms import DIAGNOSED_RULES, OTHER_RULES, rule_id

pytestmark = pytest.mark.unmeasured

FOLLOWER = TARGETS / "house_rules.py"


def following(contract, rules):
    return {"env": {"HOUSE_RULES": json.dumps({contract: rules})}}


@pytest.mark.parametrize(
    ("contract", "rules"),
    briefly([(REFUND, {"rounding": "floor", "shortfall": "forgive"}), *DIAGNOSED_RULES], every=30),
    ids=rule_id,
)
def test_another_policy_fails_and_the_pasted_lines_make_it_pass(contract, rules):
    arguments, policy = (FOLLOWER, "--contract", contract), following(contract, rules)
    done = check(*arguments, **policy)
    diagnosis = done.failure["diagnosis"]
    # Two policies can be one: method=remaining gives the answers of rounding=half-down.
    assert done.status == 1 and rule_id(rules).replace(",", ", ") in diagnosis["fits"], done
    lines = diagnosis["config"]
    assert all(line in done.out for line in lines)
    write("lastcent.toml", "\n".join(lines))
    done = check(*arguments, **policy)
    assert done.status == 0 and done.result["sources"]["saved cases"] >= 1, done
    assert done.result["rules"].items() >= diagnosis["rules"].items()


@pytest.mark.parametrize(("contract", "rules"), briefly(OTHER_RULES, every=4), ids=rule_id)
def test_a_rule_that_diagnosis_does_not_try_passes_when_declared(contract, rules):
    done = check(
        FOLLOWER, "--contract", contract, "--rule", rule_id(rules), **following(contract, rules)
    )
    assert done.status == 0, done
    assert rule_id(rules) in done.out


def test_the_lines_to_paste_fit_the_config_in_use_and_flags_win_over_it():
    write("pyproject.toml", '[tool.lastcent]\ncontracts = ["subledger-tieout"]\n')
    policy = following(TIEOUT, {"cutoff": "exclusive"})
    (failure,) = check(FOLLOWER, **policy).result["failures"]
    with open("pyproject.toml", "a") as file:
        file.write("\n".join(failure["diagnosis"]["config"]))
    assert check(FOLLOWER, **policy).status == 0
    assert check(FOLLOWER, "--rule", "cutoff=inclusive", **policy).status == 1


def test_any_leftover_refuses_a_cent_on_a_whole_share_and_names_the_policy():
    policy = following(ALLOCATION, {"leftover": "first"})
    done = check(FOLLOWER, "--contract", ALLOCATION, "--rule", "leftover=any", **policy)
    assert done.failure["diagnosis"]["rules"] == {"leftover": "first"}


def test_vectors_that_do_not_apply_are_left_out_and_counted():
    policy = following(REFUND, {"rounding": "floor"})
    result = check(FOLLOWER, "--contract", REFUND, "--rule", "rounding=floor", **policy).result
    left_out = result["left_out"]["vectors that do not apply"]
    assert 0 < left_out < 35 and result["sources"]["vectors"] == 35 - left_out


@pytest.mark.seeds
def test_32_bit_amounts_fail_by_default_and_pass_with_honest_limits():
    fault = {"env": {"FAULT": "sums-32-bit"}}
    assert check(TARGETS / "catalogued.py", **fault).status == 1
    done = check(TARGETS / "catalogued.py", "--limit", f"max_total={2**31 - 1}", **fault)
    assert done.status == 0 and done.result["limits"]["max_total"] == 2**31 - 1
    assert done.result["left_out"]["saved cases outside these rules and limits"] >= 1


@pytest.mark.seeds
def test_fields_left_unchecked_are_named():
    adapter("""
        def refund_clawback(x):
            return {"claws": right.refund_clawback(x)["claws"]}
        def parlay_settlement(legs, stake_cents):
            return [None, right.parlay_settlement(legs, stake_cents)[1]]
    """)
    done = check(
        "adapter.py", "--limit", f"{REFUND}.fields=claws", "--limit", f"{PARLAY}.fields=payout"
    )
    unchecked = [result["unchecked_fields"] for result in done.report["results"]]
    assert done.status == 0 and list(filter(None, unchecked)) == [["balance", "debt"], ["factor"]]


def test_an_allowance_tolerates_exactly_that_fault():
    adapter("""
        import os
        from classic import difference_absolute
        def subledger_tieout(x):
            answer = difference_absolute(x)
            if "ALSO" in os.environ and answer["difference"] > 10**6:
                answer["difference"] += 1
            return answer
    """)
    allowed = check("adapter.py", "--allow", "difference-absolute")
    assert allowed.status == 0 and allowed.result["allowed"]["difference-absolute"] > 0
    assert "Allowed difference-absolute" in allowed.text and not allowed.result["warnings"]
    assert check("adapter.py", "--allow", "difference-absolute", env={"ALSO": "1"}).status == 1


def test_an_allowance_that_is_not_needed_is_warned_of():
    write("lastcent.toml", 'allow = ["debt-overwritten"]')
    done = check(TARGETS / "with_integers.py", "--contract", REFUND)
    assert done.status == 0 and "debt-overwritten was not needed. Remove it" in done.text


BAD_FLAGS = [
    (
        ["--rule", "rounding=floor"],
        "Write refund-clawback.rounding or odds-conversion.rounding",
    ),
    (["--rule", "shortfal=debt"], "Did you mean 'shortfall'?"),
    (["--rule", "shortfall=forgiv"], "Did you mean 'forgive'? Valid choices: debt, forgive"),
    (["--rule", "max_refunds=3"], "It is a limit"),
    (["--rule", "method"], "KEY=VALUE"),
    (["--rule", "push=lose", "--rule", "push=drop"], "given twice"),
    (["--rule", "earn_rate=1/0"], "For example: 1/100"),
    (["--limit", "journal.fields="], "at least one"),
    (["--limit", "max_legs=2.5"], "whole number"),
    (["--limit", "max_refunds=1e9"], "at most 100,000"),
    (["--limit", "min_legs=30"], "leave nothing to try: min_legs=30 is above max_legs=25"),
    (["--limit", "min_price=2000"], "leave nothing to try"),
    (["--limit", "results=win", "--limit", "max_factor=1"], "leave nothing to try"),
    (["--allow", "diference-absolute"], "Did you mean 'difference-absolute'?"),
    (["--contract", "refund"], "Valid choices: refund-clawback"),
    (["--timeout", "nan"], "expected a number"),
    (["--target", "a.py", "--target", "b.py"], "given twice"),
    (["--limit", "max_stake=10.00"], "minor units"),
    (["--jobs", "0"], "at least 1"),
    (["--exec", "node x"], "Give only one"),
    (["--header", "A: b"], "--header is for services"),
]


@pytest.mark.parametrize(
    ("flags", "message"),
    briefly(BAD_FLAGS, every=3),
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_a_bad_flag_is_refused_with_its_cause(flags, message):
    done = run("check", TARGETS / "with_integers.py", *flags)
    assert done.status == 2 and message in done.text, done


def test_an_allowance_that_covers_two_contracts_applies_to_both():
    policy = following(REFUND, {"rounding": "floor"})
    both = "--contract", REFUND, "--contract", ODDS
    done = check(FOLLOWER, *both, "--allow", "rounding=floor", cases=200, **policy)
    allowed = {result["contract"]: result["allowed"] for result in done.report["results"]}
    assert done.status == 0 and allowed[REFUND]["rounding=floor"] > 0, done
    assert allowed[ODDS] == {"rounding=floor": 0}


def test_an_error_is_allowed_by_its_place_in_a_real_traceback():
    adapter("""
        def split_a_refund(total):
            return {}[total]
        def allocation(total, weights):
            return split_a_refund(total) if total < -1000 else right.allocation(total, weights)
    """)
    done = check("adapter.py", "--allow", "KeyError@adapter.py:split_a_refund", cases=200)
    assert done.status == 0, done
    assert "KeyError@adapter.py:split_a_refund allowed" in done.out.splitlines()[-1]
    assert done.result["loaded"][0].startswith("adapter.py")
    assert check("adapter.py", "--allow", "KeyError@elsewhere", "--shrink-time", 0).status == 1
    assert "TYPE@PLACE" in run("check", "adapter.py", "--allow", "KeyError").text


def test_laws_only_passes_a_policy_that_no_rule_expresses_in_every_job():
    adapter("""
        def allocation(total, weights):
            return right.allocation(total, weights[::-1])[::-1]
    """)
    done = check("adapter.py", "--laws-only", "--jobs", 2, cases=600)
    assert done.status == 0 and done.out.splitlines()[-1].endswith("; laws only"), done
    assert done.result["calls"] == done.result["cases"] == 600
    assert check("adapter.py", "--shrink-time", 0).status == 1
