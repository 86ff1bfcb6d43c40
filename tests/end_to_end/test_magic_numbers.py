"""A fault at a number that only the target's source knows is found, in every kind of run."""

import json
import sys
from pathlib import Path

import pytest
from support import EXAMPLES, REFUND, adapter, check, command, needs, reported, run, write

pytestmark = pytest.mark.unmeasured

PROGRAM = """
    import json
    from magic import allocation
    for request in map(json.loads, sys.stdin):
        output = allocation(**request["input"]) if request["id"] else None
        reply = {"id": request["id"], "contracts": ["allocation"], "output": output}
        print(json.dumps(reply), flush=True)
"""
QUICK = "--shrink-time", 0, "--no-save"


def magic():
    source = """
        def allocation(total, weights):
            return [] if total == 73 * 6_011 else right.allocation(total, weights)
    """
    adapter(source, "magic.py")
    write("adapter.py", "from magic import allocation")


def test_a_number_in_an_imported_python_module_is_tried_by_check_and_by_compare():
    magic()
    assert check("adapter.py", *QUICK, cases=3000).failure["input"]["total"] == 438_803
    adapter("allocation = right.allocation", "old.py")
    done = reported("compare", "old.py", "adapter.py", *QUICK, "--cases", 3000, "--seed", 1)
    assert done.status == 1 and done.failure["input"]["total"] == 438_803


@pytest.mark.seeds
def test_a_number_in_a_javascript_module_is_tried():
    needs("node")
    source = f"""
        import {{ refundClawback as right }} from "{(EXAMPLES / "node" / "exact.mjs").as_uri()}";
        export const refundClawback = (x) => (x.earned == 438_803 ? null : right(x));
    """
    done = check(write("money.mjs", source), *QUICK, cases=3000)
    assert (done.result["contract"], done.failure["input"]["earned"]) == (REFUND, 438_803)


def test_a_programs_numbers_are_tried_only_with_hints():
    magic()
    flags = "--exec", command(sys.executable, adapter(PROGRAM, "program.py")), *QUICK
    assert check(*flags, cases=1000).status == 0
    assert check(*flags, "--hints", "magic.py", cases=3000).failure["input"]["total"] == 438_803
    done = run("check", *flags, "--hints", "Magic.java")
    assert done.status == 2 and "Magic.java is not a file" in done.text


@pytest.mark.seeds
def test_every_job_tries_them_and_no_secret_is_sent():
    source = """
        import json, os
        DOOR_PIN = 731_942
        LIMIT = 438_803
        log = open(f"{os.getpid()}.calls", "w", buffering=1)
        def allocation(total, weights):
            print(json.dumps([total, *weights]), file=log)
            return right.allocation(total, weights)
    """
    assert check(adapter(source), "--jobs", 2, cases=6000).status == 0
    logs = [path.read_text().splitlines() for path in Path().glob("*.calls")]
    sent = [{number for line in log for number in json.loads(line)} for log in logs]
    assert len(sent) == 2 and all(438_803 in job and 731_942 not in job for job in sent)
