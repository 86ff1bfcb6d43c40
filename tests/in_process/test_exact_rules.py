"""An own rule is exact, or it is refused: however its code is reached, loaded or installed."""

import importlib
import json
import math
import operator
import os
import random
import sys
import textwrap
from decimal import Decimal, localcontext
from fractions import Fraction
from pathlib import Path

import pytest
from support import write

from lastcent.conformance import CannotRun
from lastcent.conformance._contracts.own_rules import contract_of, contracts_in
from lastcent.oracles import InvalidInput, Money, oracle, rounded
from lastcent.oracles._exact import Exact
from lastcent.oracles._internal import OracleMistake, class_form
from lastcent.oracles._own_rules import ownership

HEAD = """\
import dataclasses, decimal, enum, functools, importlib, json, math, operator, statistics, types
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext
from fractions import Fraction
from lastcent.oracles import *
"""


@pytest.fixture(autouse=True)
def no_module_stays(monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(Path.cwd())
    yield
    for name in ("rule", "helpers", "shop", "shop.fees", "library"):
        sys.modules.pop(name, None)


def by_the_flag():
    (contract,) = contracts_in(Path("rule.py").absolute())
    return lambda a: contract.oracle.under({}).answer({"a": a})


def as_imported():
    importlib.invalidate_caches()
    return importlib.import_module("rule").fee


def fee_of(body, top="", load=as_imported):
    body = textwrap.indent(body if "return" in body else f"return {body}", "    ")
    write("rule.py", f"{HEAD}{top}\n@oracle(a=Money(-10**20, 10**20))\ndef fee(a):\n{body}\n")
    return load()


BOTH_WAYS = pytest.mark.parametrize("load", [by_the_flag, as_imported])

# Each wraps the function `{f}` in a way of reaching it, and names the result `{g}`.
PATHS = [
    "@dataclasses.dataclass(slots=True)\nclass C{g}:\n f: object\nc{g} = C{g}({f})\n"
    "def {g}(a): return c{g}.f(a)",
    "def {g}(a): return globals()['{f}'[:2] + '{f}'[2:]](a)",
    "@functools.singledispatch\ndef {g}(a): return {f}(a)",
    "{g} = functools.partial({f})",
    "n{g} = types.SimpleNamespace(f={f})\n{g} = lambda a: n{g}.f(a)",
    "{g} = functools.cache({f})",
    "def {g}(a): return next(map({f}, [a]))",
    "class C{g}:\n def __init__(s, a): s.__a = a\n @property\n def p(s): return {f}(s.__a)\n"
    "{g} = lambda a: C{g}(a).p",
    "{g} = (lambda: (lambda a: {f}(a)))()",
    "def {g}(a): return eval('{f}(a)')",
]
# Each gives the formula `{e}` a home, and names it `f0`.
HOMES = [
    "def f0(a): return {e}",
    "f0 = lambda a: ({e}) if a or not a else 0",
    "from helpers import f as f0",
    "def f0(a):\n import helpers\n return helpers.f(a)",
    "def f0(a): return importlib.import_module('helpers').f(a)",
    "from shop import f as f0",
    "def f0(a): return eval('{e}')",
    "exec('def f0(a): return {e}')",
]


def formula(draw, depth=3):
    """Return random arithmetic on `a` as a user writes it, and the same in Fractions."""
    if not depth:
        text = draw.choice(["a", "a", "49", "7", "0.029", "100.0", "1e3"])
        return text, "Fraction(a)" if text == "a" else f"Fraction('{text}')"
    (left, exact_left), (right, exact_right) = formula(draw, depth - 1), formula(draw, depth - 1)
    divisor = draw.choice([3, 49, 100])
    form = draw.choice(
        ["({0} + {1})", "({0} * {1})", "({0} - {1} / {2})", "(min({0}, 500) / {2})"]
        + ["({0} // {2})", "({0} % {2})", "({0} * {2} ** -1)", "operator.truediv({0}, {2})"]
    )
    exact = form.format(exact_left, exact_right, f"Fraction({divisor})")
    return form.format(left, right, divisor), exact


@pytest.mark.parametrize("seed", range(32))
def test_however_a_helper_is_reached_the_answer_is_that_of_fractions(seed):
    draw = random.Random(seed)
    written, exact = (f"math.floor({text} * 147)" for text in formula(draw))
    helper = f"import math, operator\ndef f(a): return {written}"
    write("helpers.py", helper)
    write("shop/__init__.py", "from .fees import f")
    write("shop/fees.py", helper)
    wrappers = [
        path.format(f=f"f{n}", g=f"f{n + 1}") for n, path in enumerate(draw.sample(PATHS, 3))
    ]
    top = "\n".join([HOMES[seed % len(HOMES)].format(e=written), *wrappers])
    fee = fee_of("f3(a)", top, by_the_flag if seed // len(HOMES) % 2 else as_imported)
    names = {"math": math, "operator": operator, "Fraction": Fraction}
    for a in (1, 49, -147, *(draw.randrange(10**20) for _ in range(5))):
        assert fee(a) == eval(exact, names | {"a": a}), (written, a)


@pytest.mark.parametrize("seed", range(4))
def test_exact_numbers_work_as_fractions_do(seed):
    draw = random.Random(seed)
    operations = [operator.add, operator.sub, operator.mul, operator.truediv, operator.mod]
    ours, theirs = Exact(1, 3), Fraction(1, 3)
    for _ in range(150):
        top, bottom = (
            draw.choice([-1, 1]) * draw.randint(1, 10 ** draw.choice([1, 40])) for _ in "ab"
        )
        mine, other = draw.choice([(top, top), (Exact(top, bottom), Fraction(top, bottom))])
        operation, order = draw.choice(operations), draw.choice([1, -1]) if theirs else 1
        for test in (operator.lt, operator.eq, operator.ge, operator.floordiv):
            assert test(*(ours, mine)[::order]) == test(*(theirs, other)[::order])
        ours, theirs = operation(*(ours, mine)[::order]), operation(*(theirs, other)[::order])
        for read in (hash, round, math.floor, math.ceil, int, abs, lambda x: round(x**2, 2)):
            assert read(ours) == read(theirs)


@BOTH_WAYS
def test_what_a_file_works_out_as_it_loads_is_exact(load):
    top = "def net(p): return int(p * (1 - 7 / 100))\nTABLE = [net(2000), rounded(0.5, 'half-up')]"
    assert fee_of("TABLE", top, load)(0) == [1860, 1]


@pytest.mark.parametrize(
    "body",
    [
        "with localcontext(rounding=ROUND_HALF_UP):\n return str(round(Decimal(a) * RATE, 0))",
        "int(Decimal(-a) // 300)",
        "str(Decimal(a) * Decimal('0.01'))",
        "str(Decimal(a) / 8), str(Decimal(a) / 3), str(Decimal(-a) / 3 // 7)",
        "str((Decimal(a) / 3).quantize(Decimal('0.01'), rounding=ROUND_HALF_UP))",
        "str((Decimal(-a) / 10**6).quantize(Decimal('0.01')))",
        "str((a * RATE).to_integral_value(decimal.ROUND_FLOOR)), str(round(Decimal(a) / 7, 3))",
        "str(sum([RATE, a], Decimal(0))), f'{a * RATE:,.0f}', str(RATE ** -2)",
        "f'{a / 100}', f'{a / 8:>9.2f}', f'{a:.1f}', f'{a / 4000:.0%}', str(Fraction(a, 8))",
        "'%05d|%-8.2f|%s%%' % (a, a / 8, 'x'), '{:_.3f} {n}'.format(a * 2.5, n=a)",
        "str(date(2024, 1, 1) + timedelta(a % 99 / 2)), timedelta(a % 9).total_seconds()",
    ],
)
@pytest.mark.parametrize("top", ["", "decimal.getcontext().rounding = decimal.ROUND_UP"])
def test_decimals_and_text_are_what_their_author_sees(body, top):
    fee = fee_of(body, f"{top}\nRATE = Decimal('0.029')", by_the_flag)
    with localcontext():
        plain = as_imported().__wrapped__
        for a in (500, 1250, 1):
            assert fee(a) == json.loads(json.dumps(plain(a)))


BIG = 10**19 + 1


@pytest.mark.parametrize(
    ("body", "a", "right"),
    [
        ("Decimal(a) / 3 * 3", 1, 1),
        ("'%.2f' % (a / 1000), f'{a:.1f}'", BIG, ["10000000000000000.00", f"{BIG}.0"]),
        ("f'{a / 100}'", BIG, "100000000000000000.01"),
        ("math.fsum([a, 0.1, 0.9]), math.floor(statistics.mean([a, a + 1]))", BIG, [BIG + 1, BIG]),
        ("math.fmod(a, 7), math.fmod(-a, 0.3)", BIG, [BIG % 7, Decimal("-0.2")]),
        ("a * 0.029, a / 100.0, a * 1e6", 1000, [29, 10, 10**9]),
        ("a * 0.100000000000000000001", 10**20, Decimal("10000000000000000000.1")),
        ("Decimal(0.03) * a, Decimal(str(a / 3)) * 3", 100, [3, 100]),
        ("(a * 0.029).quantize(Decimal(1), ROUND_HALF_UP)", 500, 15),
        ("json.loads('[0.07]')[0] * a, float('0.07') * a", 100, [7, 7]),
        ("dataclasses.make_dataclass('Due', ['net'])(a)", 5, {"net": 5}),
        ("math.sqrt(a * a), a ** 0.5 * a ** 0.5 > a - 1", BIG, [BIG, True]),
    ],
)
def test_what_would_go_through_a_float_is_exact(body, a, right):
    assert fee_of(body)(a) == right


@pytest.mark.parametrize("body", ["'%d' % (a, a)", "'%d %d' % (a,)", "'%d%%%d' % a"])
def test_a_format_with_the_wrong_count_of_values_is_a_mistake_as_it_is_in_python(body):
    with pytest.raises(ValueError, match="TypeError"):
        fee_of(body)(1)


@BOTH_WAYS
def test_a_quotient_that_is_unused_or_hidden_is_no_mistake(load):
    top = "a = MONTHLY = Decimal(1) / 12\nthird = lambda: (lambda a: a / 3)"
    assert fee_of("third()(a) * 3, MONTHLY * 12", top, load)(BIG) == [BIG, 1]


@BOTH_WAYS
def test_a_float_that_is_hidden_as_the_file_loads_is_refused(load):
    with pytest.raises((CannotRun, OracleMistake), match="rule.py, line 6: .* is a float"):
        fee_of("SCALE", "SCALE = int(math.log(2) * 100)", load)(1)


def test_a_rule_with_no_source_is_refused():
    space = {}
    exec("def thirds(a): return min(a, 500) / 3", space)
    with pytest.raises(OracleMistake, match="no source file"):
        oracle(a=Money(0, 9))(space["thirds"])(1)


def test_a_module_is_run_again_without_its_tests_or_what_comes_after_the_call():
    top = "import pytest\ndef ran(what): open('ran', 'a').write(what)\ntest_x = [ran('t'), pytest]"
    write("rule.py", f"{HEAD}{top}\nfee = oracle(a=Money(0, 9))(lambda a: a / 8)\nfee(1)\nran('e')")
    assert as_imported()(1) == Decimal("0.125") and Path("ran").read_text() == "te"


def install(folder, name, source, came_from=None):
    write(f"{folder}/{name}/__init__.py", source)
    write(f"{folder}/{name}-1.dist-info/RECORD", f"{name}/__init__.py,,")
    if came_from:
        record = {"url": Path(came_from).absolute().as_uri(), "dir_info": {}}
        write(f"{folder}/{name}-1.dist-info/direct_url.json", json.dumps(record))
    sys.path.insert(0, str(Path(folder).absolute()))


def test_the_users_own_package_is_exact_once_it_is_installed():
    install("env/site-packages", "shop", "def f(a): return int(min(a, 1) / 49 * 49)", ".")
    assert fee_of("shop.f(a)", "import shop", by_the_flag)(5) == 1


LIBRARY = """
import datetime, math
HALF = 1 / 2
def share(a): return math.floor(a / 49 * 49)
def scaled(a): return int(0.29 * a)
def days(a): return datetime.timedelta(days=a % 9).days + isinstance(HALF, float)
def kind(a): return [str(a), isinstance(a, int)]
def append(items, a): items.append(a + 1)
class Plan:
    def __init__(self, price): self.price = price
    def share(self): return share(self.price)
    get = share
RATE = 0.029
"""


@pytest.mark.parametrize("folder", ["vendor", "env/site-packages"])
def test_a_library_is_not_rewritten_and_cannot_hide_a_float(folder):
    install(folder, "library", LIBRARY, came_from="/elsewhere")
    body = "b = []\nappend(b, a)\nreturn share(a), Plan(a).share(), days(a), kind(a), b"
    assert fee_of(body, "from library import *", by_the_flag)(1) == [1, 1, 2, ["1", True], [2]]
    with pytest.raises(CannotRun, match="rule.py, line 9: .* 0.29 is a float"):
        fee_of("scaled(a)", "from library import *", by_the_flag)


def test_a_librarys_method_is_exact_under_a_common_name():
    install("vendor", "library", LIBRARY, came_from="/elsewhere")
    assert fee_of("Plan(a).get()", "from library import *", by_the_flag)(1) == 1


def test_a_librarys_float_means_its_digits_as_the_default_of_a_house_rule():
    install("vendor", "library", LIBRARY, came_from="/elsewhere")
    rule = "@oracle(a=Money(0, 9999))\ndef fee(a, *, rate=RATE): return a * rate"
    write("rule.py", f"{HEAD}from library import RATE\n{rule}")
    assert by_the_flag()(1000) == 29


def test_the_standard_library_is_known_through_a_symbolic_link():
    Path("python").symlink_to(Path(os.__file__).parent)
    linked = Path("python").absolute()
    assert not ownership.is_users(linked / "calendar.py", linked, Path("rule.py").absolute())


@pytest.mark.parametrize(
    ("mode", "results"),
    [
        ("half-up", [-3, -2, 2, 3]),
        ("half-down", [-2, -2, 2, 2]),
        ("toward-zero", [-2, -2, 2, 2]),
        ("away-from-zero", [-3, -3, 3, 3]),
        ("toward-minus", [-3, -3, 2, 2]),
        ("toward-plus", [-2, -2, 3, 3]),
        ("half-toward-plus", [-2, -2, 2, 3]),
    ],
)
def test_each_mode_says_what_happens_below_zero(mode, results):
    assert [rounded(Fraction(tenths, 10), mode) for tenths in (-25, -21, 21, 25)] == results


def test_each_way_of_a_test_is_a_site_with_its_line():
    @oracle(a=Money(0, 99))
    def fee(a):
        if a > 200:
            raise ValueError(a)
        if a > 100:  # pragma: no cover
            return 1 if a % 2 else 2
        if a > 50:
            a += 1
        return a

    sites = [site for site in class_form(fee).source.sites if site.kind == "branch"]
    first = fee.__wrapped__.__code__.co_firstlineno
    assert {site.file for site in sites} == {__file__} == {contract_of(fee).files[0]}
    assert [(site.line - first, site.only_raises, site.no_cover) for site in sites] == [
        *((3, True, False), (5, False, True), (6, False, False)),
        *((5, False, True), (5, False, True), (7, False, False)),
    ]


def test_a_long_loop_is_exact_and_notes_only_short_figures():
    @oracle(a=Money(0, 99))
    def accrued(a):
        for _ in range(200):
            a += max(a, 0) * 0.0637 / 365
        return rounded(a * 10**40, "half-even"), rounded(a - a + 2.5, "half-even")

    answer, notes = class_form(accrued).under({}).solve({"a": 7})
    assert answer == [round(7 * (1 + Fraction("0.0637") / 365) ** 200 * 10**40), 2]
    assert max(getattr(left, "denominator", 1) for _, left, _ in notes) <= 2**512


def test_one_rule_may_call_another_with_its_own_numbers():
    top = (
        "@oracle(x=Number(0, 9, places=2))\ndef third(x): return rounded(x / 3, 'floor', places=2)"
    )
    assert fee_of("third(a / 8), third('1')", top)(4) == [Decimal("0.16"), Decimal("0.33")]


def test_a_long_range_that_is_left_early_is_within_the_allowance():
    @oracle(a=Money(0, 99))
    def first_above(a):
        for n in range(10**9):
            if n > a:
                return n
        return None

    ruled = class_form(first_above).under({})
    ruled.allowance = 20
    assert ruled.answer({"a": 5}) == 6
    with pytest.raises(InvalidInput):
        ruled.answer({"a": 50})


def test_a_method_that_only_another_rule_names_needs_no_case():
    top = """
class Tariff:
    def fee(self, a): return 1 if a else 2
    def refund(self, a): return 3 if a else 4
"""
    fee_of("Tariff().fee(a)", top)
    sites = class_form(as_imported()).source.sites
    assert [site.no_cover for site in sites if site.kind == "branch"] == [False, False, True, True]
