"""An answer is read by the type that its contract declares."""

from decimal import Decimal
from typing import Any, Literal

import msgspec
import pytest

from lastcent.conformance._contracts.answers import Malformed, conformed

RESULTS = list[Literal["ok", "rejected"] | int]


def read(answer_type, right, given):
    oracle = type("Plugin", (), {"answer_type": answer_type, "fields": {"value": None}})()
    return conformed(oracle, ("value",), right, given)["value"]


@pytest.mark.parametrize(
    ("answer_type", "right", "given", "meant"),
    [
        (dict[str, int], {"a": 1, "b": 2}, {"b": "2", "a": Decimal("1.0")}, {"a": 1, "b": 2}),
        (dict[str, int], {"a": 1}, {"c": "2"}, {"c": 2}),
        (dict[str, int], {}, {}, {}),
        (dict[str, int], {"value": 1}, {"value": "1"}, 1),
        (list[int], [], ["1"], [1]),
        (list[tuple[str, int]], [("1", 2)], [["1", "2"], ["3", "4"]], [("1", 2), ("3", 4)]),
        (list[int | None], [], ["5", None], [5, None]),
        (RESULTS, ["ok", 5], ["rejected", "5", "ok", "7"], ["rejected", 5, "ok", 7]),
        (Any, [1], ["1"], [1]),
    ],
)
def test_an_answer_of_the_declared_type_is_read(answer_type, right, given, meant):
    assert read(answer_type, right, given) == meant


@pytest.mark.parametrize(
    ("answer_type", "right", "given", "told"),
    [
        (dict[str, int], {}, {"a": "one"}, r"value\.a to be a whole number"),
        (dict[str, int], {"a": 1}, [1], "an object"),
        (list[int], [], [True], r"value\[0\] to be a whole number"),
        (list[int | None], [], [[]], "a whole number or null"),
        (RESULTS, [5], ["ok"], "a whole number"),
        (list[msgspec.defstruct("Row", ["net"])], [], [{}], "net is missing"),
    ],
)
def test_an_answer_of_another_type_is_malformed(answer_type, right, given, told):
    with pytest.raises(Malformed, match=told):
        read(answer_type, right, given)
