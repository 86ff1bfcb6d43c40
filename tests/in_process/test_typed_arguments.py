"""A Python target gets each argument in its annotated type, and kinds follow from those types."""

import json
import os
import sys

import pytest
from support import write
from support.opened import opened
from support.packages import python_of

from lastcent import oracles
from lastcent.conformance import CannotRun
from lastcent.conformance._clock import Clock
from lastcent.conformance._io.strict_json import loads
from lastcent.conformance._settings.settings import resolve_settings
from lastcent.conformance._targets.python_worker.answers import Shape, written
from lastcent.conformance._targets.python_worker.arguments import Arguments, types_of
from lastcent.conformance._targets.signatures import Signature
from lastcent.conformance._targets.transports import read_signature
from lastcent.oracles._internal import kinds

TYPES = """
import collections.abc, dataclasses, enum, functools, sys, typing
from datetime import date, datetime, timezone
from decimal import Decimal
from fractions import Fraction
from typing import Annotated, Literal, NamedTuple, NewType, Optional, TypedDict, Union
import attrs, msgspec, pydantic

Price = NewType("Price", Decimal)
Tier = enum.Enum("Tier", "GOLD SILVER")
Mode = enum.Enum("Mode", {"UP": "half-up", "EVEN": "half-even"})
@dataclasses.dataclass(frozen=True)
class Line:
    price: "Decimal"
    quantity: int = 1
@dataclasses.dataclass
class Node:
    due: date
    children: "list[Node]"
class Leg(NamedTuple):
    price: Decimal
    tier: Tier
@attrs.define
class Fee:
    _price: Decimal
class Row(TypedDict):
    price: Decimal
class Packed(msgspec.Struct):
    price: Decimal
class Card(pydantic.BaseModel, strict=True):
    kind: Literal["card"]
    price: Decimal = pydantic.Field(alias="unitPrice", gt=0, le=50)
@dataclasses.dataclass
class Cash:
    kind: Literal["cash"]
    price: Fraction
"""


@pytest.fixture
def types(monkeypatch):
    module = type(json)("shop_types")
    monkeypatch.setitem(sys.modules, "shop_types", module)
    exec(TYPES, vars(module))
    return vars(module)


def function(types, parameters, body="x"):
    exec(f"def fee({parameters}): return {body}", types)
    return types["fee"]


def received(target, data, **options):
    return Arguments(target, ["x"], spread=True).call(**options)({"x": data})


@pytest.mark.parametrize("quote", [str, repr], ids=["plain", "as text"])
@pytest.mark.parametrize(
    ("annotation", "data", "value"),
    [
        ("Decimal", "1.50", "Decimal('1.50')"),
        ("Price", 5, "Decimal(5)"),
        ("Fraction", "0.25", "Fraction(1, 4)"),
        ("list[float]", ["0.1", 3, 2**53 + 1], "[0.1, 3.0, 2**53 + 1]"),
        ("date", "2024-02-29", "date(2024, 2, 29)"),
        ("datetime", "2024-02-29T00:00:00Z", "datetime(2024, 2, 29, tzinfo=timezone.utc)"),
        ("list[Tier]", ["GOLD", "silver", 1], "[Tier.GOLD, Tier.SILVER, Tier.GOLD]"),
        ("Mode", "half-even", "Mode.EVEN"),
        ("collections.abc.Sequence[Line]", [{"price": "1"}], "[Line(Decimal(1))]"),
        ("tuple[Leg, ...]", [["2", "GOLD"]], "(Leg(Decimal(2), Tier.GOLD),)"),
        ("tuple[date, int]", ["2024-01-01", 1], "(date(2024, 1, 1), 1)"),
        ("Fee", {"price": "2"}, "Fee(Decimal(2))"),
        ("Row", {"price": "2"}, "{'price': Decimal(2)}"),
        ("Packed", {"price": "2"}, "Packed(Decimal(2))"),
        ("Card", {"kind": "card", "price": "2"}, "Card(kind='card', unitPrice=Decimal(2))"),
        ("Card | Cash", {"kind": "cash", "price": "2"}, "Cash('cash', Fraction(2))"),
        ("dict[int, Optional[Decimal]]", {"1": None, "2": "3"}, "{1: None, 2: Decimal(3)}"),
        ("Annotated[Decimal, 'net'] | None", "2", "Decimal(2)"),
        (
            "Node",
            {"due": "2024-01-01", "children": [{"due": "2024-01-02", "children": []}]},
            "Node(date(2024, 1, 1), [Node(date(2024, 1, 2), [])])",
        ),
    ],
)
def test_an_argument_arrives_in_its_annotated_type(types, quote, annotation, data, value):
    target = function(types, f"x: {quote(annotation)}")
    assert repr(received(target, data)) == repr(eval(value, types))


@pytest.mark.parametrize(
    ("parameter", "data"),
    [
        ("x", "1.50"),
        ("x: str | Decimal", "1.50"),
        ("x: Decimal | int", 5),
        ("x: int", "5"),
        ("x: dict", {"price": "1"}),
        ("x: list[typing.Any]", ["1"]),
        ("x: Decimal", "5/2"),
        ("x: date", 19_000),
        ("x: Mode", "floor"),
        ("x: 'the amount, in cents'", 5),
        ("x: 'list[Unknown]'", ["1"]),
        ("x: Decimal = 1", None),
    ],
)
def test_other_data_arrives_as_it_is(types, parameter, data):
    assert repr(received(function(types, parameter), data)) == repr(data)


def test_a_wrapper_gets_the_inner_types_only_if_it_passes_everything_on(types):
    inner, wraps = function(types, "x: date"), types["functools"].wraps
    converting = wraps(inner)(lambda x: inner(types["date"].fromisoformat(x)))
    passing = wraps(inner)(lambda *arguments: inner(*arguments))
    for target in (converting, passing, types["functools"].cache(inner)):
        assert received(target, "2024-02-29").day == 29


def test_with_no_oracle_null_stands_for_a_default(types):
    target = function(types, "x: Decimal = Decimal(7)")
    assert received(target, None, null_is_default=True) == 7


@pytest.mark.parametrize("version", ["3.9", "3.13", "3.14"])
def test_annotations_that_only_a_type_checker_could_read(version):
    lazy = "" if version == "3.14" else "from __future__ import annotations"
    line = f"""
        {lazy}
        import dataclasses, typing
        if typing.TYPE_CHECKING:
            import decimal
        @dataclasses.dataclass
        class Line:
            price: decimal.Decimal | None
    """
    source = f"""
        {lazy}
        from typing import TYPE_CHECKING
        if TYPE_CHECKING:
            from decimal import Decimal as Amount
            from .line import Line
        def allocation(total: Amount | None, weights: list[Line]): return repr([total, weights])
    """
    write("shop/__init__.py", "")
    write("shop/line.py", line)
    with opened(write("shop/till.py", source), python=python_of(version)) as target:
        answers = target.call({"total": 1, "weights": [{"price": "0.5"}]})
    assert answers == ["[Decimal('1'), [Line(price=Decimal('0.5'))]]"]


def signature(types, parameters):
    description = json.loads(json.dumps(types_of(function(types, parameters, "0")).described()))
    return Signature("fee", description)


@pytest.mark.parametrize(
    ("parameter", "source"),
    [
        ("subtotal: int", "Money(0, 1_000_000_000)"),
        ("term_months: int", "Number(0, 360)"),
        ("days_late: int", "Number(0, 1000)"),
        ("price_per_day: int", "Money(0, 1_000_000_000)"),
        ("periods_per_year: int", "Number(0, 360)"),
        ("days_in_month: int", "Number(0, 1000)"),
        ("day_of_month: int", "Number(1, 31)"),
        ("rate_per_year: float", "Number(0, 1, places=4)"),
        ("days: Annotated[int, msgspec.Meta(ge=2000)]", "Number(2000, 3000)"),
        ("refund: Annotated[int, msgspec.Meta(lt=0)]", "Money(-1_000_000_001, -1)"),
        ("amount: str", "Number(0, 10_000_000, places=2)"),
        ("price: float", "Number(0, 10_000_000, places=2)"),
        ("tax_rate: Decimal", "Number(0, 1, places=4)"),
        ("mode: Mode", 'Choice("half-up", "half-even")'),
        ("tier: Optional[Tier]", 'Maybe(Choice("GOLD", "SILVER"))'),
        ("note: Literal['say \"x\"\\n', 2]", "Choice('say \"x\"\\n', 2)"),
        ("flags: dict[str, bool]", "MapOf(Name(), Choice(False, True), 0, 12)"),
        ("due: tuple[date]", '(Day("1999-01-01", "2101-12-31"),)'),
        ("card: Card", '{"kind": Choice("card"), "unitPrice": Number("0.01", 50, places=2)}'),
    ],
)
def test_each_type_has_a_kind_that_suits_money(types, parameter, source):
    assert list(signature(types, parameter).chosen.values()) == [source]


def test_a_parameter_with_a_default_is_also_tried_without_or_else_left_alone(types):
    found = signature(types, "at: datetime, mode: Mode = Mode.UP, log=None, db: object = None")
    assert {name: type(kind) for name, kind in found.input_kinds({}).items()} == {
        "at": kinds.Instant,
        "mode": kinds.Maybe,
    }


def test_a_skeleton_imports_only_public_names_whatever_its_choices_say(types):
    found = signature(types, "plan: Literal['flat(2)', 'Path(a)']")
    assert found.skeleton("inputs").startswith("from lastcent.oracles import Choice, inputs\n")


def test_limits_widen_the_chosen_ranges(types):
    limits = {"min_price": "-5", "price_places": "3", "max_lines": 40, "max_quantity": "5000"}
    lines = signature(types, "lines: list[Line]").input_kinds(limits)["lines"]
    assert not lines.breach_by([{"price": "-4.125", "quantity": 5000}] * 40)
    assert lines.breach_by([{"price": "-5.001", "quantity": 1}])


@pytest.mark.parametrize("parameter", ["basket", "basket: list[object]", "basket: Node"])
def test_a_type_that_cannot_be_made_gets_inputs_to_paste(types, parameter):
    with pytest.raises(CannotRun, match="fee: basket ") as raised:
        signature(types, f"rate: Decimal, {parameter}").input_kinds({})
    skeleton = str(raised.value).partition("\n\n")[2]
    given = {}
    scope = {**vars(kinds), "inputs": lambda **kinds: given.update(kinds) or id}
    exec(skeleton.partition("\n")[2], scope)
    assert list(given) == ["rate", "basket"] and oracles.Money is type(given["basket"])


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("m.py", "def fee(net, rate, log=0): 1 / 0\ndef lastcent_setup(): 1 / 0"),
        ("m.mjs", "export const fee = ({ net, rate, log = f(1, 2) }) => null.x"),
    ],
)
def test_reading_a_signature_calls_nothing(name, source):
    settings = resolve_settings({"target": f"{write(name, source)}:fee"})
    assert list(read_signature(settings.address, settings, Clock()).lacking) == ["net", "rate"]


METHODS = """
class Base:
    def fee(self, net: Decimal): return self.rate * net
class Plain(Base):
    def __init__(self, rate: Decimal): self.rate = rate
class Preset(Base):
    def __init__(self, rate: Decimal = Decimal(3)): self.rate = rate
@dataclasses.dataclass
class Record(Base):
    rate: Decimal = Decimal(3)
"""


@pytest.mark.parametrize(
    ("owner", "own"), [("Plain", True), ("Record", True), ("Preset", False)], ids=str
)
def test_a_method_gets_an_object_that_its_constructor_made(types, owner, own):
    exec(METHODS, types)
    method = types[owner].fee
    case = {"self": {"rate": "3"}, "net": "2"} if own else {"net": "2"}
    assert list(types_of(method, types[owner]).parts) == list(case)
    assert Arguments(method, list(case), True, types[owner]).call()(case) == 6


VALUES = """
class Money:
    __slots__ = "_cents", "owner"
    def __init__(self, cents): self._cents, self.owner = cents, self
"""


@pytest.mark.parametrize(
    ("value", "same", "other"),
    [
        ("Money(1)", "Money(1)", "Money(2)"),
        ("{'b', 'a', 1}", "frozenset([1, 'a', 'b'])", "{'a', 1}"),
        ("(n for n in [1, 2])", "Leg(1, Decimal('2.0'))", "[2, 1]"),
        ("{(1, 2): Tier.GOLD}", "{(1, 2): Tier.GOLD}", "{(1, 2): Tier.SILVER}"),
        ("[float('nan'), 0.5]", "[Decimal('NaN'), Fraction(1, 2)]", "[float('inf'), 0.5]"),
        ("Fraction(1, 3)", "Fraction(2, 6)", "1 / 3"),
        ("7**9000", "Fraction(7**9000)", "7**9000 + 1"),
        ("Decimal('1e-500')", "Decimal('10e-501')", "Decimal('2e-500')"),
        ("date(2024, 3, 1) - date(2024, 2, 1)", "(date.max - date.min) * 0 + 29 * DAY", "DAY"),
        ("[b'a', object(), lambda: 1]", "[b'a', object(), lambda: 1]", "[b'b', object(), len]"),
    ],
)
def test_with_no_oracle_any_value_can_be_compared(types, value, same, other):
    exec(f"{VALUES}\nDAY = date(1, 1, 2) - date(1, 1, 1)", types)
    shape = Shape([], [], [], any_value=True)
    texts = [written(eval(source, types), shape) for source in (value, same, other)]
    first, second, third = (loads(text.encode()) for text in texts)
    assert first == second != third and "raises" not in str(texts)


def test_a_module_says_how_it_was_called():
    write("src/shop/__init__.py", "")
    write("src/shop/till.py", "def allocation(weights, *, total: float): pass")
    with opened("src/shop/till.py") as target:
        (call,), (root,) = target.loaded.calls.values(), target.loaded.roots
    assert (call["module"], call["placed"], call["named"]) == ("shop.till", ["weights"], ["total"])
    assert root == os.path.abspath("src")
