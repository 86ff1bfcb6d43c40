"""Honest mistakes that leave something unchecked are named on the last line of a pass."""

import json
from pathlib import Path

import pytest
from support import REPO, adapter, check, needs, reported, run, write

from lastcent import conformance

pytestmark = pytest.mark.unmeasured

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
CASE = '{"total": 5, "weights": [1]}'


def left_out(*arguments, **options):
    done = check(*arguments, **options)
    assert done.status == 0, done
    return done.out.splitlines()[-1].split("; ")[2:]


def test_an_own_rule_that_is_not_offered_or_not_in_the_configs_list():
    write("rule.py", RULES)
    write("fees.py", CARD_FEE)
    arguments = "fees.py", "--oracle", "rule.py"
    assert left_out(*arguments) == ["late-fee not checked"]
    assert left_out(*arguments, "--contract", "card-fee") == []
    write("fees.py", CARD_FEE + "def late_fee(amount): return 0")
    write("lastcent.toml", 'contracts = ["card-fee"]')
    assert left_out(*arguments) == ["late-fee not checked"]


@pytest.mark.parametrize(
    ("other", "told"),
    [("def late_fee(amount): return 2 * amount", []), (CARD_FEE, ["late-fee not checked"])],
)
def test_an_own_rule_needs_only_one_of_the_named_targets_to_offer_it(other, told):
    write("rule.py", RULES)
    write("a.py", CARD_FEE)
    write("b.py", other)
    tables = '[targets.a]\ntarget = "a.py"\n[targets.b]\ntarget = "b.py"'
    write("lastcent.toml", f'oracles = ["rule.py"]\n{tables}')
    assert left_out() == told


def test_a_branch_that_a_rules_own_bounds_rule_out_and_code_that_it_shares_with_the_target():
    write(
        "rule.py",
        """
        import fees
        from lastcent.oracles import Money, oracle

        @oracle(amount=Money(0, 1000))
        def card_fee(amount):
            return 0 if amount > 5000 else fees.card_fee(amount)
        """,
    )
    write("fees.py", CARD_FEE)
    unreached, shared = left_out("fees.py", "--oracle", "rule.py")
    assert unreached.endswith(("situation out of reach", "situations out of reach"))
    assert shared == "the oracle uses the target's fees.py"


@pytest.mark.parametrize(
    ("source", "told"),
    [
        ("rule", "the target imports the oracle's rule.py"),
        ("shop.fees", "the oracle uses the target's shop/fees.py"),
    ],
)
def test_the_oracles_code_is_noticed_even_if_imported_inside_a_function(source, told):
    write("shop/fees.py", CARD_FEE)
    write(
        "rule.py",
        """
        from shop import fees
        from lastcent.oracles import Money, oracle

        @oracle(amount=Money(0, 1000))
        def card_fee(amount):
            return fees.card_fee(amount)
        """,
    )
    write("late.py", f"def card_fee(x):\n    from {source} import card_fee\n    return card_fee(x)")
    assert told in left_out("late.py", "--oracle", "rule.py")


def test_a_constant_that_the_oracle_imports_from_the_code_under_check():
    write("shop/__init__.py", "")
    write("shop/rates.py", "FLAT = 31")
    write("shop/fees.py", "from shop.rates import FLAT\ndef card_fee(amount): return amount + FLAT")
    write("rule.py", "\n    from shop.rates import FLAT" + RULES.replace("+ 30", "+ FLAT"))
    told = left_out("shop/fees.py", "--oracle", "rule.py", "--contract", "card-fee")
    assert told == ["the oracle uses the target's shop/rates.py"]


@pytest.mark.parametrize("parameter", ["flat=30", "*, flat=30"])
def test_an_input_that_became_a_house_rule(parameter):
    write("rule.py", RULES.replace("card_fee(amount)", "card_fee(amount, *, flat=30)"))
    write("fees.py", f"def card_fee(amount, {parameter}): return amount + flat")
    told = left_out("fees.py", "--oracle", "rule.py", "--contract", "card-fee")
    assert told == ["flat never sent"]


def test_a_config_beside_the_oracle_or_below_that_names_the_target():
    write("tests/rule.py", RULES)
    write("fees.py", CARD_FEE)
    write("tests/lastcent.toml", "")
    write("ci/lastcent.toml", 'target = "../fees.py"')
    write("svc/lastcent.toml", 'target = "other.py"')
    told = [f"{folder}/lastcent.toml not used" for folder in ("tests", "ci", "svc")]
    flags = "--oracle", "tests/rule.py", "--contract", "card-fee"
    assert left_out("fees.py", *flags) == told[:2]
    write("lastcent.toml", 'target = "fees.py"')
    assert left_out(*flags) == told
    assert left_out(*flags, "--config", "lastcent.toml") == []


def test_saved_cases_of_a_renamed_target_or_of_a_folder_above():
    adapter("allocation = right.allocation")
    write(".lastcent/targets/old/allocation/a.json", CASE)
    Path("sub").mkdir()
    assert left_out("../adapter.py", cwd="sub") == [f"{Path('../.lastcent')} not replayed"]
    write("lastcent.toml", '[targets.shop]\ntarget = "adapter.py"')
    assert left_out() == [f"{Path('.lastcent/targets/old')} not replayed"]


def test_a_config_table_for_a_contract_that_the_target_does_not_offer():
    adapter("allocation = right.allocation")
    write("lastcent.toml", '[refund-clawback.rules]\nrounding = "floor"')
    assert left_out("adapter.py") == ["refund-clawback not checked"]
    assert left_out("adapter.py", "--contract", "allocation") == []


def test_a_rule_that_has_lost_its_decorator_and_a_helper_that_needs_none():
    source = """
        from lastcent.oracles import Money, oracle

        def flat():
            return 30

        @oracle(amount=Money(0, 1000))
        def card_fee(amount):
            return amount + flat()

        def late_fee(amount):
            return 2 * amount
    """
    write("rule.py", source)
    write("fees.py", CARD_FEE + "def late_fee(amount): return 0")
    assert left_out("fees.py", "--oracle", "rule.py") == ["late_fee has no @oracle"]


def test_a_contracts_name_that_stands_for_nothing_to_call():
    adapter("""
        allocation, refund_clawback = right.allocation, None

        class Books:
            def journal(self, case): ...
    """)
    assert left_out("adapter.py") == ["refund_clawback not called", "Books.journal not called"]


def test_replay_enters_a_linked_folder_once():
    adapter("def allocation(total, weights): return [4]")
    write("cases/right.json", '{"contract": "allocation", "input": {"total": 4, "weights": [1]}}')
    write("elsewhere/wrong.json", f'{{"contract": "allocation", "input": {CASE}}}')
    Path("cases/more").symlink_to("../elsewhere")
    Path("elsewhere/back").symlink_to("../cases")
    done = reported("replay", "cases", "--target", "adapter.py", "--no-save")
    assert (done.status, done.result["cases"]) == (1, 2)


def replay_left_out(*arguments):
    done = reported("replay", *arguments, "--target", adapter(RIGHT), "--no-save")
    assert done.status == 0, done
    return done.out.splitlines()[-1].split("; ")[2:]


@pytest.mark.parametrize(
    ("leftover", "told"), [("first", ["1 case recorded under other rules"]), ("last", [])]
)
def test_a_replay_says_when_the_files_rules_give_other_answers(leftover, told):
    case = {"input": {"total": 1, "weights": [1, 2]}, "rules": {"leftover": leftover}}
    assert replay_left_out(write("cases.json", json.dumps(case))) == told


def test_a_replay_of_rows_that_no_id_joins():
    arguments = write("rows.csv", "id,total,weights\na,5,1\na,5,2"), "--contract", "allocation"
    assert replay_left_out(*arguments) == ["each row was a case of its own"]
    assert replay_left_out(*arguments, "--id", "id") == []
    assert replay_left_out(*arguments, "--id", "weights") == ["each row was a case of its own"]


def test_a_replay_of_an_audits_report():
    write("paid.jsonl", f'{{"input": {CASE}, "expected": [4]}}')
    assert run("audit", "paid.jsonl", "--report", "audit.json").status == 1
    assert replay_left_out("audit.json") == ["only the audit's first record replayed"]


def test_a_comparison_whose_sides_may_be_swapped():
    adapter("def allocation(total, weights): return right.allocation(total, weights)[::-1]", "a.py")
    done = run("compare", "a.py", adapter(RIGHT), "--cases", 99, "--shrink-time", 0)
    assert done.status == 0 and done.out.endswith("; OLD is wrong where NEW is right\n")


def test_a_table_of_rules_that_lacks_its_prefix_in_pyproject():
    adapter("allocation = right.allocation")
    write("pyproject.toml", '[tool.lastcent]\n[allocation.rules]\nleftover = "last"')
    assert left_out("adapter.py") == ["[allocation.rules] not used"]


def test_compare_and_audit_say_when_they_use_no_named_targets_rules():
    for name in ("old.py", "new.py"):
        adapter("allocation = right.allocation", name)
    write("lastcent.toml", '[targets.shop]\ntarget = "new.py"')
    write("paid.jsonl", f'{{"input": {CASE}, "expected": [5]}}')
    for words in (("compare", "old.py", "new.py", "--cases", 99), ("audit", "paid.jsonl")):
        assert reported(*words).out.endswith("checked under the config's top level only\n")


@pytest.mark.parametrize(
    "rest",
    [
        "from shop import journal",
        "if __name__ == '__main__':\n    def journal(script): ...",
        "def helper():\n    async def journal(script): ...",
        "try:\n    from missing import journal\nexcept ImportError:\n    pass",
        "def lastcent_setup():\n    global journal\n    journal = print",
    ],
)
def test_a_contracts_name_that_is_a_module_or_is_not_bound_as_the_module_loads(rest):
    write("shop/journal.py", "def journal(script): ...")
    absent = ["checked without missing"] * ("ImportError" in rest)
    told = left_out(adapter(f"allocation = right.allocation\n{rest}"))
    assert told == [*absent, "journal not called"]


@pytest.mark.parametrize(
    ("rest", "told"),
    [
        ('export * as journal from "./books.mjs";', "journal.journal"),
        ("function oddsConversion(price) {}", "oddsConversion"),
        ("const journal = (script) => 0;", "journal"),
        ("const journal = Number.bind(null);", "journal"),
        ('import { journal } from "./books.mjs";', "journal"),
        ('export * from "./books.mjs";\nexport * from "./more.mjs";', "journal"),
    ],
)
def test_a_javascript_function_that_is_not_exported_as_one(rest, told):
    needs("node")
    for name in ("books.mjs", "more.mjs"):
        write(name, "export function journal(script) {}")
    right = (REPO / "examples/node/exact.mjs").as_uri()
    write("a.mjs", f'export {{ refundClawback }} from "{right}";\n{rest}')
    assert left_out("a.mjs") == [f"{told} not called"]


def test_a_verdict_that_nothing_reads_gets_a_warning(recwarn):
    adapter("def allocation(total, weights): return weights")
    options = {"cases": 9, "shrink_time": 0, "no_save": True}
    assert not conformance.check("adapter.py", **options) and not recwarn
    conformance.check("adapter.py", **options)
    assert "Write `assert check(...)`" in str(recwarn.pop().message)


RIGHT = "allocation = right.allocation"


@pytest.mark.parametrize("names", [["svc.money"], []], ids=["a module", "named by a config"])
def test_a_nearer_config_however_the_target_is_named(names):
    adapter(RIGHT, "svc/money.py")
    write("svc/lastcent.toml", "")
    write("lastcent.toml", "" if names else '[targets.a]\ntarget = "svc/money.py"')
    assert left_out(*names) == ["svc/lastcent.toml not used"]


@pytest.mark.parametrize(
    ("name", "heading", "told"),
    [
        ("pyproject.toml", "allocation.rules", "[allocation.rules]"),
        ("pyproject.toml", "tool.allocation.limits", "[tool.allocation.limits]"),
        ("pyproject.toml", "lastcent.allocation.rules", "[lastcent]"),
        ("pyproject.toml", "tool.lastcnet.allocation.rules", "[tool.lastcnet]"),
        ("pyproject.toml", "tool.linter.rules", None),
        (".lastcent.toml", "allocation.rules", ".lastcent.toml"),
    ],
)
def test_settings_in_a_table_or_a_file_of_the_wrong_name(name, heading, told):
    write(name, f"[{heading}]\nkey = 1")
    assert left_out(adapter(RIGHT)) == ([f"{told} not used"] if told else [])


def test_an_empty_interpreter():
    assert left_out(adapter(RIGHT), "--python", "") == ["--python is empty"]


def test_an_entry_point_that_was_edited_and_not_installed_again():
    adapter(RIGHT, "site/money.py")
    write("site/shop-1.dist-info/METADATA", "Name: shop\nVersion: 1")
    write("site/shop-1.dist-info/entry_points.txt", "[lastcent.implementations]\nshop = money")
    for module, told in (
        ("money", []),
        ("new", ["the entry point shop is not installed as declared"]),
    ):
        write(
            "pyproject.toml",
            f'[project.entry-points."lastcent.implementations"]\nshop = "{module}"',
        )
        assert left_out("shop", env={"PYTHONPATH": str(Path("site").absolute())}) == told


@pytest.mark.parametrize(
    "source",
    [
        'export * from "@shop/money";',
        "export const refundClawback = async (x) => "
        '(await import("@shop/money")).refundClawback(x);',
    ],
)
def test_a_stale_copy_in_node_modules(source):
    needs("node")
    right = f'export {{ refundClawback }} from "{(REPO / "examples/node/exact.mjs").as_uri()}";'
    for folder in ("node_modules/@shop/money", "packages/money"):
        write(f"{folder}/package.json", '{"name": "@shop/money", "main": "index.mjs"}')
        write(f"{folder}/index.mjs", right)
    write("adapter.mjs", source)
    assert left_out("adapter.mjs") == []
    write("packages/money/index.mjs", "// edited")
    assert left_out("adapter.mjs") == ["an installed copy was checked"]
    write("apps/web/adapter.mjs", source)
    assert left_out("adapter.mjs", cwd="apps/web") == ["an installed copy was checked"]
    Path("packages/money/index.mjs").rename("packages/money/moved.mjs")
    assert left_out("adapter.mjs") == ["an installed copy was checked"]


@pytest.mark.parametrize(
    "lost", ["exports.journal = () => 0;", "module.exports = { journal: Number };"]
)
def test_a_commonjs_export_that_a_later_one_replaces(lost):
    needs("node")
    right = f'(await import("{(REPO / "examples/node/exact.mjs").as_uri()}")).refundClawback(x)'
    write("a.cjs", f"{lost}\nmodule.exports = {{ refundClawback: async (x) => {right} }};")
    assert left_out("a.cjs") == ["journal not called"]


def test_a_function_with_no_arguments_is_not_taken_for_a_forgotten_rule():
    write("rule.py", RULES + "\n    def main(): print(card_fee(5))")
    write("fees.py", CARD_FEE + "def late_fee(amount): return 2 * amount")
    assert left_out("fees.py", "--oracle", "rule.py") == []


def test_a_rule_that_only_the_configs_last_table_has():
    write("rule.py", RULES)
    adapter(f"allocation = right.allocation\n{CARD_FEE}")
    write("b.py", CARD_FEE + "def late_fee(amount): return 2 * amount")
    tables = '[targets.a]\ntarget = "adapter.py"\n[targets.b]\ntarget = "b.py"'
    write("lastcent.toml", f'{tables}\noracles = ["rule.py"]')
    assert left_out() == ["card_fee of a not checked"]


def test_the_config_of_a_package_behind_the_adapter():
    adapter("allocation = right.allocation", "svc/money.py")
    write("svc/lastcent.toml", "")
    assert left_out(write("outer.py", "from svc.money import *")) == ["svc/lastcent.toml not used"]


def test_a_package_that_a_javascript_module_does_without():
    needs("node")
    write("rule.py", RULES)
    optional = "".join(f"try {{ require('{name}') }} catch {{}}\n" for name in ("fs", "fast-fee"))
    write("fees.cjs", f"{optional}exports.cardFee = (amount) => amount + 30")
    told = left_out("fees.cjs", "--oracle", "rule.py", "--contract", "card-fee")
    assert told == ["checked without fast-fee"]


@pytest.mark.parametrize("trace", ["rule.py", ".lastcent/card-fee/a.json"])
def test_a_function_whose_rule_was_not_loaded(trace):
    write(trace, RULES)
    target = adapter(f"allocation = right.allocation\n{CARD_FEE}")
    assert left_out(target) == ["card_fee of adapter.py not checked"]
