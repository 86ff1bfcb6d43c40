"""The first promise: a program that follows the docs of a release goes on working.

released/surface.json lists what the docs of release 0.1.0 show. These tests use public names only,
so that no refactoring has a reason to touch them.
"""

import importlib
import inspect
import json
import re
import shutil
import signal
import subprocess
import sys
import threading
from functools import reduce
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from support import LASTCENT, REPO, adapter, command, inside, reported, run, wait_until, write

from lastcent import oracles, reports, strategies
from lastcent.conformance import CannotRun, check

pytestmark = [pytest.mark.smoke, pytest.mark.unmeasured]

RELEASED = REPO / "tests" / "released"
SURFACE = json.loads((RELEASED / "surface.json").read_text(encoding="utf-8"))
CONTRACTS = SURFACE["contracts"]
STRATEGIES = {
    "refund-clawback": "refund_sequences",
    "parlay-settlement": "leg_lists",
    "subledger-tieout": "ledgers",
    "journal": "journal_scripts",
    "allocation": "allocations",
    "odds-conversion": "odds_conversions",
}
RIGHT = "allocation = right.allocation"
WRONG = "def allocation(total, weights): return [0] * len(weights)"
SMALL = "--cases", 99, "--seed", 1


@pytest.fixture
def no_child():
    with inside.no_child():
        yield


def public(name):
    package, *members = name.split(".")
    return reduce(getattr, members, importlib.import_module(f"lastcent.{package}"))


def answer(contract, case, **rules):
    function = getattr(oracles, contract.replace("-", "_"))
    return function(**case, **rules) if CONTRACTS[contract]["spread"] else function(case, **rules)


def released_part(found, released):
    """Later releases may add keys."""
    return {key: found[key] for key in released}


@pytest.mark.parametrize(("name", "arguments"), SURFACE["callables"].items())
def test_a_callable_takes_the_arguments_that_it_took(name, arguments):
    signature = inspect.signature(public(name))
    own = ["self"] if "self" in signature.parameters else []
    words = own + re.findall(r"[*\w]+=?", arguments)
    names = [word.rstrip("=") for word in words if "*" not in word]
    signature.bind(**dict.fromkeys(names))
    signature.bind(**{word: None for word in words if word.isidentifier()})
    positional = names[: words.index("*")] if "*" in words else names
    assert list(signature.parameters)[: len(positional)] == positional
    signature.bind_partial(*positional)


def test_every_name_is_still_exported_and_a_plugin_need_define_nothing_new():
    for name in [*SURFACE["names"], *SURFACE["callables"]]:
        package, member = name.split(".")[:2]
        assert member in public(package).__all__ and public(name)
    for name, members in SURFACE["abstract"].items():
        assert public(name).__abstractmethods__ <= set(members)
    assert issubclass(oracles.InvalidInput, ValueError) and issubclass(CannotRun, Exception)


@pytest.mark.parametrize("contract", CONTRACTS)
def test_an_oracle_gives_its_answer_and_takes_every_rule_value(contract):
    released = CONTRACTS[contract]
    assert answer(contract, released["example"], **released["rules"]) == released["answer"]
    for key, values in released["rule_values"].items():
        for value in values:
            price = {"american": "+150", "fractional": "3/2"}.get(value)
            case = released["example"] | ({"legs": [[price, "win"]]} if price else {})
            assert type(answer(contract, case, **{key: value})) is type(released["answer"])
    with pytest.raises(oracles.InvalidInput):
        answer(contract, dict.fromkeys(released["example"]))


@pytest.mark.parametrize("contract", CONTRACTS)
def test_a_strategy_takes_every_rule_and_limit(contract):
    released, strategy = CONTRACTS[contract], getattr(strategies, STRATEGIES[contract])
    limits = released["limits"]
    for key, values in released["limit_values"].items():
        for value in values:
            strategy(limits={key: [value] if isinstance(limits[key], list) else value}).validate()

    @settings(max_examples=3)
    @given(strategy(rules=released["rules"], limits=limits))
    def users_test(case):
        assert case.keys() == released["example"].keys()
        answer(contract, case)

    users_test()


def test_the_defaults_stand_and_every_fault_can_be_allowed_by_name(no_child):
    adapter("\n".join(f"{n} = right.{n}" for n in (c.replace("-", "_") for c in CONTRACTS)))
    report = check("adapter.py", cases=1)
    results = {result.contract: result for result in report.results}
    for contract, released in CONTRACTS.items():
        for section in ("rules", "limits"):
            found = getattr(results[contract], section)
            assert released_part(found, released[section]) == released[section]
    faults = [fault for released in CONTRACTS.values() for fault in released["faults"]]
    qualified = [
        f"{contract}.{name}"
        for contract, released in CONTRACTS.items()
        for name in released["faults"] + released["alternatives"]
    ]
    # The names are checked before any target is, so a missing target is the only complaint.
    report = check("missing.py", allow=faults + qualified)
    assert "missing.py" in report.results[0].reason
    with pytest.raises(CannotRun, match="no-such-fault"):
        check("missing.py", allow=["no-such-fault"])


@pytest.mark.parametrize(("name", "flags"), SURFACE["commands"].items())
def test_a_command_has_the_flags_that_it_had(name, flags):
    done = inside.run(name, "-h")
    assert done.status == 0
    assert set(flags.split()) <= set(re.findall(r"(?m)^  (--[a-z-]+)", done.out))


OPTIONS = {
    "python": sys.executable,
    "contracts": ["allocation"],
    "seed": 7,
    "cases": 99,
    "time": 600,
    "jobs": 1,
    "timeout": 20,
    "start-timeout": 90,
    "shrink-time": 0,
    "allow": ["shares-floored"],
    "no-save": True,
    "report": ["out.json", "out.xml", "out.md", "out.html"],
}


@pytest.mark.parametrize("door", ["lastcent.toml", "pyproject.toml", "Python"])
def test_every_option_is_taken_from_a_config_and_from_python(door, no_child):
    adapter(WRONG)
    if door == "Python":
        keywords = {key.replace("-", "_"): value for key, value in OPTIONS.items()}
        unset = dict.fromkeys(["exec", "url", "header", "config"])
        terms = {"rules": {"leftover": "first"}, "limits": {"allocation.max_parts": 9}}
        report = check(Path("adapter.py"), progress=False, **keywords, **unset, **terms)
    else:
        head, prefix = ("[tool.lastcent]", "tool.lastcent.") if "py" in door else ("", "")
        lines = [f"{key} = {json.dumps(value)}" for key, value in OPTIONS.items()]
        lines += [f"[{prefix}allocation.rules]", "leftover = 'first'"]
        lines += [f"[{prefix}allocation.limits]", "max_parts = 9"]
        write(door, "\n".join([head, "target = 'adapter.py'", *lines]))
        report = check()
    (result,) = report.results
    assert (bool(report), report.exit_status, report.seed) == (False, 1, 7)
    assert (result.rules["leftover"], result.limits["max_parts"]) == ("first", 9)
    assert "shares-floored" in result.allowed and not Path(".lastcent").exists()
    assert all(Path(path).stat().st_size for path in OPTIONS["report"])
    for form in ("text", "json", "junit", "markdown", "html"):
        assert "allocation" in reports.render(report, form)


def test_a_service_is_sent_each_input_with_the_headers_of_the_config():
    heard = set()

    class Service(BaseHTTPRequestHandler):
        def do_POST(self):
            heard.add((self.path, self.headers["Authorization"]))
            case = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response_only(200)
            self.end_headers()
            self.wfile.write(json.dumps(answer("allocation", case)).encode())

    with HTTPServer(("127.0.0.1", 0), Service) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/money"
        write("lastcent.toml", f'url = "{url}"\nheader = ["Authorization: Bearer $TOKEN"]')
        done = inside.run("check", "--contract", "allocation", *SMALL, env={"TOKEN": "sesame"})
        server.shutdown()
    assert done.status == 0 and heard == {("/money/allocation", "Bearer sesame")}, done


@pytest.mark.parametrize(
    ("source", "flags", "status"),
    [
        (RIGHT, SMALL, 0),
        (WRONG, [*SMALL, "--shrink-time", 0], 1),
        ("import missing_library", SMALL, 2),
        (RIGHT, ["--cases", 1], 3),
        (RIGHT, ["--cases", 1, "--bisect"], 125),
        (RIGHT, ["--no-such-flag"], 2),
    ],
)
def test_the_exit_statuses(source, flags, status):
    assert run("check", adapter(source), *flags).status == status


def test_an_interrupted_run_is_130():
    adapter(f"{RIGHT}\nopen('started', 'w').close()")
    with subprocess.Popen([LASTCENT, "check", "adapter.py", "--time", "600"]) as process:
        assert wait_until(Path("started").exists)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130


def test_the_report_has_its_fields_and_the_other_commands_take_it():
    adapter("from classic import each_refund_rounded as refund_clawback")
    adapter("refund_clawback = right.refund_clawback", "fixed.py")
    done = reported("check", "adapter.py", *SMALL, "--report", "kept.json")
    failure = done.failure
    objects = {"Report": done.report, "Result": done.result, "Failure": failure}
    for name, found in (objects | {"Diagnosis": failure["diagnosis"]}).items():
        assert set(re.findall(r"\w+", SURFACE["callables"][f"reports.{name}"])) <= found.keys()
    assert (done.report["format"], failure["kind"]) == (1, "wrong-answer")
    assert failure["diagnosis"]["faults"] == ["each-refund-rounded"]
    assert failure["shrink_steps"][-1]["input"] == failure["input"]
    assert Path(".lastcent", "refund-clawback", f"{failure['id']}.json").exists()
    assert (
        inside.run("replay", ".lastcent", "--target", "adapter.py", "--shrink-time", 0).status == 1
    )
    assert inside.run("replay", "kept.json", "--target", "fixed.py").status == 0
    assert inside.run("render", "kept.json").status == 0
    compared = inside.reported("compare", "adapter.py", "fixed.py", *SMALL, "--shrink-time", 0)
    assert (compared.status, compared.failure["change"]) == (0, "fix")
    exported = json.loads(inside.run("export", "allocation", "--cases", 1).out)
    assert exported.keys() >= {"contract", "rules", "input", "expected"}


def test_a_program_of_protocol_1_hears_only_what_it_knows():
    adapter("""
        import json
        assert json.loads(input()) == {"id": 0, "hello": {"protocol": 1}}
        print("a line of the log")
        print(json.dumps({"id": 0, "contracts": ["allocation"], "further": 1}), flush=True)
        for request in map(json.loads, sys.stdin):
            assert request.keys() == {"id", "contract", "input"}
            reply = {"output": right.allocation(**request["input"])}
            if request["input"]["total"] < 0:
                reply = {"error": "no negative totals"}
            print(json.dumps({"id": request["id"], **reply}), flush=True)
    """)
    write("lastcent.toml", f"exec = {json.dumps(command(sys.executable, 'adapter.py'))}")
    assert inside.run("check", *SMALL, "--limit", "negative_totals=false").status == 0
    failure = inside.reported("check", *SMALL, "--shrink-time", 0).failure
    assert failure["kind"] == "error" and "no negative totals" in failure["message"]


def test_the_action_has_its_inputs_and_outputs():
    action, released = yaml.safe_load((REPO / "action.yml").read_text("utf-8")), SURFACE["action"]
    defaults = {name: entry["default"] for name, entry in action["inputs"].items()}
    assert released_part(defaults, released["inputs"]) == released["inputs"]
    assert set(released["outputs"]) <= action["outputs"].keys()


@pytest.fixture
def plugins(monkeypatch):
    """An installed distribution is its modules and its metadata, on the path."""
    write("site/shop-1.dist-info/METADATA", "Name: shop\nVersion: 1")
    write(
        "site/shop-1.dist-info/entry_points.txt",
        """
        [lastcent.contracts]
        cash-rounding = cash_rounding:CONTRACT
        tip-split = tip_split:CONTRACT
        [lastcent.implementations]
        till = till
        """,
    )
    for name in ("cash_rounding.py", "tip_split.py"):
        shutil.copy(RELEASED / name, "site")
    monkeypatch.setenv("PYTHONPATH", str(Path("site").absolute()))


def till(added):
    write(
        "site/till.py",
        f"def cash_rounding(t): return (abs(t) + {added}) // 5 * 5 * (1 if t >= 0 else -1)",
    )


def test_the_plugin_of_the_manual_catches_names_and_passes(plugins):
    till(4)
    done = reported("check", "till", *SMALL, "--no-save")
    assert (done.status, done.failure["input"]) == (1, {"total": 1}), done
    assert done.failure["diagnosis"]["faults"] == ["always-up"]
    assert "the customer overpays" in done.text and "1 is 1 past a coin" in done.text
    till(2)
    assert run("check", "till", *SMALL, "--limit", "max_amount=1e15").status == 0
    done = reported("check", "till", *SMALL, "--rule", "coin=10")
    assert done.failure["diagnosis"]["rules"] == {"coin": 5}, done
    assert "always-up" in run("explain", "cash-rounding").out
    assert "cash-rounding" in run("list").out


def tips(wrong_if="False"):
    """The odd cent goes the other way than the oracle's, which only `closest` accepts."""
    return write(
        "tips.py",
        f"""
        def tip_split(x):
            return [0, 0] if {wrong_if} else [x["total"] // 2, x["total"] - x["total"] // 2]
        """,
    )


@pytest.mark.parametrize(
    ("wrong_if", "total"),
    [
        ("x['total'] == 123_456", 123_456),
        ("x['total'] == 77_777", 77_777),
        ("x['total'] > 99", 100),
    ],
    ids=["vectors", "tiny", "repair and simpler"],
)
def test_a_plugins_optional_members_take_part_in_a_check(plugins, wrong_if, total):
    done = reported("check", tips(wrong_if), "--cases", 2000, "--seed", 1, "--no-watch")
    assert (done.status, done.failure["input"]["tips"]) == (1, [total]), done
    assert f"a jar of {total}" in done.text


def test_a_plugins_optional_members_take_part_in_a_replay(plugins):
    def replay(*jars):
        write("jars.json", json.dumps([{"contract": "tip-split", "input": jar} for jar in jars]))
        return reported("replay", "jars.json", "--target", tips())

    jar = {"tips": [3], "total": 3, "shift": "LATE"}
    done = replay(jar, jar | {"tips": [1, 2]}, jar | {"tips": [3] + [0] * 50})
    assert (done.status, done.result["cases"]) == (0, 2) and "max_tips" in done.text, done
    done = replay(jar | {"total": 4})
    assert done.status == 2 and "it must be the sum of the tips" in done.text, done
