"""Coverage, steering, suspects and edits, with a real worker and the engine in this process."""

import json
import sys
from pathlib import Path

import pytest
from support import needs, write

from lastcent.conformance._clock import Clock
from lastcent.conformance._contracts.registry import find_contract, load_oracles
from lastcent.conformance._run.check import check_contract
from lastcent.conformance._settings.binding import bind_contracts
from lastcent.conformance._settings.settings import resolve_settings
from lastcent.conformance._targets.python_worker.edits import edits_for
from lastcent.conformance._targets.transports import open_target
from lastcent.conformance._watch.source import safe_lines
from lastcent.conformance._watch.watch import Interference
from lastcent.reports import Report, render

pytestmark = pytest.mark.unmeasured

RULE = """
    from lastcent.oracles import Choice, Money, Number, oracle

    @oracle(price=Money(-10**9, 10**9), units=Number(1, 1000), plan=Choice("basic", "plus", "pro"))
    def fee(price, units, plan):
        return price * units * {"basic": 30, "plus": 24, "pro": 17}[plan] // 1000
"""
RIGHT = """\
POINTS = {"basic": 30, "plus": 24, "pro": 17}


def fee(price, units, plan):
    gross = price * units
    points = POINTS[plan]
    return gross * points // 1000
"""
POINTS = "    points = POINTS[plan]\n"


def with_lines(*lines):
    """The right code, with these lines from line 7 on."""
    return RIGHT.replace(POINTS, POINTS + "".join(f"    {line}\n" for line in lines))


@pytest.fixture(autouse=True)
def _no_rule_left_loaded():
    yield
    load_oracles(())


def checked(source, name="fees.py", rule=RULE, **options):
    write(name, source)
    given = {"target": name, "oracles": [str(write("rule.py", rule))], "seed": 1, "no_save": True}
    settings = resolve_settings({**given, "cases": 99, "shrink_time": 0, **options})
    load_oracles(settings.oracles)
    bound, clock = bind_contracts(settings, [find_contract("fee")])["fee"], Clock()
    target = open_target(settings.address, ["fee"], settings, clock)
    return check_contract(bound, [target], settings, clock)


def failures_of(source, **options):
    return checked(source, **{"cases": 400, "shrink_time": 600, **options}).failures


UNREACHED = with_lines("if plan == 'legacy':", "    points = 0", "    return 0")
DEAD_ELSE = with_lines("if units:", "    pass", "else:", "    return 0")


def test_coverage_counts_the_functions_that_were_entered_and_names_lines_that_never_ran():
    result = checked(UNREACHED + "\n\ndef unused():\n    return 1\n")
    assert result.verdict == "pass"
    assert (result.coverage.run, result.coverage.total) == (4, 6)
    assert result.coverage.not_run == {"fees.py": [8, 9]}


@pytest.mark.parametrize(
    ("source", "percent", "verdict"),
    [
        (UNREACHED, 66, "pass"),
        (UNREACHED, 67, "inconclusive"),
        (UNREACHED.replace("'legacy':", "'legacy':  # pragma: no cover"), 100, "pass"),
        (DEAD_ELSE.replace("else:", "else:  # pragma: no cover"), 100, "pass"),
        (DEAD_ELSE.replace("if units:", "if units:  # pragma: no cover"), 100, "inconclusive"),
    ],
)
def test_a_figure_under_cover_is_inconclusive(source, percent, verdict):
    assert checked(source, cover=percent).verdict == verdict


def test_no_watch_gives_no_coverage_and_no_steering():
    result = checked(RIGHT, no_watch=True)
    assert result.verdict == "pass" and result.coverage is None and "steering" not in result.sources


@pytest.mark.parametrize("padding", ["", f"'{'x' * 200_000}'"], ids=["small", "large"])
def test_a_module_that_a_call_imports_is_watched_from_its_first_call(padding):
    write("late.py", f"""\
        seen = []
        def once():
            if not seen:
                seen.append(1)
            if len(seen) > 1:
                raise ValueError
        {padding}""")  # fmt: skip
    assert checked(with_lines("import late", "late.once()")).coverage.not_run == {"late.py": [6]}


def test_a_library_is_watched_only_when_it_is_named():
    library = write("site-packages/sums.py", UNREACHED)
    source = (
        "import sys\nsys.path.append('site-packages')\nimport sums\nfee = lambda *a: sums.fee(*a)"
    )
    assert checked(source).coverage is None
    assert checked(source, watch=[str(library.parent)]).coverage.not_run == {str(library): [8, 9]}


def test_javascript_has_coverage_and_suspects():
    needs("node")
    source = """\
        const POINTS = { basic: 30n, plus: 24n, pro: 17n };
        export function fee(price, units, plan) {
          if (plan === "legacy") return 0;
          const scaled = BigInt(price) * BigInt(units) * POINTS[plan];
          if (plan === "pro" && units > 900) {
            return 7;
          }
          return scaled / 1000n - (scaled % 1000n < 0n ? 1n : 0n);
        }
        function unused() {
          return 1;
        }
    """
    result = checked(source, "fees.mjs", cases=400, shrink_time=600)
    assert (result.coverage.total, result.coverage.not_run) == (5, {"fees.mjs": [3]})
    assert [(found.file, found.line) for found in result.failures[0].suspects] == [("fees.mjs", 6)]


STRICT = """\
import decimal, traceback
decimal.getcontext().traps[decimal.Inexact] = decimal.getcontext().traps[decimal.FloatOperation] = 1
POINTS = {"basic": 30, "plus": 24, "pro": 17}
log = []

class Loud:
    def __init__(self, name, truth=True):
        log.append(name)
        self.name, self.truth = name, truth
    def __bool__(self):
        log.append("?" + self.name)
        return self.truth
    def __lt__(self, other):
        return Loud(self.name + "<" + other.name, other.truth)
    def __getitem__(self, key):
        return 1 // 0
    def __hash__(self):
        raise AssertionError

def fee(price, units, plan):
    "Its docstring."
    log.clear()
    if Loud("a") < Loud("b") < Loud("c", False) < Loud("d") or Loud("e", False) and Loud("f"):
        return None
    assert log == "a b a<b ?a<b c b<c ?b<c e ?e".split() and fee.__doc__ == "Its docstring."
    try:
        Loud("g")[
            units]
    except ZeroDivisionError as error:
        assert [frame.lineno for frame in traceback.extract_tb(error.__traceback__)] == [27, 16]
    assert decimal.Decimal(units) < decimal.Decimal("1e-40").scaleb(80) and len(locals()) == 3
    return price * units * POINTS[plan] // 1000
"""
PYTHONS = [sys.executable, *map(str, sorted(Path.home().glob(".pyenv/versions/3.*/bin/python")))]


@pytest.mark.parametrize(
    "python", [PYTHONS[0], *(pytest.param(path, marks=pytest.mark.real) for path in PYTHONS[1:])]
)
def test_watching_keeps_the_order_of_evaluation_tracebacks_and_the_decimal_context(python):
    result = checked(STRICT, python=python)
    assert result.verdict == "pass" and result.sources["steering"] > 10
    assert result.coverage.not_run == {"fees.py": [24]}


def test_a_failure_that_only_watching_causes_is_no_failure():
    with pytest.raises(Interference):
        checked(with_lines("assert fee.__code__ is CODE") + "CODE = fee.__code__\n")


def test_a_file_whose_source_is_gone_runs_as_it_is():
    result = checked(RIGHT + "open(__file__, 'w').write('def (')\n")
    assert result.verdict == "pass" and result.coverage is None


@pytest.mark.parametrize(
    "condition",
    [
        "gross * 3 - units == 48_210_977",
        "gross % 9973 == 4211 and gross > 10**6",
        "plan == 'pro' and 731_400 < gross // 7 < 731_900 and units > 600",
        "min(gross, 5_555_557) == max(gross, 5_555_555)",
        "{('plus', 313): 1, ('pro', 777): 1}.get((plan, units)) and gross > 1000",
    ],
)
def test_steering_finds_an_edge_that_only_the_target_has(condition):
    source = with_lines(f"if {condition}:", "    points += 100")
    assert checked(source, cases=1000).failures[0].found_by == "steering by the target's code"


def test_steering_tries_the_targets_own_words_and_never_its_secrets():
    rule = RULE.replace(
        'Choice("basic", "plus", "pro")', 'Choice("basic", "plus", "pro"), note=Name()'
    )
    lines = (
        "if price == DOOR_PIN or note == PASSWORD:",
        "    return 1",
        "if note in VIPS:",
        "    1 / 0",
    )
    head = "DOOR_PIN = 731_942\nPASSWORD = 'swordfish'\nVIPS = {'Gibraltar'}\n"
    source = (head + with_lines(*lines)).replace("units, plan)", "units, plan, note)")
    rule = rule.replace("units, plan)", "units, plan, note)").replace("Money,", "Money, Name,")
    result = checked(source, rule=rule, cases=400)
    assert [failure.input["note"] for failure in result.failures] == ["Gibraltar"]
    assert result.coverage.not_run == {"fees.py": [11]}


def test_the_suspect_is_the_line_that_only_failing_cases_run():
    (failure,) = failures_of(with_lines("if units > 950:", "    points += 100"))
    assert (failure.suspects[0].file, failure.suspects[0].line) == ("fees.py", 8)
    assert failure.source["fees.py"]["8"].strip() == "points += 100"
    assert not any(found.edit for found in failure.suspects)


def test_with_nothing_that_stands_out_there_is_no_suspect_and_one_fault_is_one_failure():
    source = with_lines("if gross > 10**6:", "    return gross * points // 1001")
    (failure,) = failures_of(
        source.replace("// 1001", "// 1000").replace("* units", "* (units + 1)")
    )
    assert failure.suspects == []


@pytest.mark.parametrize(
    ("source", "line", "mended"),
    [
        (RIGHT.replace('"plus": 24', '"plus": 42'), 1, RIGHT.splitlines()[0]),
        (
            with_lines("key = price", "MEMO.setdefault(key, gross)", "gross = MEMO[key]")
            + "MEMO = {}",
            7,
            "    key = (price, units)",
        ),
        (with_lines("if gross + units == 77_001:", "    gross *= 9"), 8, None),
    ],
    ids=["a cell", "a key", "an edge"],
)
def test_locate_gives_an_edit_that_mends_the_code_and_writes_nothing(source, line, mended):
    (failure,) = failures_of(source, locate=True)
    best = failure.suspects[0]
    old, new = (text[1:] for text in best.edit.splitlines()[3:])
    assert best.line == line and new == (mended or new) and Path("fees.py").read_text() == source
    assert checked(source.replace(old, new), cases=600).verdict == "pass"


def test_a_condition_over_several_lines_can_be_switched_off():
    source = with_lines("if bool(units) and (", "    bool(price)", "):", "    points = 0")
    path = str(write("fees.py", source))
    lines = {"".join(edit[3:]) for edit in edits_for({path: [7]})}
    assert "    if False and bool(units) and (" in lines


def test_a_harmless_wrong_answer_does_not_hide_a_costly_one():
    lines = "if -90_000 < gross < -80_000:", "    gross = -gross", "elif plan == 'plus':"
    source = with_lines(*lines, "    return gross * points // 1000 + 1")
    costly, harmless = failures_of(source)
    assert costly.actual > 0 > costly.expected and harmless.actual == harmless.expected + 1
    assert [found.suspects[0].line for found in (costly, harmless)] == [8, 10]


def test_a_case_that_runs_two_faults_does_not_make_them_one():
    lines = (
        "fee = gross * points // 1000",
        "if abs(price) < 5000:",
        "    fee += 1",
        "if units == 137:",
    )
    found = failures_of(with_lines(*lines, "    fee = -fee", "return fee"))
    assert [failure.suspects[0].line for failure in found] == [11, 9]


def test_where_no_edit_mends_the_code_locate_names_a_line_whose_edit_comes_near():
    (failure,) = failures_of(RIGHT.replace("30", "31").replace("24", "25"), locate=True)
    assert failure.suspects[0].line == 1 and not any(found.edit for found in failure.suspects)


def test_one_fault_that_spoils_either_of_two_fields_is_one_failure():
    rule = RULE.replace("return price * units * {", "return {'a': max(price, 0), 'b': units} if {")
    source = """\
        def fee(price, units, plan):
            if 400 < units < 450:
                price = units = 0
            return {"a": max(price, 0), "b": units}
    """
    (failure,) = failures_of(source, rule=rule.replace("// 1000", "else 0"))
    assert failure.suspects[0].line == 3


def test_the_html_report_shows_the_source_without_its_secrets():
    lines = "if units > 950:", "    api_key = 'hunter2'", "    points += 100", "if not units:"
    result = checked(with_lines(*lines, "    return '<b>'"), cases=400, shrink_time=600)
    report = Report(verdict="fail", seed=1, results=[result])
    page = render(report, "html")
    assert '<span class="marked"><i>9</i>        points += 100' in page
    assert '<span class="marked"><i>11</i>        return &#39;&lt;b&gt;&#39;' in page
    assert "hunter2" not in page + json.dumps(render(report, "json"))


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ('rate = RATES["gold"] * 0.029  # per sale', None),
        ("if pin == 4821 or n > 10:", "if pin == *** or n > 10:"),
        ('client("sk_live_abc", 30)', "client(***, 30)"),
        ('url = "postgres://shop:hunter@db/shop"', "url = ***"),
        ("card = 4111111111111111  # my password is fish", "card = ***  ***"),
        ('SECRETS = [\n  "fish",\n]\nx = "fish"', 'SECRETS = [\n  ***,\n]\nx = "fish"'),
        ('token = """a\nb"""\nx = 1', "token = ***\n\nx = 1"),
    ],
)
def test_what_could_be_a_secret_is_hidden_in_a_line_of_source(source, shown):
    assert safe_lines(source, ".py") == (shown or source).split("\n")
