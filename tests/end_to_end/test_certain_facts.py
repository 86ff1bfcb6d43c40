"""What a run knows for certain changes its status, or stands in its scope."""

import os
from pathlib import Path

import pytest
from support import adapter, check, reported, write

RULES = """
    from lastcent.oracles import Money, oracle

    @oracle(amount=Money(0, 1000))
    def card_fee(amount):
        return amount + 30

    @oracle(amount=Money(0, 1000))
    def late_fee(amount):
        return 2 * amount
"""
CARD_FEE = "def card_fee(amount): return amount + 30\n"
UNSET = {"TZ": "", "PYTHONHASHSEED": ""}


def verdicts(done):
    results = done.report["results"]
    return {r["contract"]: r["verdict"] for r in results if r["verdict"] != "not-checked"}


def test_a_loaded_rule_that_the_target_does_not_offer_stops_the_build_unless_left_out():
    write("rule.py", RULES)
    write("fees.py", CARD_FEE + "def latefees(amount): return 0")
    write("lastcent.toml", 'target = "fees.py"\noracles = ["rule.py"]')
    done = check()
    assert (done.status, verdicts(done)) == (2, {"card-fee": "pass", "late-fee": "error"})
    done = check("--contract", "card-fee")
    assert (done.status, done.report["warnings"], done.result["warnings"]) == (0, [], [])
    scope = done.result["scope"]
    assert [file["path"] for file in scope["code"]["files"] + scope["oracle_files"]] == [
        "fees.py",
        "rule.py",
    ]
    assert (scope["config"], scope["ranges"]["amount"]["most"]) == ("lastcent.toml", 1000)


@pytest.mark.parametrize(
    ("other", "status"), [("def late_fee(amount): return 2 * amount", 0), (CARD_FEE, 2)]
)
def test_a_rule_needs_only_one_of_the_named_targets_to_offer_it(other, status):
    write("rule.py", RULES), write("a.py", CARD_FEE), write("b.py", other)
    tables = '[targets.a]\ntarget = "a.py"\n[targets.b]\ntarget = "b.py"'
    write("lastcent.toml", f'oracles = ["rule.py"]\n{tables}')
    assert check().status == status


def test_a_table_for_a_contract_that_the_configs_own_target_does_not_offer():
    adapter("allocation = right.allocation")
    write("lastcent.toml", 'target = "adapter.py"\n[refund-clawback.rules]\nrounding = "floor"')
    assert verdicts(check()) == {"allocation": "pass", "refund-clawback": "error"}


def test_a_file_that_the_oracle_and_the_target_share_is_in_the_scope():
    write("shop/__init__.py", ""), write("shop/rates.py", "FLAT = 31")
    write("shop/fees.py", "from shop.rates import FLAT\ndef card_fee(amount): return amount + FLAT")
    write("rule.py", "\n    from shop.rates import FLAT" + RULES.replace("+ 30", "+ FLAT"))
    done = check("shop/fees.py", "--oracle", "rule.py", "--contract", "card-fee")
    assert done.status == 0
    assert str(Path("shop/rates.py")) in done.result["scope"]["shared_with_oracle"]


@pytest.mark.skipif(os.name == "nt", reason="Windows knows no zones by name")
def test_a_count_of_nights_in_local_time_fails_on_a_machine_in_utc_and_fails_again():
    write(
        "rule.py",
        """
        from lastcent.oracles import Day, oracle, require

        @oracle(a=Day("2024-01-01", "2025-12-31"), b=Day("2024-01-01", "2025-12-31"))
        def nights(a, b):
            require(0 <= (b - a).days <= 30)
            return (b - a).days
        """,
    )
    write(
        "stay.py",
        """
        from datetime import datetime

        def nights(a, b):
            first, last = (datetime.fromisoformat(day).timestamp() for day in (a, b))
            return int((last - first) // 86400)
        """,
    )
    arguments = "--target", "stay.py", "--oracle", "rule.py"
    assert check(*arguments, env={"TZ": "UTC"}, cases=300).status == 0
    done = check(*arguments, env=UNSET, cases=300)
    assert done.status == 1 and list(done.failure["environment"]) == ["TZ"]
    assert reported("replay", done.failure["saved"], *arguments, env=UNSET).status == 1


def test_replay_enters_a_linked_folder_once():
    adapter("def allocation(total, weights): return [4]")
    for name, total in (("cases/right", 4), ("elsewhere/wrong", 5)):
        case = f'{{"total": {total}, "weights": [1]}}'
        write(f"{name}.json", f'{{"contract": "allocation", "input": {case}}}')
    Path("cases/more").symlink_to("../elsewhere")
    Path("elsewhere/back").symlink_to("../cases")
    done = reported("replay", "cases", "--target", "adapter.py", "--no-save")
    assert (done.status, done.result["cases"]) == (1, 2)


def test_a_function_for_an_own_rule_that_always_raises_is_a_failure():
    write("rule.py", RULES)
    write("fees.py", CARD_FEE + "def late_fee(amount): return {}[amount]")
    done = check("fees.py", "--oracle", "rule.py", "--shrink-time", 0)
    assert verdicts(done) == {"card-fee": "pass", "late-fee": "fail"}
