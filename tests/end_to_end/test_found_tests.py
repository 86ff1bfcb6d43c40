"""Failures as plain tests: each fails on the faulty code, and passes on the fixed."""

import json
import os
import re
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import REFUND, adapter, command, inside, needs, reported, run, write
from support.serving import serve  # noqa: F401

from lastcent.conformance import CannotRun
from lastcent.conformance._stored.report_files import check_paths, prepare_reports, write_reports
from lastcent.reports import Failure, Report, Result, render
from lastcent.reports._internal import Recipe

RULES = """
    from datetime import date
    from math import ceil
    from lastcent.oracles import *

    PRICE = Number(0, 1000, places=2)
    SHARE = 0.5

    @oracle(lines=ListOf({"price": PRICE, "count": Number(1, 9)}, 1, 3), tier=Choice("a", "b"))
    def basket(lines, tier):
        net = sum(line["price"] * line["count"] for line in lines)
        return {"net": net, "tax": rounded(net / 5, "half-up", places=2) if tier == "a" else 0}

    @oracle(loan=Money(1, 10**6), day=Day("2020-01-01", "2030-01-01"))
    def interest(loan, day):
        return within(loan * (day - date(2019, 1, 1)).days / 365, rel=1e-9)

    @oracle(amount=Money(2**60, 2**61))
    def either_way(amount):
        return either(amount, amount + 1)

    def half(amount):
        return ceil(amount * SHARE)

    @law(amount=Money(1, 10**6))
    def halves(amount, answer):
        assert sum(answer) == amount, "they add up"
        assert max(answer) == half(amount) == rounded(amount / 2, "half-up"), "they are even"

    @oracle(amount=Money(1, 10**6))
    def fee(amount):
        return amount + 30
"""
PYTHON = """
    from __future__ import annotations
    import enum
    from dataclasses import dataclass
    from decimal import ROUND_HALF_UP, Decimal
    from typing import TYPE_CHECKING, NamedTuple
    from .faults import FAULTY
    if TYPE_CHECKING:
        from datetime import date

    class Tier(enum.Enum):
        A, B = "a", "b"

    @dataclass
    class Line:
        price: Decimal
        count: int

    class Totals(NamedTuple):
        net: Decimal
        tax: Decimal

    state = {}

    async def lastcent_setup():
        state["rate"] = Decimal("0.21" if FAULTY else "0.2")

    def basket(*, tier: Tier, lines: list[Line]):
        net = sum(line.price * line.count for line in lines)
        tax = (net * state["rate"]).quantize(Decimal("0.01"), ROUND_HALF_UP)
        return Totals(net, tax * (tier is Tier.A))

    async def interest(loan: float, day: date | None):
        return loan / (366 if FAULTY else 365) * (day.toordinal() - 737060)

    def either_way(amount):
        return str(amount + 1 + FAULTY)

    def halves(amount):
        return (amount, 0) if FAULTY else (amount // 2, amount - amount // 2)

    def fee(amount):
        last, state["last"] = state.get("last", 0), amount
        return amount + 30 + (FAULTY and last > amount)
"""
JAVASCRIPT = """
    import { FAULTY } from "./faults.mjs";
    let rate, last = 0;
    export const lastcentSetup = async () => { rate = FAULTY ? 21 : 20; };
    export function basket({ lines, tier }) {
      const net = lines.reduce((sum, line) => sum + Math.round(line.price * 100) * line.count, 0);
      const tax = tier === "a" ? Math.round((net * rate) / 100) : 0;
      return new Map([["net", (net / 100).toFixed(2)], ["tax", tax / 100]]);
    }
    export const interest = (day, loan) =>
      (loan / (FAULTY ? 366 : 365)) * ((Date.parse(day) - Date.UTC(2019, 0, 1)) / 864e5);
    export const eitherWay = (amount) => amount + (FAULTY ? 2n : 1n);
    export const halves = (whole) => (FAULTY ? [whole, 0] : [whole >> 1, whole - (whole >> 1)]);
    export function fee(amount) {
      const extra = FAULTY && last > amount;
      last = amount;
      return amount + 30 + extra;
    }
"""
SMALL = "--cases", 30, "--seed", 1, "--no-save", "--no-watch"
UNSHRUNK = *SMALL, "--shrink-time", 0


def outcomes(file, **options):
    """Run a generated file where the kit cannot be imported, and return what each test did."""
    junit = Path("junit.xml").absolute()
    if file.endswith(".py"):
        script = "import sys, pytest; sys.modules['lastcent'] = None; pytest.main()"
        words = "-c", script, file, f"--junitxml={junit}"
        options["env"] = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", **options.get("env", {})}
    else:
        words = "--test", "--test-reporter=junit", f"--test-reporter-destination={junit}", file
    run(*words, program=sys.executable if file.endswith(".py") else needs("node"), **options)
    cases = ElementTree.parse(junit).iter("testcase")
    return [next((part.tag for part in case), "passed") for case in cases]


@pytest.mark.parametrize(
    ("target", "source", "switch", "file"),
    [
        ("src/shop/money.py", PYTHON, "FAULTY = %d", "tests/test_found.py"),
        ("src/shop/money.mjs", JAVASCRIPT, "export const FAULTY = %d", "tests/found.test.mjs"),
    ],
    ids=["pytest", "node"],
)
def test_each_test_fails_until_its_fault_is_fixed(target, source, switch, file):
    faults = write(Path(write(target, source)).with_stem("faults"), switch % 1)
    write("src/shop/__init__.py", "")
    done = reported("check", target, "--oracle", write("rules.py", RULES), *SMALL)
    failing = [result["contract"] for result in done.report["results"] if result["failures"]]
    assert len(failing) == 5, done
    assert (
        inside.run("render", write("r.json", json.dumps(done.report)), "--report", file).status == 0
    )
    before = outcomes(Path(file).name, cwd="tests")
    assert len(before) >= 5 and set(before) == {"failure"}
    write(faults, switch % 0 + " " * 9)
    assert outcomes(file) == ["passed"] * len(before)


def test_a_law_is_held_whole_and_not_only_against_the_answer_that_was_seen():
    write("money.py", "def halves(amount): return [amount, 0]")
    flags = "--oracle", write("rules.py", RULES), "--contract", "halves", *UNSHRUNK
    assert inside.run("check", "money.py", *flags, "--report", "test_found.py").status == 1
    write("money.py", "def halves(amount): return [0, amount + 0]")
    assert outcomes("test_found.py") == ["failure"]


@pytest.mark.parametrize("file", ["test_found.py", "found.test.mjs"])
def test_a_program_is_called_with_only_the_fields_that_are_compared(file):
    program = """
        import json, os
        for request in map(json.loads, sys.stdin):
            output = "input" in request and right.refund_clawback(request["input"])
            output = output and {"balance": output["balance"] + os.path.exists("faulty")}
            print("a log", json.dumps({"id": request["id"], "output": output, "contracts": [%r]}),
                  sep="\\n", flush=True)
    """
    write("faulty", "")
    flags = "--exec", command(sys.executable, adapter(program % REFUND)), "--limit=fields=balance"
    assert inside.run("check", *flags, *UNSHRUNK, "--report", file).status == 1
    assert set(outcomes(file)) == {"failure"}
    os.remove("faulty")
    assert set(outcomes(file)) == {"passed"}


def test_a_service_gets_its_headers_from_the_environment(serve):  # noqa: F811
    def behave(handler, case):
        is_known = handler.headers["Authorization"] == "Bearer sesame"
        return handler.answer(200, "[]") if Path("faulty").exists() or not is_known else None

    write("faulty", "")
    files, env = ["test_found.py", "found.test.mjs"], {"TOKEN": "sesame"}
    flags = *serve(behave).flags, "--header", "Authorization: Bearer $TOKEN", *UNSHRUNK
    assert inside.run("check", *flags, *(f"--report={file}" for file in files), env=env).status == 1
    assert [set(outcomes(file, env=env)) for file in files] == [{"failure"}] * 2
    os.remove("faulty")
    assert [set(outcomes(file, env=env)) for file in files] == [{"passed"}] * 2
    assert not any("sesame" in Path(file).read_text("utf-8") for file in files)


def test_a_comparison_gives_tests_of_olds_answers_and_errors():
    old = """
        import enum
        from decimal import Decimal
        Tier = enum.Enum("Tier", "LOW HIGH")
        def payout(amount: Decimal, tier: Tier = Tier.LOW):
            if amount < 1:
                raise ValueError
            return {tier}, round(amount / 3, 2)
    """
    write("new.py", old.replace("ValueError", "KeyError").replace("/ 3", "/ 4"))
    sides = f"{write('old.py', old)}:payout", "new.py:payout"
    done = inside.reported("compare", *sides, *SMALL, "--report", "test_found.py")
    assert {failure["expected_error"] for failure in done.result["failures"]} == {"", "ValueError"}
    assert set(outcomes("test_found.py")) == {"failure"}
    write("new.py", old)
    assert set(outcomes("test_found.py")) == {"passed"}


MODEL = """
    from lastcent.oracles import Money, Ref, command, model, read

    @model()
    class Holds:
        def __init__(self):
            self.held = {}

        @command(amount=Money(1, 100))
        def hold(self, id, amount):
            self.held[id] = amount

        @command(hold=Ref("hold"))
        def void(self, hold):
            self.held[hold] = 0

        @read()
        def total(self):
            return sum(self.held.values())
"""
HOLDS = {
    "test_found.py": """
        import os
        held = {}
        def lastcent_reset():
            held.clear()
        def holds(book, command):
            if command["op"] == "hold":
                held[ref := f"h{len(held)}"] = command["amount"]
                return {"lastcent_answer": "ok", "lastcent_ref": ref}
            if command["op"] == "void":
                held[command["hold"]] *= os.path.exists("faulty")
            return sum(held.values()) if command["op"] == "total" else "ok"
    """,
    "found.test.mjs": """
        import { existsSync } from "node:fs";
        let held;
        export const lastcent_reset = () => (held = []);
        export function holds(book, { op, amount, hold }) {
          if (op === "hold") return { lastcent_answer: "ok", lastcent_ref: held.push(amount) - 1 };
          if (op === "void") held[hold] *= existsSync("faulty");
          return op === "total" ? held.reduce((a, b) => a + b, 0) : "ok";
        }
    """,
}


@pytest.mark.parametrize("file", HOLDS)
def test_a_models_script_is_sent_with_the_ids_that_the_target_made(file):
    write("faulty", "")
    target = write(f"holds{Path(file).suffix}", HOLDS[file])
    done = inside.run(
        "check", target, "--oracle", write("model.py", MODEL), *UNSHRUNK, "--report", file
    )
    assert done.status == 1 and set(outcomes(file)) == {"failure"}, done
    os.remove("faulty")
    assert set(outcomes(file)) == {"passed"}


def report_of(**failure):
    recipe = Recipe(
        kind="python",
        how={"folder": ".", "file": "echo.py", "function": "echo", "paths": []},
        seconds=1,
    )
    recipe.right = failure["input"]
    failure = Failure(**{"id": "a", "kind": "wrong-answer", "recipe": recipe, **failure})
    result = Result(target=HOSTILE, contract=HOSTILE, verdict="fail", failures=[failure])
    return Report(verdict="fail", seed=1, results=[result])


HOSTILE = "'\"\"\"\\ */ ${x} `x` {{ 1 }}\nopen('x', 'w')\r\u2028\u202e\0é😀"


@pytest.mark.parametrize(("kind", "file"), [("python", "test_a.py"), ("javascript", "a.mjs")])
def test_users_text_stays_text(kind, file):
    case = {HOSTILE: [HOSTILE, None, True, -(10**30)], "__proto__": {"lastcent": 1}}
    report = report_of(input=case)
    recipe = report.results[0].failures[0].recipe
    recipe.kind, recipe.how["file"] = kind, f"echo{Path(file).suffix}"
    write("echo.py", "def echo(case): return case")
    write("echo.mjs", "export const echo = (x) => Object.hasOwn(x, '__proto__') && x;")
    write_reports(report, [Path(file)])
    assert outcomes(file) == ["passed"] and not Path("x").exists()


def test_a_crash_is_skipped_and_a_file_in_the_wrong_language_is_no_pass():
    write_reports(report_of(input={}, kind="crash"), [Path("test_crash.py")])
    write_reports(report_of(input={}), [Path("other.mjs")])
    assert (outcomes("test_crash.py"), outcomes("other.mjs")) == (["skipped"], ["failure"])


def test_a_file_holds_only_the_helpers_and_imports_that_its_cases_need():
    report = report_of(input={"amount": 1})
    recipe = report.results[0].failures[0].recipe
    recipe.how["placed"], recipe.right = ["amount"], 1
    text = write("test_found.py", render(report, "pytest")).read_text("utf-8")
    assert not re.search("subprocess|urllib|dataclasses|Mapping|either", text)
    assert run("check", "--select=F", "test_found.py", program=needs("ruff")).status == 0


def test_tests_outlive_a_pass_and_are_never_replaced_once_edited():
    path, report = Path("test_found.py"), report_of(input={})
    write_reports(report, [path])
    prepare_reports([path])
    write_reports(Report(verdict="pass", seed=1, results=[]), [path])
    assert path.read_text("utf-8") == render(report, "pytest")
    write(path, path.read_text("utf-8") + "# mine")
    with pytest.raises(CannotRun):
        check_paths([path])
