"""The commerce oracles, against published figures, two other implementations and their laws."""

import json
import random
from datetime import date, timedelta
from itertools import product

import commerce_with_decimal
import commerce_with_fractions
import pytest
from support import REPO
from support.commerce import (
    AGEING,
    BET,
    COMMERCE,
    CONVERSION,
    INVOICE,
    MINOR,
    POINTS,
    RETURNS,
    RULES,
    everyday,
    function,
    generator,
    go_together,
    right,
    swept,
)

from lastcent.conformance._contracts.answers import gives, named
from lastcent.oracles import InvalidInput

FIGURES = [
    pytest.param(path.stem, json.loads(line), id=f"{path.stem}-{number}")
    for path in sorted((REPO / "tests" / "figures").glob("*.jsonl"))
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
]


def every_set_of_rules(contract):
    sets = (
        dict(zip(RULES[contract], values, strict=True))
        for values in product(*RULES[contract].values())
    )
    return list(filter(go_together, sets))


def some_sets_of_rules(contract):
    """The default, and then others until every value of every rule has been in one."""
    first, *others = every_set_of_rules(contract)
    random.Random(1).shuffle(others)
    chosen, seen = [], set()
    for rules in (first, *others):
        if not rules.items() <= seen:
            chosen.append(rules)
            seen |= rules.items()
    return chosen


def short(value):
    return ",".join(map(str, value.values())) if isinstance(value, dict) else None


def ruled(*contracts):
    sets = [(contract, rules) for contract in contracts for rules in some_sets_of_rules(contract)]
    return pytest.mark.parametrize(("contract", "rules"), sets, ids=short)


def published_parts(answer, expected):
    if isinstance(expected, dict):
        return {key: answer[key] for key in expected}
    if isinstance(expected, list):
        return [None if part is None else own for own, part in zip(answer, expected, strict=True)]
    return answer


@pytest.mark.parametrize(("contract", "figure"), FIGURES)
def test_a_published_figure(contract, figure):
    answer = right(contract, figure["input"], **figure["rules"])
    assert published_parts(answer, figure["expected"]) == figure["expected"]


def cross_check(contract, rules, cases):
    oracle = generator(contract, rules).oracle
    for case in cases:
        answer = named(oracle, oracle.answer(case))
        assert [law.text for law in oracle.laws(case, answer) if not law.holds] == [], case
        assert all(step.text for step in oracle.explain(case))
        for module in (commerce_with_fractions, commerce_with_decimal):
            other = named(oracle, function(module, contract)(case, **rules))
            assert other == answer or rules.get("method") == "any", (module.__name__, case)
            assert gives(oracle, tuple(oracle.fields), case, other), (module.__name__, case)


@ruled(*COMMERCE)
def test_two_other_implementations_agree_and_the_laws_hold(contract, rules):
    cross_check(contract, rules, [solved.case for solved in swept(contract, 60, rules)])


@pytest.mark.seeds
@pytest.mark.parametrize("contract", COMMERCE)
def test_they_agree_under_every_set_of_rules(contract):
    for seed, rules in enumerate(every_set_of_rules(contract)):
        cases = [solved.case for solved in swept(contract, 20, rules, seed=seed)]
        # The other implementations take seconds over a long case.
        cross_check(contract, rules, [case for case in cases if len(json.dumps(case)) < 700])


@pytest.mark.parametrize("contract", COMMERCE)
def test_the_rules_and_their_defaults_are_as_stated(contract):
    rules = generator(contract).oracle.rules
    defaults = {key: getattr(rules, key) for key in rules.__struct_fields__}
    assert defaults == {key: values[0] for key, values in RULES[contract].items()}


@pytest.mark.parametrize("contract", COMMERCE)
def test_a_law_catches_an_answer_that_is_far_off(contract):
    oracle = generator(contract).oracle
    answer = named(oracle, oracle.answer(oracle.example))
    field = list(answer)[contract == BET]
    answer[field] = [-9999] * len(answer[field]) if type(answer[field]) is list else -9999
    assert not all(law.holds for law in oracle.laws(oracle.example, answer))


def cases_of(contract):
    return [solved.case for solved in everyday(contract)[:40]]


def minus(text):
    return text[1:] if text.startswith("-") else f"-{text}"


@ruled(INVOICE)
def test_lines_may_change_order_and_signs_may_turn(contract, rules):
    for case in cases_of(contract):
        plain, mirror = {**case, "discount": 0}, {**rules, "negatives": "mirror"}
        backwards = {**plain, "lines": case["lines"][::-1]}
        assert right(contract, backwards, **rules) == right(contract, plain, **rules)
        lines = [
            line | {"quantity": minus(line["quantity"]), "amount_off": -line["amount_off"]}
            for line in case["lines"]
        ]
        credit = right(contract, {**case, "lines": lines, "discount": -case["discount"]}, **mirror)
        charge = right(contract, case, **mirror)
        assert credit.pop("by_rate") == [[-net, -tax] for net, tax in charge.pop("by_rate")]
        assert credit == {field: -amount for field, amount in charge.items()}


@ruled(RETURNS)
def test_returns_on_one_line_never_change_another(contract, rules):
    for case in cases_of(contract):
        whole = right(contract, case, **rules)
        own = [number for number, (line, _) in enumerate(case["returns"]) if line == 0]
        alone = right(contract, {**case, "returns": [case["returns"][n] for n in own]}, **rules)
        assert alone == {field: [amounts[n] for n in own] for field, amounts in whole.items()}


@ruled(CONVERSION)
def test_a_conversion_never_falls_and_is_mirrored(contract, rules):
    for case in cases_of(contract):
        amount, mirror = case["amount"], {**rules, "negatives": "mirror"}
        answers = [right(contract, {**case, "amount": amount + up}, **rules) for up in (-1, 0, 1)]
        assert answers == sorted(answers)
        opposite = right(contract, {**case, "amount": -amount}, **mirror)
        assert opposite == -right(contract, case, **mirror)


@ruled(MINOR)
def test_text_that_is_read_back_does_not_change(contract, rules):
    for case in cases_of(contract):
        answer = right(contract, case, **rules)
        assert right(contract, {**case, "amount": answer["text"]}, **rules) == answer


@ruled(BET)
def test_legs_may_change_order_a_loss_never_pays_and_sizes_add_up(contract, rules):
    for case, answer, _ in swept(contract, 25, rules):
        first, *others = case["legs"]
        assert right(contract, {**case, "legs": [*others, first]}, **rules) == answer
        lost = {**case, "legs": [first | {"result": "lose", "tied": 1}, *others]}
        assert right(contract, lost, **rules)["payout"] <= answer["payout"]
        if rules["stake_per"] == "line":
            apart = [
                right(contract, {**case, "sizes": [k]}, **rules)["payout"] for k in case["sizes"]
            ]
            assert abs(sum(apart) - answer["payout"]) < len(apart)


@ruled(POINTS)
def test_reads_and_undone_commands_leave_no_trace(contract, rules):
    for case in cases_of(contract):
        pairs = list(zip(case["commands"], right(contract, case, **rules), strict=True))
        kept = [
            (command, result)
            for command, result in pairs[:-1]
            if command["op"] in ("earn", "redeem") or (command["op"] == "refund" and result)
        ] + pairs[-1:]
        commands = [command for command, _ in kept]
        assert right(contract, {"commands": commands}, **rules) == [result for _, result in kept]

        before = [command for command in commands if command["op"] != "balance"]
        read = {"op": "balance", "day": before[-1]["day"] if before else 0}
        balance = right(contract, {"commands": [*before, read]}, **rules)[-1]
        there_and_back = [
            {"op": op, "day": read["day"], key: "undone", "amount": balance // 2 + 1}
            for op, key in (("redeem", "id"), ("refund", "of"))
        ]
        assert (
            right(contract, {"commands": [*before, *there_and_back, read]}, **rules)[-1] == balance
        )


@ruled(AGEING)
def test_rows_may_change_order_later_ones_do_nothing_and_buckets_merge(contract, rules):
    for case in cases_of(contract):
        answer = right(contract, case, **rules)
        later = str(date.fromisoformat(case["as_of"]) + timedelta(1))
        invoices = [{"id": "later", "date": later, "due": later, "amount": 7}, *case["invoices"]]
        credits = [{"date": later, "amount": 1, "invoice": invoices[-1]["id"]}, *case["credits"]]
        longer = {**case, "invoices": invoices[::-1], "credits": credits[::-1]}
        assert right(contract, longer, **rules) == answer
        first, second, *rest = answer["buckets"]
        merged = right(contract, {**case, "edges": case["edges"][1:]}, **rules)
        assert merged["buckets"] == [first + second, *rest]


@pytest.mark.parametrize(
    ("gross", "tax", "is_accepted"),
    [
        ([1159, 1158, 1159], [193, 193, 193], True),
        ([1164, 1156, 1156], [187, 196, 196], True),
        ([1165, 1155, 1156], [193, 193, 193], False),
        ([1159, 1159, 1159], [193, 193, 193], False),
        ([1159, 1158, 1159], [200, 186, 193], False),
        ([1159, 2317], [193, 386], False),
    ],
)
def test_method_any_accepts_what_keeps_the_laws_and_stays_near(gross, tax, is_accepted):
    oracle = generator(RETURNS, {"method": "any"}).oracle
    given = {"net": [a - b for a, b in zip(gross, tax, strict=True)], "tax": tax, "gross": gross}
    assert gives(oracle, tuple(given), oracle.example, given) == is_accepted
    assert not gives(oracle, tuple(given), oracle.example, given | {"net": gross})


def changed(value, path, new):
    if not path:
        return new
    copy = value.copy()
    copy[path[0]] = changed(value[path[0]], path[1:], new)
    return copy


@pytest.mark.parametrize(
    ("contract", "path", "value", "named_field"),
    [
        (INVOICE, ("lines",), [], "lines"),
        (INVOICE, ("lines", 0, "price"), "-1", r"lines\[0\].price"),
        (INVOICE, ("lines", 0, "quantity"), 3.0, r"lines\[0\].quantity"),
        (INVOICE, ("lines", 0, "percent_off"), "100.01", r"lines\[0\].percent_off"),
        (INVOICE, ("lines", 1, "amount_off"), 500, r"lines\[1\].amount_off"),
        (INVOICE, ("lines", 1, "amount_off"), -1, r"lines\[1\].amount_off"),
        (INVOICE, ("lines", 1, "quantity"), "-1", "discount"),
        (INVOICE, ("discount",), 1847, "discount"),
        (RETURNS, ("lines", 0, "discount"), 2998, r"lines\[0\].discount"),
        (RETURNS, ("lines", 0, "quantity"), 0, r"lines\[0\].quantity"),
        (RETURNS, ("returns", 2, 0), 1, r"returns\[2\]\[0\]"),
        (CONVERSION, ("source", "rate"), "0.00", "source.rate"),
        (CONVERSION, ("target", "code"), "USD", "target.code"),
        (MINOR, ("amount",), "1,000.00", "amount"),
        (MINOR, ("amount",), "1e3", "amount"),
        (MINOR, ("amount",), "1.\n", "amount"),
        (BET, ("sizes",), [2, 1], "sizes"),
        (BET, ("sizes",), [3], "sizes"),
        (BET, ("each_way",), False, r"legs\[1\].result"),
        (BET, ("legs", 0, "price"), "1", r"legs\[0\].price"),
        (BET, ("legs", 0, "deduction"), "25", r"legs\[0\].deduction"),
        (BET, ("legs", 0, "terms"), "4/1", r"legs\[0\].terms"),
        (BET, ("legs", 1, "result"), "void", r"legs\[1\].tied"),
        (POINTS, ("commands", 2, "day"), 4, r"commands\[2\].day"),
        (POINTS, ("commands", 0, "expires"), 0, r"commands\[0\].expires"),
        (POINTS, ("commands", 3, "of"), "r2", r"commands\[3\].of"),
        (POINTS, ("commands", 3), {"op": "redeem", "day": 12, "id": "r1", "amount": 1}, "id"),
        (AGEING, ("edges",), [0, 0], "edges"),
        (AGEING, ("as_of",), "2023-02-29", "as_of"),
        (AGEING, ("invoices", 1, "id"), "a", r"invoices\[1\].id"),
        (AGEING, ("invoices", 0, "due"), "2024-01-30", r"invoices\[0\].due"),
        (AGEING, ("credits", 2, "date"), "2024-04-31", r"credits\[2\].date"),
    ],
)
def test_an_invalid_input_names_its_field(contract, path, value, named_field):
    with pytest.raises(InvalidInput, match=named_field):
        right(contract, changed(generator(contract).oracle.example, path, value))


@pytest.mark.parametrize(
    ("contract", "rules"),
    [
        (RETURNS, {"prorate": "discount", "method": "per-unit"}),
        (RETURNS, {"prorate": "discount", "method": "per-return"}),
        (CONVERSION, {"rate_places": 4, "base_places": 3}),
    ],
)
def test_rules_that_do_not_go_together_are_refused(contract, rules):
    with pytest.raises(InvalidInput, match="does not go with"):
        generator(contract, rules)


@pytest.mark.parametrize("contract", COMMERCE)
def test_every_rule_value_and_limit_is_on_the_contracts_page(contract):
    page = (REPO / "docs" / "contracts" / f"{contract}.md").read_text(encoding="utf-8")
    words = {*RULES[contract], *generator(contract).limits.__struct_fields__} - {"fields"}
    words |= {
        value for values in RULES[contract].values() for value in values if type(value) is str
    }
    words -= {"half-up", "half-even", "half-down", "floor", "ceil"}
    assert [word for word in words if f"`{word}`" not in page and f"**{word}**" not in page] == []
