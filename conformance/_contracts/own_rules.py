"""A vendor's own rules: from a plain file of `@oracle` functions to whole contracts."""

import ast
import inspect
import sys
import textwrap
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from importlib.machinery import PathFinder
from itertools import islice
from pathlib import Path
from types import ModuleType
from typing import Any

from lastcent.oracles import Field, InvalidInput
from lastcent.oracles._internal import OracleMistake, OwnRule, class_form, collecting
from lastcent.reports._internal import as_json, clipped, encode
from lastcent.strategies._internal import NothingToGenerate, SeededDraw, Solved, Sweep, generator_of

from .._errors import CannotRun
from .._io.files import read_text, shown
from .contract import Contract
from .faults.derived import likely_faults
from .imports import IMPORTED, noting_imports
from .slips import slips_in

_MOST_BYTES = 2**20
_SAMPLES = 150
_ASKED_TWICE = 20
_MOST_TRIES = 2000
_EXAMPLE_LENGTH = 70


class _Mistake(OracleMistake, CannotRun):
    """It ends the run, unless a faulty variant made it: then it is only a wrong answer."""


def contracts_in(path: Path) -> list[Contract]:
    with _own_imports(path.parent), collecting() as made, noting_imports() as files:
        named = [value for value in vars(_load(path)).values() if isinstance(value, OwnRule)]
        contracts = list(map(contract_of, dict.fromkeys([*made, *named])))
    if not contracts:
        raise CannotRun(
            f"{shown(path)} has no oracle. Put @oracle(...) above a function, with a kind for "
            "each argument."
        )
    IMPORTED.update(dict.fromkeys(contracts, files))
    return contracts


@contextmanager
def _own_imports(folder: Path) -> Iterator[None]:
    """A file imports from its own folder, and the next file meets none of what it imported."""
    roots = [str(folder), str(Path.cwd())]
    before, path, writes = set(sys.modules), sys.path[:], sys.dont_write_bytecode
    sys.path[:0], sys.dont_write_bytecode = roots, True
    try:
        yield
    finally:
        tops = {name.partition(".")[0] for name in sys.modules.keys() - before} - before
        local = {top for top in tops if PathFinder.find_spec(top, roots)}
        for name in [name for name in sys.modules if name.partition(".")[0] in local]:
            del sys.modules[name]
        sys.path[:], sys.dont_write_bytecode = path, writes


def contract_of(rule: OwnRule) -> Contract:
    draft: Any = type("Own", (class_form(rule),), {"mistake": _Mistake})
    generator = generator_of(draft)
    cases = generator(draft.under({}), generator.limits_type())
    samples = _samples(cases)
    _require_no_memory(cases.oracle, samples[:_ASKED_TWICE])
    # The example should be short enough to read, and long enough to show some working.
    example = min(samples, key=lambda one: abs(len(encode(one.case)) - _EXAMPLE_LENGTH))
    draft.example = example.case
    keys = set(map(_keys, samples))
    if len(keys) == 1 and any(keys) and _may_vary(draft.source.function, *keys):
        # Only the solver reaches a rare branch. A mistake on the way is for the check to report.
        with suppress(OracleMistake, NothingToGenerate):
            keys.update(map(_keys, Sweep(cases, 0).cases(_MOST_TRIES)))
    names = list(example.answer) if len(keys) == 1 and any(keys) else ["answer"]
    oracle = type("Own", (draft,), {"fields": dict.fromkeys(names, Field())})
    return Contract(oracle, generator, faults=list(likely_faults(oracle)), guessed_faults=True)


def _require_no_memory(oracle: Any, samples: list[Solved]) -> None:
    for sample in samples:
        with suppress(InvalidInput):
            if oracle.answer(sample.case) == sample.answer:
                continue
        raise CannotRun(
            f"The oracle {oracle.name} gave two answers for one input: "
            f"{clipped(as_json(sample.case), 300)}\n"
            "Have it use no clock or chance, and change no list or dict that outlives the call."
        )


def _keys(solved: Solved) -> tuple[str, ...]:
    return tuple(sorted(solved.answer)) if type(solved.answer) is dict else ()


def _may_vary(function: Any, keys: tuple[str, ...]) -> bool:
    """Whether its source may return anything but a dict that is written out with these keys."""
    with suppress(OSError, SyntaxError):
        tree = ast.parse(textwrap.dedent(inspect.getsource(function)))
        returned = [node.value for node in ast.walk(tree) if isinstance(node, ast.Return)]
        return not all(
            isinstance(value, ast.Dict)
            and sorted(str(getattr(key, "value", "")) for key in value.keys) == list(keys)
            for value in returned
        )
    return True


def _samples(generator: Any) -> list[Solved]:
    draw, oracle = SeededDraw(0, generator.hints), generator.oracle
    drawn = (generator.fit(draw, generator.drawn(draw)) for _ in range(_MOST_TRIES))
    samples: list[Solved] = list(islice(filter(None, drawn), _SAMPLES))
    while not samples:
        case = generator.drawn(draw)
        try:
            oracle.validate(case)
        except InvalidInput as error:
            raise CannotRun(
                f"The kit found no input that the oracle {oracle.name} accepts: {error}. "
                f"One that it tried was {clipped(as_json(case), 300)}\n"
                "Loosen that condition, or fit the bounds to it."
            ) from None
        samples.append(Solved(case, *oracle.solve(case)))
    return samples


def _load(path: Path) -> ModuleType:
    """Compiled afresh, since bytecode that is keyed by whole seconds could be stale."""
    module = ModuleType(f"lastcent_oracle_{path.stem}")
    module.__file__, source = str(path), read_text(path, _MOST_BYTES)
    sys.modules[module.__name__] = module
    try:
        with redirect_stdout(sys.stderr):
            exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        line = lines[-1] if lines else getattr(error, "lineno", 1)
        raise CannotRun(
            f"{shown(path)}, line {line}: the oracle did not load. "
            f"{type(error).__name__}: {getattr(error, 'msg', error)}. Fix that line."
        ) from None
    for line, problem in slips_in(source):
        raise CannotRun(f"{shown(path)}, line {line}: {problem}")
    return module
