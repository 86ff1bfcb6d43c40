"""A program that speaks the protocol for allocation, and misbehaves in the way named.

It misbehaves on any case of three weights or more. Every process writes its id to `pids`.
"""

import json
import os
import select
import signal
import subprocess
import sys
import time

from with_integers import allocation

WAY = sys.argv[1]
out = sys.stdout.buffer


def note(pid):
    with open("pids", "a") as file:
        print(pid, file=file)


def misbehave(id, reply):
    if WAY in ("hangs", "buffers-and-hangs"):
        time.sleep(600)
    elif WAY in ("exits", "buffers-and-exits", "exits-leaving-children"):
        print("out of cheese", file=sys.stderr, flush=True)
        os._exit(3)
    elif WAY == "segfaults":
        os.kill(os.getpid(), signal.SIGSEGV)
    elif WAY == "floods-for-ever":
        while True:
            out.write(b"noise\n" * 10_000)
    elif WAY == "stalls-once" and not os.path.exists("stalled"):
        open("stalled", "w").close()
        time.sleep(600)
    start = b'{"id": %d, "output": ' % id
    if WAY == "huge-reply":
        return start + b'"' + b"x" * 100_000_000 + b'"}'
    return {
        "broken-utf8": start + b'["\xff"]}',
        "nan": start + b"[NaN]}",
        "half-a-reply": start + b"[1,",
        "deep": start + b"[" * 100_000 + b"]" * 100_000 + b"}",
        "wrong-id": b'{"id": -1, "output": []}',
        "refuses": b'{"id": %d, "error": "too many"}' % id,
    }.get(WAY, reply)


note(os.getpid())
if "children" in WAY:
    for detached in (False, True):
        sleeper = [sys.executable, "-S", "-c", "import time; time.sleep(600)"]
        note(subprocess.Popen(sleeper, start_new_session=detached).pid)
if WAY == "mute":
    time.sleep(600)
for line in open(0, "rb", buffering=0):  # noqa: SIM115
    request = json.loads(line)
    if "hello" in request:
        out.write(b'{"id": 0, "contracts": ["allocation"], "version": 2}\r\n')
        if WAY == "floods":
            out.write(b"x" * 100_000_000 + b"\n" + b"\xff noise\n" * 1_000_000)
            sys.stderr.write("noise\n" * 1_000_000)
    else:
        reply = json.dumps({"output": allocation(**request["input"]), "id": request["id"]}).encode()
        if WAY == "floods":
            out.write(b'{"level": "error", "id": 7}\n')
        if WAY == "hangs-when-worn" and request["id"] == 20:
            time.sleep(600)
        if len(request["input"]["weights"]) >= 3:
            reply = misbehave(request["id"], reply)
        out.write(reply + b"\n")
    # A buffering program flushes only when it has no more to read.
    if "buffers" not in WAY or not select.select([0], [], [], 0)[0]:
        out.flush()
