"""Each kind is drawn within its bounds, narrowed, solved through, shrunk and given a schema."""

import pickle
import re
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from zoneinfo import ZoneInfo

import jsonschema
import msgspec
import pytest
from hypothesis import find, settings
from support.choices import rebuilt
from support.fakes import simulate

from lastcent.conformance._contracts.bound import bind
from lastcent.conformance._contracts.own_rules import contract_of
from lastcent.oracles import (
    Choice,
    Day,
    Instant,
    InvalidInput,
    ListOf,
    MapOf,
    Maybe,
    Money,
    Name,
    Number,
    OneOf,
    Text,
    oracle,
)
from lastcent.strategies import cases
from lastcent.strategies._internal import SeededDraw, Sweep

AMOUNT = Money(0, 10**7)
NEW_YORK = ZoneInfo("America/New_York")
MOMENT = Instant("2020-01-01", "2030-12-31", zones=["America/New_York"])
CARD = {"type": Choice("card"), "amount": AMOUNT, "abroad": Choice(False, True)}
PAYMENT = OneOf(CARD, {"type": Choice("bank"), "amount": AMOUNT})
KINDS = {
    "maybe": Maybe(Number(0, 9, places=2)),
    "maybe a record": Maybe({"rows": ListOf(AMOUNT, 0, 20)}),
    "map of names": MapOf(Name(), AMOUNT, 2, 9),
    "map of choices": MapOf(Choice("USD", "EUR", "JPY"), Maybe(AMOUNT), 3, 3),
    "map of numbers": MapOf(Number(1, 12), Text("[a-c]"), 0, 12),
    "map of days": MapOf(Day("2024-01-01", "2024-12-31"), AMOUNT, 0, 5),
    "tagged": ListOf(PAYMENT, 0, 12),
    "signs": OneOf({"op": Choice("+"), "a": AMOUNT}, {"op": Choice("-"), "b": Name()}),
    "untagged": OneOf({"a": AMOUNT}, {"a": Number(0, 1, places=2), "b": Name()}, Choice(None)),
    "scalars": OneOf(AMOUNT, Choice("all"), Day("2024-01-01", "2024-12-31"), ListOf(AMOUNT, 1, 2)),
    "instant": MOMENT,
    "text": Text(r"[A-Z]{2}-\d{2,4}(/[^,]+)?"),
    "lookahead": Text(r"(?=.*\d)(?!0)[a-z0-9]{6}"),
}


def echo(value):
    return 0


def generator(kind, **limits):
    return bind(contract_of(oracle(value=kind)(echo)), {}, limits).generator


def tried(kind, count=300, **limits):
    return [solved.case["value"] for solved in Sweep(generator(kind, **limits), 1).cases(count)]


@pytest.mark.parametrize("name", KINDS)
def test_cases_fit_the_schema_and_can_be_built_again_from_their_choices(name):
    made = generator(KINDS[name])
    schema = jsonschema.Draft202012Validator(msgspec.json.schema(made.oracle.input_type))
    found = [solved.case for solved in Sweep(made, 1).cases(100)]
    assert len(set(map(repr, found))) > 25
    for case in found[::5]:
        schema.validate(case)
        assert rebuilt(made.kind, case) == case


@pytest.mark.parametrize(
    ("kind", "limits", "holds"),
    [
        (Maybe(AMOUNT), {"value_null": False, "max_value": 5}, lambda value: 0 <= value <= 5),
        (MapOf(Name(), AMOUNT, 0, 9), {"min_value": 2, "max_value": 2}, lambda v: len(v) == 2),
        (
            MapOf(Name(), AMOUNT, 1, 9),
            {"value_key_names": "simple", "max_value_item": 3},
            lambda value: "".join(value).isalpha() and max(value.values()) <= 3,
        ),
        (PAYMENT, {"type": ["bank"]}, lambda value: value["type"] == "bank"),
        (PAYMENT, {"max_amount": 7}, lambda value: value["amount"] <= 7),
        (OneOf(AMOUNT, Name()), {"value_kinds": [2]}, lambda value: type(value) is str),
        (MOMENT, {"value_zones": ["UTC"]}, lambda value: value.endswith("+00:00")),
        (MOMENT, {"max_value": "2020-01-02"}, lambda value: value < "2020-01-03"),
        (Text("[a-z]+"), {"max_value": 3}, lambda value: len(value) <= 3),
    ],
)
def test_a_limit_narrows_the_cases(kind, limits, holds):
    assert all(map(holds, tried(kind, 60, **limits)))


@pytest.mark.parametrize(
    ("kind", "limits"),
    [
        (MapOf(Name(), AMOUNT, 1, 9), {"max_value": 10}),
        (OneOf(AMOUNT, Name()), {"value_kinds": [3]}),
        (MOMENT, {"value_zones": ["Asia/Tokyo"]}),
        (MOMENT, {"min_value": "2019-12-31T23:59:59Z"}),
        (Text("[a-z]{3}"), {"max_value": 2}),
    ],
)
def test_a_limit_cannot_widen_a_kind_or_empty_it(kind, limits):
    with pytest.raises(InvalidInput, match=next(iter(limits))):
        generator(kind, **limits)


@pytest.mark.parametrize(
    "make",
    [
        lambda: Text("a^b"),
        lambda: Text(r"[^\s\S]"),
        lambda: Text("("),
        lambda: Text("((a{999}){999}){999}"),
        lambda: Instant("2020-01-01", "2019-01-01"),
        lambda: Instant("2020-01-01", "2021-01-01", zones=["Europe/Nowhere"]),
        lambda: Instant("2020-01-01", "2021-01-01", zones="UTC"),
        lambda: MapOf(Choice(1, 2), AMOUNT, 0, 2),
        lambda: MapOf(Choice("a"), AMOUNT, 2, 2),
        OneOf,
    ],
)
def test_a_kind_with_no_value_is_refused(make):
    with pytest.raises(ValueError):
        make()


def test_the_oracle_gets_python_values():
    seen = []

    @oracle(rates=MapOf(Number(1, 9), Maybe(Number(0, 1, places=2)), 0, 2), at=MOMENT)
    def rule(rates, at):
        seen.append((rates, at))
        return 0

    rule({"1": "0.25", "2": None}, "2024-03-10T03:00:00-04:00")
    assert seen == [({1: Fraction(1, 4), 2: None}, datetime(2024, 3, 10, 7, tzinfo=UTC))]


def test_moments_favour_the_turns_of_their_zone():
    moments = list(map(datetime.fromisoformat, tried(MOMENT, 600)))
    local = [moment.astimezone(NEW_YORK) for moment in moments]
    assert {moment.utcoffset() // timedelta(hours=1) for moment in moments} == {0, -4, -5}
    assert any(moment.fold for moment in local)
    assert any(f"{moment:%m-%d %T}" == "12-31 23:59:59" for moment in local)


@oracle(order=Maybe({"total": AMOUNT}))
def shipping(order):
    return 0 if order is None or order["total"] * 3 >= 1_234_569 else 500


@oracle(balances=MapOf(Name(), AMOUNT, 0, 9))
def is_large(balances):
    return sum(balances.values()) * 3 > 7_654_323


@oracle(payment=PAYMENT)
def fee(payment):
    return payment["type"] == "bank" and payment["amount"] * 7 > 864_192


@oracle(discount=OneOf({"cents": AMOUNT}, {"cents": AMOUNT, "rate": Number(0, 1, places=6)}))
def is_deep(discount):
    return discount.get("rate", 0) * 3 > Fraction(370_371, 10**6)


@oracle(start=MOMENT, end=MOMENT)
def is_late(start, end):
    return end - start > timedelta(hours=37, seconds=11)


@oracle(at=MOMENT)
def business_day(at):
    return at.astimezone(NEW_YORK).date()


@oracle(code=Text(r"[A-Z]{3}-\d{4}"))
def is_staff(code):
    return 1 if code.startswith("VIP") and code.endswith("77") else 0


def gap(case):
    return datetime.fromisoformat(case["end"]) - datetime.fromisoformat(case["start"])


def in_winter_time(case):
    return str((datetime.fromisoformat(case["at"]).astimezone(UTC) - timedelta(hours=5)).date())


NARROW_FAULTS = [
    (shipping, lambda case: case["order"] == {"total": 411_523}, {"order": {"total": 411_523}}),
    (is_large, lambda case: sum(case["balances"].values()) == 2_551_441, None),
    (fee, lambda case: case["payment"] == {"type": "bank", "amount": 123_456}, None),
    (is_deep, lambda case: case["discount"].get("rate") == "0.123457", None),
    (is_late, lambda case: gap(case) == timedelta(hours=37, seconds=11), None),
    (business_day, lambda case: in_winter_time(case) != business_day(**case), None),
    (is_staff, lambda case: re.match("VIP.*77$", case["code"]), {"code": "VIP-0077"}),
]


@pytest.mark.parametrize(("rule", "is_wrong"), [fault[:2] for fault in NARROW_FAULTS])
def test_the_solver_reaches_a_narrow_case_through_each_kind(rule, is_wrong):
    sweep = Sweep(bind(contract_of(rule), {}, {}).generator, 1)
    assert any(is_wrong(solved.case) for solved in sweep.cases(1000))


@pytest.mark.seeds
@pytest.mark.parametrize(("rule", "is_wrong", "smallest"), NARROW_FAULTS)
def test_right_code_passes_and_a_narrow_fault_fails(rule, is_wrong, smallest):
    contract = contract_of(rule)
    assert simulate(contract, lambda case: rule(**case)).verdict == "pass"

    def target(case):
        return 1 / 0 if is_wrong(case) else rule(**case)

    result = simulate(contract, target, cases=400, shrink_time=1 if smallest else 0)
    assert result.verdict == "fail"
    assert smallest in (None, result.failures[0].input)


@pytest.mark.seeds
@pytest.mark.parametrize(
    ("kind", "fails", "smallest"),
    [
        (MapOf(Name(), AMOUNT, 0, 9), lambda v: max(v.values(), default=0) > 70, {"a": 71}),
        (ListOf(PAYMENT, 0, 9), lambda v: "bank" in str(v), [{"type": "bank", "amount": 0}]),
        (OneOf(Name(), AMOUNT), lambda value: type(value) is int and value > 70, 71),
        (MOMENT, lambda value: value[5:7] == "07", "2020-07-01T00:00:00+00:00"),
        (Text(r"[A-Z]+-\d+"), lambda value: "7" in value, "A-7"),
    ],
)
def test_a_failure_shrinks(kind, fails, smallest):
    contract = contract_of(oracle(value=kind)(echo))
    result = simulate(contract, lambda case: int(fails(case["value"])))
    assert result.failures[0].input == {"value": smallest}


def test_a_pass_needs_the_situations_of_the_kinds():
    situations = generator({"tip": Maybe(AMOUNT), "by": PAYMENT, "at": MOMENT}).situations()
    assert len(situations) == 2 + 2 + 3
    assert generator(Maybe(AMOUNT), value_null=False).situations() == []


@pytest.mark.seeds
def test_hypothesis_draws_and_shrinks_them():
    rule = oracle(value=MapOf(Text("[a-z]{2}"), Maybe(MOMENT), 0, 3))(echo)
    quickly = settings(database=None, derandomize=True)
    found = find(cases(rule), lambda case: any(case["value"].values()), settings=quickly)
    assert found == {"value": {"aa": "2020-01-01T00:00:00+00:00"}}


@pytest.mark.parametrize("name", KINDS)
def test_each_part_of_a_case_can_be_set_within_its_kind(name):
    made, draw = generator(KINDS[name]), SeededDraw(1)
    case = max((solved.case for solved in Sweep(made, 1).cases(5)), key=lambda case: len(str(case)))
    knobs = made.knobs(draw, case)
    assert knobs
    for knob in knobs:
        if knob.sort == "text":
            assert made.changed(case, knob.path, knob.redraw(draw))
        else:
            same = made.changed(case, knob.path, knob.write(knob.steps))
            assert made.kind.read(same.case) == made.kind.read(case)
            assert made.changed(case, knob.path, knob.write(knob.low))


def test_a_kind_that_has_drawn_values_can_still_be_narrowed():
    rows = ListOf({"rate": Number(0, 99, places=3)}, 1, 20)
    assert not rows.breach_by(rows.fresh(SeededDraw(1)))
    made = generator(rows, max_rate="1", rate_places=1)
    rates = [row["rate"] for seed in range(30) for row in made.drawn(SeededDraw(seed))["value"]]
    assert len(set(rates)) > 5 and all(re.fullmatch(r"0(\.\d)?|1(\.0)?", rate) for rate in rates)


@pytest.mark.parametrize("name", KINDS)
def test_a_kind_that_is_in_use_can_be_sent_to_a_job(name):
    kind = KINDS[name]
    kind.wire_type()
    assert pickle.loads(pickle.dumps(kind)).fresh(SeededDraw(1)) == kind.fresh(SeededDraw(1))
