"""The examples that people copy, and the JavaScript skeleton, through the real command line."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import EXAMPLES, PARLAY, REFUND, TIEOUT, check, command, needs, run

pytestmark = pytest.mark.unmeasured

TOKEN = "a-secret-of-the-test"
BEARER = ("--header", "Authorization: Bearer $TOKEN")


def node(name):
    needs("node")
    return [EXAMPLES / "node" / name]


def java(version):
    # Short runs spend most of their time starting, which the optimising compiler only slows.
    quick = "-XX:TieredStopAtLevel=1"
    return "--exec", command(needs("java"), quick, EXAMPLES / "java" / "Adapter.java", version)


def checked(done):
    results = done.report["results"]
    return {one["contract"]: one for one in results if one["verdict"] != "not-checked"}


def test_node_in_bigint_passes():
    done = check(*node("exact.mjs"))
    assert done.status == 0, done
    assert set(checked(done)) == {REFUND, PARLAY, TIEOUT}


@pytest.mark.parametrize("exact", [lambda: node("exact.mjs"), lambda: java("exact")])
def test_no_shipped_adapter_loses_a_digit(exact):
    done = check(*exact(), "--contract", REFUND, "--limit", "max_amount=1e24", cases=300)
    assert done.status == 0, done


def test_node_in_doubles_pays_one_cent_off():
    done = check(*node("doubles.mjs"))
    assert done.status == 1, done
    errors = [one["actual"][1] - one["expected"][1] for one in done.result["failures"]]
    assert 1 in map(abs, errors), done


@pytest.mark.seeds
def test_java_in_big_numbers_passes():
    done = check(*java("exact"))
    assert done.status == 0, done
    assert set(checked(done)) == {REFUND, PARLAY}


def test_java_in_doubles_fails_both_contracts():
    # Shrinking is tested elsewhere, and each restart compiles the source again.
    done = check(*java("doubles"), "--shrink-time", 0, cases=1000)
    assert done.status == 1, done
    kinds = {name: {f["kind"] for f in one["failures"]} for name, one in checked(done).items()}
    assert kinds == {REFUND: {"wrong-answer"}, PARLAY: {"wrong-answer"}}, done


@pytest.fixture
def service(request):
    """The flags that name a running example service. Its token is the test's parameter."""
    with subprocess.Popen(
        [sys.executable, EXAMPLES / "service" / "service.py", "--port", "0"],
        env={**os.environ, "TOKEN": getattr(request, "param", TOKEN)},
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            url = process.stdout.readline().strip()
            assert re.fullmatch(r"http://127\.0\.0\.1:\d+", url)
            yield "--url", url, "--contract", REFUND
        finally:
            process.kill()


def test_the_service_passes_with_its_token(service):
    done = check(*service, *BEARER, env={"TOKEN": TOKEN})
    assert done.status == 0, done
    assert TOKEN not in f"{done.text} {done.report}"


@pytest.mark.parametrize("header", [(), BEARER], ids=["none", "wrong"])
def test_the_service_cannot_be_checked_without_its_token(service, header):
    done = check(*service, *header, env={"TOKEN": "another"})
    assert done.status == 2, done
    assert "401" in done.text


@pytest.mark.parametrize("service", [""], indirect=True)
def test_a_service_with_no_token_asks_for_none(service):
    done = check(*service)
    assert done.status == 0, done


@pytest.fixture
def payments():
    """The environment that points the adapter at a running API whose tokens expire."""
    server = [sys.executable, EXAMPLES / "expiring-token" / "server.py", "0"]
    with subprocess.Popen(server, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, {"PAYMENTS_URL": process.stdout.readline().strip(), "no_proxy": "*"}
        finally:
            process.kill()


def test_a_token_that_expires_is_no_failure_and_an_outage_could_not_run(payments):
    server, environment = payments
    adapter = EXAMPLES / "expiring-token" / "adapter.py"
    done = check(adapter, "--limit", "max_parts=20", cases=300, env=environment)
    assert done.status == 0 and "skipped" not in done.text, done

    done = check(adapter, cases=300, env=environment)
    assert done.status != 1 and "at most 20 payees" in done.text, done
    assert "skipped" in done.out.splitlines()[-1]

    server.kill()
    done = check(adapter, "--time", 1, env=environment)
    assert done.status == 2 and "cannot reach the API" in done.text, done
    assert not Path(".lastcent").exists()


def test_the_javascript_skeleton_fails_until_it_is_filled_in():
    needs("node")
    assert run("init", "--language", "javascript").status == 0
    done = check()
    assert (done.status, done.failure["kind"]) == (1, "error"), done
    assert "call your own refund-clawback code here" in done.text

    body = """
        const total = BigInt(order_total);
        let refunded = 0n, clawed = 0n;
        const claws = refunds.map((refund) => {
          refunded += BigInt(refund);
          const before = clawed, counted = refunded < total ? refunded : total;
          clawed = (2n * BigInt(earned) * counted + total) / (2n * total);
          return clawed - before;
        });
        const left = BigInt(balance) - clawed;
        return { claws, balance: left > 0 ? left : 0, debt: left < 0 ? -left : 0 };
    """
    skeleton = Path("lastcent_adapter.mjs")
    skeleton.write_text(re.sub(r"throw new Error\(.*", body, skeleton.read_text()))
    done = check("--limit", "max_amount=1e18", cases=300)
    assert done.status == 0, done
