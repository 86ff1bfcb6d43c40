"""A pass needs every branch in an own rule's file to have run, unless something switches it off."""

import runpy

import pytest
from support import write
from support.fakes import simulate

from lastcent.conformance._contracts.own_rules import contracts_in
from lastcent.oracles._internal import excused_lines

HEAD = "from fractions import Fraction\nfrom lastcent.oracles import *\n"

HOLDS = """
COMMAND = {
    "op": Choice("deposit", "authorise", "capture", "void"),
    "id": Name(),
    "of": Name(),
    "amount": Money(1, 10**6),
}

@oracle(commands=ListOf(COMMAND, 1, 30))
def rule(commands):
    require(len({command["id"] for command in commands}) == len(commands))
    balance, holds, captured = 0, {}, set()
    for command in commands:
        op, amount, hold = command["op"], command["amount"], command["of"]
        if op == "deposit":
            balance += amount
        elif op == "authorise":
            if amount <= balance:
                holds[command["id"]], balance = amount, balance - amount
        elif op == "capture":
            if amount < holds.get(hold, 0):
                holds[hold] -= amount
                captured.add(hold)
        elif hold in holds:
            if hold in captured:
                balance += holds.pop(hold) - 1  # A late void costs a cent.
            else:
                balance += holds.pop(hold)
    return balance
"""


def checked(text, target_text=None, **options):
    path = write("rule.py", HEAD + text).resolve()
    target = runpy.run_path(write("target.py", HEAD + (target_text or text)))["rule"].__wrapped__
    rules = options.get("rules", {})
    (contract,) = contracts_in(path)
    return simulate(contract, lambda case: target(**case, **rules), shrink_time=0, **options)


def fee(condition, rules="", way="return 0"):
    return f"""
@oracle(amount=Money(0, 10**6))
def rule(amount{rules and ", *, " + rules}):
    if {condition}:
        {way}
    return amount // 50
"""


@pytest.mark.seeds
def test_right_code_passes_a_rule_whose_branches_need_earlier_commands():
    assert checked(HOLDS, cases=200).verdict == "pass"


def test_a_branch_that_needs_earlier_commands_of_the_same_name_is_reached():
    assert checked(HOLDS, HOLDS.replace("pop(hold) - 1", "pop(hold)"), cases=200).verdict == "fail"


@pytest.mark.parametrize(
    ("kind", "condition"),
    [
        ("Name()", "value == 'northern-trading-company'"),
        ("Text('[A-Z]{3}-[0-9]{4}')", "value.startswith('VIP') and value.endswith('77')"),
    ],
)
def test_a_branch_on_particular_text_is_reached(kind, condition):
    text = f"@oracle(value={kind})\ndef rule(value):\n    return 0 if {condition} else len(value)\n"
    assert checked(text).verdict == "pass"


def test_a_branch_that_never_ran_is_inconclusive_and_its_line_is_named():
    result = checked(fee("amount > 10**7"))
    assert result.verdict == "inconclusive" and "rule.py, line 7" in result.reason


@pytest.mark.seeds
def test_a_rule_or_a_limit_that_has_nothing_to_do_with_it_excuses_nothing():
    result = checked(fee("amount > 10**7", "waived=False"), limits={"max_amount": 10**5})
    assert result.verdict == "inconclusive"


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (fee("amount > 10**7", way="raise ValueError"), {}),
        (fee("amount > 10**7", way="return 0  # pragma: no cover"), {}),
        (fee("amount > 10**5"), {"limits": {"max_amount": 10**4}}),
        (fee("waived", "waived=False"), {}),
        (fee("cap is not None and amount > cap", "cap=None"), {"rules": {}}),
        (fee("amount < least", "least=0"), {}),
        (fee("plan == 'staff' and waived", "plan='basic', waived=False"), {}),
        (fee("share > 0", "share=Fraction(0)"), {}),
    ],
)
def test_a_branch_that_is_switched_off_or_excused_does_not_stop_a_pass(text, options):
    assert checked(text, **options).verdict == "pass"


@pytest.mark.parametrize(
    ("lines", "excused"),
    [
        (["if a:  #", "    b", "", "    c", "else:", "    d"], {1, 2, 3, 4}),
        (["if (a and", "        b == '#'):  #", "    c", "d"], {2, 3}),
        (["if (", "    a  #", "):", "    b", "c"], {2, 4}),
        (["if a:", "    #", "    b", "c"], {2, 3}),
        (["if a:  #", '    """', "text", '    """', "    b", "c"], {1, 2, 3, 4, 5}),
        (["def f():", "#    if a:  #", "    b"], set()),
        (["#", "a"], {1}),
        (["try:", "    a", "except E:  #", "    b", "else:", "    c"], {3, 4}),
        (["if a ?? b:  #", "    c"], {1}),
    ],
)
def test_a_pragma_excuses_its_line_and_the_block_that_it_opens(lines, excused):
    source = "\n".join(line + " pragma: no cover" * line.endswith("#") for line in lines)
    assert excused_lines(source) == excused
