"""What the flags or the command leave unused, without the user's meaning to."""

import pytest
from support import write

from lastcent.conformance._run.passed_over import passed_over
from lastcent.conformance._settings.settings import settle

URL = "http://127.0.0.1:1/v1"


def told(**flags):
    return [caveat.brief for caveat in passed_over(settle(flags), [])]


@pytest.mark.parametrize(
    "command", ["./a && ./b", "./a x; ./b", "./a || ./b", "./a | tee", "./a x\n./a y", "./a\nsh b"]
)
def test_a_second_command(command):
    assert told(exec=command) == ["only the first command was run"]


@pytest.mark.parametrize("command", ["sh -c './a && ./b'", "./a\n  --fast", "java -cp a;b Main"])
def test_one_command(command):
    assert told(exec=command) == []


def test_a_wildcard_after_hints_that_became_the_target():
    write("lastcent.toml", 'exec = "./adapter"')
    assert told(hints=["a.py"], target="b.py") == ["the config's own target not checked"]
    assert told(hints=["a.py"]) == told(target="b.py") == []


def test_a_header_of_the_config_that_a_flag_drops():
    write("lastcent.toml", f'url = "{URL}"\nheader = "X-Engine: new"')
    dropped = ["the config's header X-Engine not sent"]
    assert told(header=["Authorization: a"]) == told(url=f"{URL}/b") == dropped
    assert told() == told(header=["x-engine: old"]) == told(url="http://127.0.0.1:2") == []
