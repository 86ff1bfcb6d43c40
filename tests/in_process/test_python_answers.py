"""An answer may come in any of Python's usual types."""

import dataclasses
import datetime
import enum
import json
from collections import deque, namedtuple
from decimal import Decimal
from fractions import Fraction
from types import SimpleNamespace

import attrs
import msgspec
import numpy
import pydantic
import pytest
from support import PARLAY, REFUND, write
from support.opened import opened

from lastcent.conformance._contracts.registry import find_contract
from lastcent.conformance._targets.modules import shape_of
from lastcent.conformance._targets.python_worker.answers import Shape, written

CLAWBACK = {"claws": [1, 2], "balance": 3, "debt": 0}
RECORDS = {
    "named tuple": lambda names: namedtuple("Answer", names),
    "dataclass": lambda names: dataclasses.make_dataclass("Answer", names),
    "attrs": lambda names: attrs.make_class("Answer", names, slots=True),
    "msgspec": lambda names: msgspec.defstruct("Answer", names),
    "pydantic": lambda names: pydantic.create_model("A", **dict.fromkeys(names, (object, ...))),
}


def sent(value, oracle=REFUND):
    oracle = find_contract(oracle).oracle if isinstance(oracle, str) else oracle
    return json.loads(written(value, Shape(**shape_of(oracle))), parse_float=Decimal)


@pytest.mark.parametrize("make", RECORDS.values(), ids=RECORDS)
def test_a_record_is_laid_out_as_the_contract_asks(make):
    assert sent(make(list(CLAWBACK)[::-1])(**CLAWBACK)) == CLAWBACK
    factor, payout = find_contract(PARLAY).oracle.fields
    assert sent(make([payout, factor])(**{factor: "1.5", payout: 3}), PARLAY) == ["1.5", 3]

    class Nested:
        fields, raced, example, basis = {"rows": None}, False, {}, "oracle"
        under = lambda rules: SimpleNamespace(answer=lambda case: [])  # noqa: E731
        answer_type = list[msgspec.defstruct("Row", ["net", "tax"])]

    assert sent([make(["tax", "net"])(tax=1, net=2)], Nested) == [{"net": 2, "tax": 1}]


def test_a_named_tuple_with_other_names_is_still_a_list():
    assert sent(namedtuple("Pair", "shown cents")("1.5", 3), PARLAY) == ["1.5", 3]


@pytest.mark.parametrize(
    ("value", "plain"),
    [
        (numpy.array([[1, 2**62 + 1]]), [[1, 2**62 + 1]]),
        ([numpy.int32(1), numpy.float64(2.0**70), numpy.str_("a")], [1, 2**70, "a"]),
        (enum.Enum("Result", {"OK": "ok"}).OK, "ok"),
        ([enum.StrEnum("Result", "OK").OK, enum.IntEnum("Cents", "A").A, Decimal(2)], ["ok", 1, 2]),
        ({enum.Enum("Key", {"A": "a"}).A: Fraction(4, 2)}, {"a": 2}),
        (pydantic.RootModel[list[int]]([1]), [1]),
        (deque([range(2)]), [[0, 1]]),
        ([Fraction(-5, 4), Fraction(1, 3), 0.1], [Decimal("-1.25"), "1/3", Decimal("0.1")]),
        (datetime.datetime(2024, 2, 29, tzinfo=datetime.UTC), "2024-02-29T00:00:00+00:00"),
        (datetime.date(2024, 2, 29), "2024-02-29"),
    ],
)
def test_other_types_give_their_exact_values(value, plain):
    assert sent(value, "allocation") == plain


def test_any_other_type_is_named_with_what_to_do():
    assert sent([1, {2}], "allocation") == [
        1,
        {"unsendable": "the type set; convert it to an int, str, list or dict"},
    ]
    write("till.py", "class Money: pass\ndef refund_clawback(x): return Money()")
    with opened("till.py") as target:
        (reply,) = target.call({}, contract=REFUND)
    assert "the type Money; convert it to" in reply["unsendable"]


def test_a_generator_gives_a_list_or_its_error():
    write("till.py", "def allocation(total, weights): yield from (total // w for w in weights)")
    with opened("till.py") as target:
        parts, error = target.call({"total": 4, "weights": [1, 2]}, {"total": 4, "weights": [0]})
    assert parts == [4, 2] and error.kind == "error" and "ZeroDivisionError" in error.message
