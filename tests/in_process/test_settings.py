"""How flags, a named target's table and the config's top level come together."""

from pathlib import Path

import pytest
from support import ALLOCATION, REFUND, write

from lastcent.conformance import CannotRun
from lastcent.conformance._settings.binding import bind_named
from lastcent.conformance._settings.settings import resolve_each_target, resolve_settings
from lastcent.conformance._triage.repeat import for_a_shell

CONFIG = """\
cases = 500
python = "venv/bin/python"
header = "Authorization: $TOKEN"
hints = "prices.go"

[refund-clawback.rules]
rounding = "ceil"
shortfall = "forgive"

[targets.eu]
target = "eu/loyalty.py"
contracts = ["refund-clawback"]
hints = "eu/limits.go"

[targets.eu.refund-clawback.rules]
rounding = "floor"

[targets.web]
url = "http://127.0.0.1:1/money"
contracts = ["allocation", "refund-clawback"]
cases = 50
"""


@pytest.fixture(autouse=True)
def config(in_a_folder_of_its_own):
    write("lastcent.toml", CONFIG)


def rules(settings):
    return bind_named(REFUND, settings).declared("rules")


def test_the_top_level_gives_each_target_its_defaults():
    eu, web = resolve_each_target({})
    assert [(s.address.label, s.cases) for s in (eu, web)] == [("eu", 500), ("web", 50)]
    assert rules(eu) == {"rounding": "floor", "shortfall": "forgive"}
    assert rules(web) == {"rounding": "ceil", "shortfall": "forgive"}
    assert (eu.address.python, eu.address.headers) == (str(Path.cwd() / "venv/bin/python"), ())
    assert (web.address.python, web.address.headers) == (None, ("Authorization: $TOKEN",))
    assert eu.seed == web.seed


def test_flags_win_over_a_targets_own_table():
    flags = {"cases": 7, "python": "pypy", "rules": {f"{REFUND}.rounding": "half-even"}}
    eu, web = resolve_each_target(flags)
    assert (eu.cases, web.cases, eu.address.python, web.address.python) == (7, 7, "pypy", None)
    assert rules(eu)["rounding"] == rules(web)["rounding"] == "half-even"


def test_lists_of_files_add_up_and_each_path_starts_where_it_was_written(monkeypatch):
    top = Path.cwd()
    Path("below").mkdir()
    monkeypatch.chdir("below")
    (eu,) = resolve_each_target(
        {"target": "EU", "hints": ["mine.go", "../prices.go"], "oracles": "r.py"}
    )
    assert eu.hints == (top / "prices.go", top / "eu/limits.go", top / "below/mine.go")
    assert (eu.oracles, eu.address.folder) == ((top / "below/r.py",), top)


def test_a_name_wins_over_a_file_and_a_path_is_never_a_name():
    write("eu", "")
    assert resolve_settings({"target": "eu"}).address.text == "eu/loyalty.py"
    other = resolve_settings({"target": "./eu"})
    assert (other.address.name, other.address.text) == ("", "./eu")
    assert rules(other)["rounding"] == "ceil"


def test_the_targets_headers_go_to_no_other_service():
    assert resolve_settings({"url": "http://127.0.0.1:2"}).address.headers == ()
    write(
        "lastcent.toml",
        'url = "http://127.0.0.1:1"\nheader = "A: b"\n[targets.same]\n'
        '[targets.other]\nurl = "http://127.0.0.1:2"',
    )
    assert [settings.address.headers for settings in resolve_each_target({})] == [("A: b",), ()]
    assert resolve_settings({"url": "http://127.0.0.1:1/"}).address.headers == ("A: b",)
    write("lastcent.toml", 'target = "money.py"\nheader = "A: b"')
    assert resolve_settings({"url": "http://127.0.0.1:2"}).address.headers == ()


def test_only_the_configs_own_service_is_restarted():
    write("lastcent.toml", 'url = "http://127.0.0.1:1"\nrestart = "./again"')
    assert resolve_settings({}).restart == "./again"
    assert resolve_settings({"url": "http://127.0.0.1:2"}).restart is None


def test_a_contract_by_flag_picks_the_targets_that_list_it():
    picked = resolve_each_target({"contracts": [ALLOCATION]})
    assert [(s.address.name, s.contracts) for s in picked] == [("web", (ALLOCATION,))]
    assert [s.contracts for s in resolve_each_target({"contracts": [REFUND]})] == [
        (REFUND,),
        (REFUND,),
    ]


@pytest.mark.parametrize(
    ("flags", "told"),
    [
        ({"contracts": [REFUND, "journal"]}, "journal: none of the targets eu, web lists it"),
        ({"header": ["A: b"]}, "--header is for one service"),
        (
            {"rules": {"rounding": "floor"}},
            "Write CONTRACT.rounding, or name one target of eu, web",
        ),
        ({"rules": ["rounding=floor"]}, "rules: expected a mapping"),
    ],
)
def test_a_flag_that_cannot_serve_every_target_is_refused(flags, told):
    with pytest.raises(CannotRun, match=told):
        resolve_each_target(flags)


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("[targets.web]", "[target.web]", "target: expected text"),
        ("[targets.web]", "[tragets.web]", "line 18: tragets.web: unknown key"),
        ("[targets.web]", "[targets.EU]", "targets.EU: this name is given twice"),
        ("[targets.web]", '[targets."../web"]', "a name may hold only letters, digits"),
        ("[targets.web]", "[[targets.web]]", "line 18: targets.web: expected a table"),
        ("cases = 50\n", "case = 50\n", "line 21: targets.web.case: unknown key 'case'. Did you"),
        ("cases = 50\n", "cases = 0\n", "line 21: targets.web.cases: expected at least 1"),
        ("cases = 50\n", "seed = 1\n", "line 21: targets.web.seed: a run has one seed"),
        ("cases = 50\n", 'report = "a.md"\n', "a run has one report"),
        ("cases = 50\n", 'exec = "a"\n', "targets.web.exec already names the target"),
        ('target = "eu/loyalty.py"', "", "line 10: targets.eu: nothing says what to check"),
        (
            "cases = 500",
            'target = "a.py"',
            "line 1: target: beside named targets, this would never",
        ),
        ("eu.refund-clawback.rules", "eu.rules", "as in [targets.eu.CONTRACT.rules]"),
        ("eu.refund-clawback.rules", "ue.refund-clawback.rules", "targets.ue: nothing says what"),
        (CONFIG, "[targets]", "line 1: targets: expected named tables"),
        (CONFIG, 'targets = ["a.py"]', "line 1: targets: expected named tables"),
        (CONFIG, '[targets]\neu = "a.py"', "line 2: targets.eu: expected a table"),
    ],
    ids=lambda value: value[:30],
)
def test_a_slip_among_named_targets_is_refused_with_its_line(old, new, told):
    write("lastcent.toml", CONFIG.replace(old, new))
    with pytest.raises(CannotRun) as refusal:
        resolve_each_target({})
    assert "lastcent.toml" in str(refusal.value) and told in str(refusal.value)


def test_in_pyproject_a_target_outside_the_tools_table_is_not_dropped():
    Path("lastcent.toml").unlink()
    text = '[tool.lastcent.targets.eu]\ntarget = "a.py"\n[%stargets.us]\ntarget = "b.py"'
    write("pyproject.toml", text % "tool.lastcent.")
    assert [settings.address.text for settings in resolve_each_target({})] == ["a.py", "b.py"]
    write("pyproject.toml", text % "")
    with pytest.raises(CannotRun, match=r"Write \[tool.lastcent.targets.NAME\]"):
        resolve_each_target({})


def test_a_number_may_start_with_its_point():
    assert resolve_settings({"timeout": ".5"}).timeout == 0.5


@pytest.mark.parametrize(
    ("flags", "is_money"),
    [
        ({"jobs": "2.5"}, False),
        ({"cases": "2.50"}, False),
        ({"limits": {"max_refunds": "2.5"}}, False),
        ({"limits": {"max_amount": "2.5"}}, True),
    ],
)
def test_only_money_gets_advice_about_minor_units(flags, is_money):
    with pytest.raises(CannotRun, match="expected a whole number, got 2.5") as refusal:
        bind_named(REFUND, resolve_settings(flags))
    assert ("minor units" in str(refusal.value)) == is_money


def test_a_nul_is_refused_and_a_windows_path_that_spells_one_is_not():
    assert resolve_settings({"target": "dir\\x001\\t.py"}).address.text == "dir\\x001\\t.py"
    with pytest.raises(CannotRun, match="NUL"):
        resolve_settings({"hints": ["a\0b"]})


@pytest.mark.parametrize(
    "flags",
    [
        {"cases": "20.000"},
        {"cases": "2.500"},
        {"time": "1.000"},
        {"limits": {"max_amount": "10.000"}},
        {"limits": {"max_amount": "1250.000"}},
        {"python": ""},
        {"no_watch": True, "cover": 90},
        {"watch": "missing"},
        {"report": "out.json", "mismatches": "./out.json"},
        {"python": " ", "exec": "program"},
        {"rules": {"rounding": "floor", f"{REFUND}.rounding": "ceil"}},
        {"limits": {f"{REFUND}.max_amount": 9, "Refund_Clawback.max-amount": 99}},
    ],
    ids=str,
)
def test_a_flag_that_is_empty_or_has_two_meanings_is_refused(flags):
    with pytest.raises(CannotRun):
        bind_named(REFUND, resolve_settings(flags))


@pytest.mark.parametrize("key", ["restart", "header", "python"])
def test_a_flag_for_another_kind_of_target_is_refused(key):
    with pytest.raises(CannotRun, match=f"--{key} is for"):
        resolve_each_target({key: "A: b", "exec": "program"})


@pytest.mark.parametrize("text", ["cases = 20.000", f"[{REFUND}.limits]\nmax_amount = 10.000"])
def test_a_point_that_may_part_thousands_is_refused_in_the_config(text):
    write("lastcent.toml", text)
    with pytest.raises(CannotRun, match="may mean"):
        bind_named(REFUND, resolve_settings({}))


def test_plain_numbers_and_one_value_in_two_spellings_are_taken():
    limits = {"max_amount": "1e4", f"{REFUND}.max_amount": "10000.0"}
    settings = resolve_settings({"timeout": "1.250", "limits": limits})
    assert settings.timeout == 1.25
    assert bind_named(REFUND, settings).declared("limits") == {"max_amount": 10_000}


def test_headers_add_up_and_the_nearest_of_a_name_wins():
    write("lastcent.toml", CONFIG + 'header = ["Tenant: a", "Region: eu"]')
    headers = resolve_settings({"target": "web", "header": ["tenant: b"]}).address.headers
    assert headers == ("Authorization: $TOKEN", "Region: eu", "tenant: b")


def test_a_flag_may_not_drop_the_configs_function():
    write("lastcent.toml", 'target = "money.py:split"')
    with pytest.raises(CannotRun, match="split"):
        resolve_settings({"target": "./money.py"})
    assert resolve_settings({"target": "money.py:other"}).address.text == "money.py:other"


@pytest.mark.parametrize("has_top_config", [True, False])
@pytest.mark.parametrize(
    "flags",
    [
        {"target": "svc/src/fees.py"},
        {"target": "svc.src.fees:allocation"},
        {"target": "svc"},
        {"exec": "python svc/src/fees.py --quiet"},
    ],
    ids=str,
)
def test_a_target_with_a_config_of_its_own_needs_a_choice(flags, has_top_config):
    write("svc/src/fees.py", "")
    if not has_top_config:
        Path("lastcent.toml").unlink()
    assert resolve_each_target(flags)
    write("svc/pyproject.toml", "[tool.lastcent]\ncases = 7")
    with pytest.raises(CannotRun, match="--config svc/pyproject.toml"):
        resolve_each_target(flags)
    assert resolve_each_target(flags | {"config": "svc/pyproject.toml"})[0].cases == 7


AUDIT = """
[audits.bets]
contract = "refund-clawback"
oracle = "rule.py"
target = "eu"
mismatches = "out/rows.csv"
rule = ["shortfall=debt"]
one-record = true
column = {earned = "Points", refunds.amount = "Back"}
value = ["kind=Won:win", "kind=Lost:lose"]
"""


def test_an_audit_table_lies_under_the_flags(monkeypatch):
    top = write("lastcent.toml", CONFIG + AUDIT).absolute().parent
    Path("below").mkdir()
    monkeypatch.chdir("below")
    found = resolve_settings({"audit": "bets", "column": "Earned=Pts", "value": "kind=Won:void"})
    assert found.column == ("refunds.amount=Back", "Earned=Pts")
    assert found.value == ("kind=Lost:lose", "kind=Won:void")
    assert (found.flags["contracts"], found.address.name) == ((REFUND,), "eu")
    assert (found.oracles, found.mismatches) == ((top / "rule.py",), "../out/rows.csv")
    assert found.one_record and found.declarations[-1].value == "debt"
    assert not resolve_settings({}).one_record
    with pytest.raises(CannotRun, match="bets"):
        resolve_settings({"audit": "orders"})


@pytest.mark.parametrize("line", ["decimal = 2", "decimals = 99", "rule = 3", "contracts = 'a'"])
def test_a_slip_in_an_audit_table_is_refused_with_its_line(line):
    write("lastcent.toml", AUDIT + line)
    with pytest.raises(CannotRun, match="lastcent.toml, line "):
        resolve_settings({})


def test_a_repeat_line_is_quoted_for_windows():
    words = ["check", "src\\fees.py:fee", "R&D\\a.py", "my dir\\", 'say "hi"', "a=1,2", ""]
    line = 'check src\\fees.py:fee "R&D\\a.py" "my dir\\\\" "say ""hi""" "a=1,2" ""'
    assert for_a_shell(words, windows=True) == line
