"""Tells whether an oracle runs the very function that it is meant to check."""

import os
import sys
from contextlib import suppress
from inspect import getattr_static
from types import CodeType
from typing import Any

from lastcent.oracles._internal import OracleMistake
from lastcent.strategies._internal import NothingToGenerate, Sweep

from .bound import BoundContract

_CASES = 300


def oracle_runs(bound: BoundContract, file: str, line: int, name: str) -> bool:
    """Return whether the oracle is seen to call the function that starts at this line of a file."""
    path = os.path.realpath(file)
    loaded = (getattr_static(module, "__file__", None) for module in [*sys.modules.values()])
    if not bound.contract.files or path not in map(os.path.realpath, filter(None, loaded)):
        return False
    ran: set[CodeType] = set()

    def note(frame: Any, event: str, argument: Any) -> None:
        if frame.f_code.co_firstlineno == line and frame.f_code.co_name == name:
            ran.add(frame.f_code)

    with suppress(OracleMistake, NothingToGenerate):
        for solved in Sweep(bound.generator, 0).cases(_CASES):
            outer = sys.getprofile()
            sys.setprofile(note)
            try:
                bound.oracle.solve(solved.case)
            finally:
                sys.setprofile(outer)
            if any(os.path.realpath(code.co_filename) == path for code in ran):
                return True
    return False
