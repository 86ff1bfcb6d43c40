"""The fault corpus as data, and how soon the real engine's cases expose each fault in it.

Every public function of tests/corpus/SET/CONTRACT.py is one faulty implementation of that contract.
Its attribute `flags`, if it has one, gives the "rules" and "limits" under which it is checked.
For a rule of a vendor's own, the faults are in SET/CONTRACT/faults.py, with the oracle in rule.py
and a right implementation in right.py.
`make corpus SET=blind_one SEED=1` prints the counts.
"""

import argparse
import inspect
import json
import os
import tempfile
import types
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from tabulate import tabulate

from lastcent.conformance._contracts.registry import load_oracles
from lastcent.conformance._search.judge import Judge
from lastcent.conformance._settings.binding import bind_named
from lastcent.conformance._settings.settings import resolve_settings
from lastcent.reports._internal import encode
from lastcent.strategies._internal import Solved
from support import CORPUS
from support.fakes import FakeTarget, simulate

EARLY = 300


@dataclass(frozen=True)
class Fault:
    path: Path
    name: str
    flags: dict

    @property
    def contract(self):
        return name_of(self.path).partition("/")[2].replace("_", "-")

    @cached_property
    def id(self):
        return f"{name_of(self.path)}:{self.name}"

    def load(self):
        """The function, in a module of its own, since some faults keep state between calls."""
        return getattr(_module(self.path), self.name)


def files(set_name="*"):
    return sorted([*CORPUS.glob(f"{set_name}/[a-z]*.py"), *CORPUS.glob(f"{set_name}/*/faults.py")])


def name_of(path):
    """SET/CONTRACT."""
    return "/".join((path.parent if _rule_of(path) else path.with_suffix("")).parts[-2:])


def _rule_of(path):
    return [str(rule) for rule in path.parent.glob("rule.py")]


def faults_in(path):
    module = _module(path)
    return [
        Fault(path, name, {"oracles": _rule_of(path), **getattr(function, "flags", {})})
        for name, function in vars(module).items()
        if inspect.isfunction(function) and function.__globals__ is vars(module)
        if not name.startswith("_")
    ]


@cache
def _code(path):
    return compile(path.read_bytes(), path, "exec")


def _module(path):
    module = types.ModuleType(__name__)
    exec(_code(path), vars(module))
    return module


def first_catches(faults, seed, hints=True, cases=20_000):
    """For each fault's id, the number of the case at which a default check fails it, or None.

    With `hints` the engine reads the numbers in each fault's file, as it does for a real target.
    """
    groups = defaultdict(list)
    for fault in faults:
        groups[fault.path, json.dumps(fault.flags, sort_keys=True)].append(fault)
    caught = {}
    for group in groups.values():
        try:
            caught |= _one_check(group, seed, hints, cases)
        finally:
            load_oracles(())
    return {fault.id: caught.get(fault.id) for fault in faults}


def _one_check(faults, seed, hints, cases):
    """Until a target is wrong, its cases do not depend on it. So one check serves many faults.

    The engine checks a right target, which shows each case to the faults that are still hidden.
    """
    contract, flags = faults[0].contract, faults[0].flags
    bound = bind_named(contract, resolve_settings(flags))
    judge = Judge(bound, lambda text: text)
    hidden = {fault.id: fault.load() for fault in faults}
    caught = {}

    def is_wrong(function, text, solved, right):
        case = json.loads(text)
        try:
            output = function(*case.values()) if bound.oracle.spread else function(case)
        except Exception:
            return True
        reply = json.dumps(output, default=_number, separators=(",", ":")).encode()
        return reply != right and judge.judge(solved, reply) is not None

    def answer(case):
        case = {field: case[field] for field in bound.oracle.input_type.__struct_fields__}
        solved = Solved(case, *bound.oracle.solve(case))
        text, right = json.dumps(case), encode(solved.answer)
        for name in [name for name in hidden if is_wrong(hidden[name], text, solved, right)]:
            caught[name] = len(target.received)
            del hidden[name]
        if not hidden:
            target.clock.request_stop()
        return right

    target = FakeTarget(answer, call_seconds=0.00005)
    sources = [faults[0].path] if hints else []
    result = simulate(
        bound.contract, target, seed=seed, cases=cases, time=60, hints=sources, **flags
    )
    assert not hidden or result.verdict == "pass", result.reason
    return caught


def _number(value):
    """A Decimal or a Fraction, which is right only if it is whole."""
    return int(value) if value == int(value) else str(value)


def main():
    parser = argparse.ArgumentParser(description="Count the faults that a default check catches.")
    parser.add_argument("set", help="a folder of tests/corpus, or a pattern such as '*'")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--no-hints", action="store_true", help="do not read the faults' numbers")
    given = parser.parse_args()
    if not files(given.set):
        parser.error(f"{CORPUS} has no set called {given.set}")
    rows, late, missed = [], [], []
    for path in files(given.set):
        catches = first_catches(faults_in(path), given.seed, not given.no_hints)
        soon = first_catches(faults_in(path), given.seed, not given.no_hints, EARLY)
        counts = (sum(map(bool, found.values())) for found in (soon, catches))
        rows.append([name_of(path), len(catches), *counts])
        late += [f"{name} ({at:,})" for name, at in catches.items() if at and not soon[name]]
        missed += [name for name, number in catches.items() if not number]
    rows.append(["In all", *(sum(row[column] for row in rows) for column in (1, 2, 3))])
    print(tabulate(rows, [f"Seed {given.seed}", "Faults", f"With --cases {EARLY}", "By default"]))
    for heading, names in (("Caught only by default, at case", late), ("Missed", missed)):
        print(f"\n{heading}:", *names or ["none"], sep="\n  ")


if __name__ == "__main__":
    # A config or saved cases in the current folder would change what is measured.
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
