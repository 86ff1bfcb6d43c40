"""What the flags or the command leave unused, without the user's meaning to."""

import pytest
from support import write

from lastcent.conformance._run.passed_over import passed_over
from lastcent.conformance._settings.settings import resolve_settings
from lastcent.conformance._targets.transports import one_line

URL = "http://127.0.0.1:1/v1"


def told(**flags):
    return [caveat.brief for caveat in passed_over(resolve_settings(flags), [])]


@pytest.mark.parametrize(
    "command", ["./a && ./b", "./a x; ./b", "./a || ./b", "./a | tee", "./a x\n./a y", "./a\nsh b"]
)
def test_a_second_command(command):
    assert told(exec=command) == ["only the first command was run"]


@pytest.mark.parametrize(
    "command", ["sh -c './a && ./b'", "./a\n  --fast", "java -cp a;b Main", "./a \\\n sh"]
)
def test_one_command(command):
    assert told(exec=command) == []


def test_a_wildcard_after_hints_that_became_the_target():
    write("lastcent.toml", 'exec = "./adapter"')
    assert told(hints=["a.py"], target="b.py") == ["the config's own target not checked"]
    assert told(hints=["a.py"]) == told(target="b.py") == []


def test_a_header_of_the_config_that_a_flag_drops():
    write("lastcent.toml", f'url = "{URL}"\nheader = "X-Engine: new"')
    dropped = ["the config's header X-Engine not sent"]
    assert told(header=["Authorization: a"]) == told(url="http://127.0.0.1:2") == dropped
    assert told() == told(header=["x-engine: old"]) == []


def test_a_backslash_joins_lines_as_it_does_in_a_shell():
    assert one_line("./a \\\n b \\\r\n'c\\\nd'") == "./a  b 'c\\\nd'"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("apps/a/pyproject.toml", '[project.entry-points."lastcent.implementations"]\nnew = "a"'),
        ("cash/pyproject.toml", '[project.entry-points."lastcent.contracts"]\nnew = "a:B"'),
        ("pyproject.toml", '[tool.poetry.plugins."lastcent.implementations"]\nnew = "a"'),
        ("setup.cfg", "[options.entry_points]\nlastcent.implementations =\n  new = a"),
        ("setup.py", "setup(entry_points={'lastcent.implementations': [\n'new=a',\n# 'old=b'\n]})"),
    ],
)
def test_an_entry_point_that_was_never_installed(name, text):
    write(name, text)
    assert told() == ["the entry point new is not installed as declared"]
    assert told(target="money.py", contracts=["allocation"]) == []


@pytest.mark.parametrize("table", ["tools.lastcent", "tool.targets", "tool.lastcent-targets"])
def test_a_target_in_a_mistyped_table(table):
    write("pyproject.toml", f'[tool.lastcent]\ntarget = "a.py"\n[{table}.b]\ntarget = "b.py"')
    assert told() == [f"[{table}] not used"]


def test_a_table_that_was_copied_and_not_changed():
    tables = {"shop": "a.py", "till": "b.py", "web": "a.py"}
    write("lastcent.toml", "".join(f'[targets.{k}]\ntarget = "{v}"\n' for k, v in tables.items()))
    assert [told(target=name) for name in tables] == [[], [], ["shop and web are the same target"]]


def test_tables_that_inherit_one_target_and_differ_in_nothing():
    tables = (
        "[targets.shop]\n[targets.till]\ncases = 9\n[targets.eu.allocation.rules]\nleftover = 1"
    )
    write("lastcent.toml", f'target = "a.py"\ncases = 9\n{tables}')
    assert [told(target=name) for name in ("till", "eu")] == [
        ["shop and till are the same target"],
        [],
    ]


def test_a_header_of_the_top_level_that_a_targets_own_replaces():
    table = '[targets.a]\nurl = "http://a.example"\nheader = ["Key: 1"]'
    write("lastcent.toml", f'header = ["Engine: new"]\n{table}')
    assert told(target="a") == ["the config's header Engine not sent"]


def test_a_variable_that_no_shell_expands():
    assert told(exec="python till.py $ENGINE") == ["$ENGINE not expanded"]
    assert told(exec="sh -c 'python till.py $ENGINE'") == []


@pytest.mark.parametrize("section", ["rules", "limits"])
def test_one_key_with_and_without_its_contract(section):
    def given(*pairs):
        return told(**{section: dict(pairs)})

    long, short = ("tax.max_n", "1"), ("max-n", "2")
    assert given(long, short) == ["max-n given twice"]
    assert given(short, long) == ["max_n given twice"]
    assert given(long, ("max-n", 1)) == given(long, ("fee.max_n", "2")) == []
    assert given(long, ("min_n", "2")) == []
    write("lastcent.toml", f"[tax.{section}]\nmax_n = 1")
    assert given(short) == []


def test_a_file_that_is_named_without_the_configs_function():
    write("lastcent.toml", 'target = "app.py:fee_v2"')
    assert told(target="app.py") == told(target="./app.py") == ["the config's fee_v2 not chosen"]
    assert told() == told(target="app.py:fee") == told(target="other.py") == []
