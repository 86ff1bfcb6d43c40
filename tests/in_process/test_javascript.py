"""The real JavaScript worker."""

import json
import os
import subprocess

import pytest
from support import REFUND, REPO, needs, write
from support.opened import opened

from lastcent.conformance import CannotRun

CASE = {"total": 5, "weights": [1, 2]}


@pytest.fixture(autouse=True)
def node():
    return needs("node")


def answer(source, case=CASE, name="money.mjs", **options):
    write(name.partition(":")[0], source)
    with opened(name, **options) as target:
        return target.call(case, contract=target.offers[0])[0]


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("m.mjs", "export const allocation = (total, weights) => [total, weights]"),
        (
            "m.mjs",
            "export async function allocation({ total, weights }) { return [total, weights] }",
        ),
        ("m.mjs", "export const allocation = x => [x.total, x.weights]"),
        ("m.mjs", "export const allocation = ({ weights, total }, more = {}) => [total, weights]"),
        ("m.mjs", "export const allocation = (x, options) => [x.total, x.weights]"),
        ("m.mjs", "export const allocation = (total, options) => [total, options]"),
        ("m.mjs", "export const allocation = (...both) => both"),
        ("m.mjs", "export const allocation = (total /* (cents */, w = [0, 1]) => [total, w]"),
        ("m.mjs", "export const refundClawback = (x) => Object.values(x)"),
        ("m.mjs", "export default { refund_clawback(x) { return this.f(x) }, f: Object.values }"),
        (
            "m.cjs",
            "exports.allocation = function (a, b) { return this.f(a, b) }; exports.f = Array",
        ),
        ("a b#.js", "module.exports = Object.fromEntries([['refundClawback', Object.values]])"),
        ("m.mjs", "export const allocation = (weights, total) => [total, weights]"),
        ("m.mjs", "export const allocation = (({ total, weights }) => [total, weights]).bind(0)"),
        ("m.mjs", "export const allocation = ((_, x) => [x.total, x.weights]).bind(0, 1).bind()"),
        ("m.mjs", "export const allocation = ((a, b = 0) => [a, b]).bind(null)"),
        ("m.mjs:till.split", "export const till = { split: (a, b) => [a, b] }"),
    ],
)
def test_the_ways_to_export_a_function(name, source):
    contracts = ["allocation"] if ":" in name else None
    assert answer(source, name=name, contracts=contracts) == [5, [1, 2]]


def test_no_integer_loses_a_digit_and_no_text_changes():
    numbers = [2**53 - 1, 2**53, 2**53 + 1, -(2**53) - 1, 10**30 + 1, 10**15]
    text = f'"{2**60}\\\u2028\x85\U0001f4b6'
    source = "export const journal = (x) => [x, x.numbers.map((n) => typeof n), 2 ** 70, -0, 0.5]"
    case = {"numbers": numbers, "__proto__": text}
    kinds = ["number", "bigint", "bigint", "bigint", "bigint", "number"]
    assert answer(source, case) == [case, kinds, 2**70, 0, 0.5]


def test_other_types_are_read_or_named():
    source = """export const journal = () => [
        new Map([["a", 1n]]), BigInt64Array.of(1n), { toJSON: () => "7" }, { a: undefined },
        new Set(), NaN, Promise.resolve(1),
    ]"""
    *read, a_set, nan, promise = answer(source)
    assert read == [{"a": 1}, [1], "7", {}]
    assert "type Set" in str(a_set) and "NaN" in str(nan) and "await it" in str(promise)


def test_nothing_that_the_module_prints_or_reads_spoils_the_protocol():
    source = r"""
        import { writeSync } from "node:fs";
        const fake = '{"id": 2, "output": "fake"}';
        console.log(fake);
        for await (const chunk of process.stdin) throw new Error("it read a request");
        setInterval(() => {}, 1000);
        export function allocation(total, weights) {
          console.log("noise".repeat(100000));
          process.stdout.write(fake);
          writeSync(1, fake + "\n" + fake);
          return "x".repeat(300000);
        }
    """
    write("money.mjs", source)
    with opened("money.mjs") as target:
        assert target.call(*[CASE] * 5) == ["x" * 300_000] * 5
    assert not target.loaded.teardown_error


def test_the_hooks_run_in_order_and_a_failed_teardown_is_recorded():
    source = """
        let events = "";
        export const lastcentSetup = async () => { await null; events += "S" };
        export const lastcent_reset = async () => { await null; events += "r" };
        export const allocation = () => events += "c";
        export async function lastcentTeardown() { throw new RangeError(events) }
    """
    write("money.mjs", source)
    with opened("money.mjs") as target:
        assert target.call(CASE, CASE) == ["Src", "Srcrc"]
    assert "RangeError: Srcrc" in target.loaded.teardown_error


def test_an_error_shows_the_modules_own_frames():
    reply = answer("export function allocation() { null.x }")
    assert reply.kind == "error" and reply.message.startswith("TypeError")
    assert "money.mjs:1" in reply.message and "serving.mjs" not in reply.message


def test_the_files_are_the_modules_own():
    for name in ("fees.mjs", "rates.cjs", "unused.mjs", "node_modules/library/index.js"):
        write(name, "")
    write("till.mjs", 'import "./rates.cjs"; import "library"; export * from "./fees.mjs";')
    write("fees.mjs", "export const refundClawback = () => 1")
    with opened("till.mjs") as target:
        assert target.offers == [REFUND]
        names = [os.path.basename(path) for path in target.loaded.files]
    assert names == ["till.mjs", "fees.mjs", "rates.cjs"]


@pytest.mark.parametrize(
    ("name", "source", "told"),
    [
        ("m.mjs", "export function (", "SyntaxError"),
        ("m.mjs", "import 'missing-library'", "missing-library"),
        ("m.mjs", "function allocation() {}", "offers no contract"),
        ("m.mjs", "process.exit(0)", "exited with status 0"),
        ("m.mjs:split", "", "exports no function split"),
        ("m.mjs", "export const journal = Array, lastcentSetup = () => { throw 'no db' }", "no db"),
        ("m.mjs", "export const refundClawback = Array, refund_clawback = Map", "Keep one"),
    ],
)
def test_a_module_that_will_not_load_could_not_run(name, source, told):
    with pytest.raises(CannotRun, match=told):
        answer(source, name=name)


def test_a_missing_file_or_a_missing_node_is_named(monkeypatch):
    with pytest.raises(CannotRun, match="no JavaScript file"), opened("web/money.js"):
        pass
    monkeypatch.setenv("PATH", "")
    with pytest.raises(CannotRun, match="needs Node"):
        answer("")


def test_typescript_runs_where_node_can_run_it(node):
    source = "export const allocation = (total: number, weights: number[]): number[] => weights;"
    version = subprocess.check_output([node, "--version"], text=True)
    if tuple(map(int, version[1:].split(".")[:2])) >= (22, 6):
        assert answer(source, name="money.ts") == [1, 2]
    else:
        with pytest.raises(CannotRun, match="Install tsx"):
            answer(source, name="money.ts")


def test_a_default_export_is_known_by_its_functions_name():
    assert answer("export default function refundClawback(x) { return x.total }") == 5


@pytest.mark.parametrize(
    ("source", "told"),
    [
        ("export default { allocation: (a, b) => 2 }", "one allocation by name and another"),
        ("export default function allocation(a, b) {}", "one allocation by name and another"),
        ("export function lastcentSetUp() {}", "lastcentSetUp is no hook"),
        ("export function* lastcentSetup() { yield }", "lastcent_setup has a `yield`"),
        ("export async function* lastcentReset() { yield }", "lastcent_reset has a `yield`"),
    ],
)
def test_what_would_never_be_called_is_refused(source, told):
    with pytest.raises(CannotRun, match=told):
        answer(f"const one = (a, b) => 1; export {{ one as allocation }}; {source}")


def test_with_no_oracle_any_value_can_be_compared(node):
    source = """
        import { written } from %r;
        class Money { #cents = 5; toString() { return `${this.#cents}c` } }
        const loop = {}; loop.next = loop;
        const values = [new Set([2, 1]), NaN, 1e300, new Money(), (function* () { yield 1 })()];
        console.log(written([...values, Object.keys(JSON.parse(written(loop, true)))], true));
    """
    worker = (REPO / "conformance/_targets/node_worker/json.mjs").as_uri()
    printed = subprocess.check_output([node, write("m.mjs", source % worker)])
    assert json.loads(printed) == [[1, 2], "NaN", "1e+300", "5c", [1], ["next"]]
