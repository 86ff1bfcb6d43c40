"""A user's own contracts: from a plain file of rules to whole contracts."""

import ast
from collections import ChainMap
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, cast

from lastcent.oracles import Field, InvalidInput, inputs
from lastcent.oracles._internal import MODES, copies, decorator, faults, is_model, language
from lastcent.reports._internal import as_json, clipped, encode
from lastcent.strategies._internal import NothingToGenerate, SeededDraw, Solved, Sweep, generator_of

from .._errors import CannotRun
from .._io.files import read_text, shown
from .answers import named
from .contract import Contract
from .models import model_contract

_MOST_BYTES = 2**20
_SAMPLES = 150
_ASKED_TWICE = 20
_MOST_TRIES = 2000
_EXAMPLE_LENGTH = 70


class _Mistake(language.OracleMistake, CannotRun):
    """A mistake that ends the run. If a faulty variant makes it, it is only a wrong answer."""


def contracts_in(path: Path) -> list[Contract]:
    """Return the contracts that a file defines or imports."""
    modules, found = _load(path, rewrites=True)
    contracts = [contract_of(rule) for rule in found if isinstance(rule, decorator.OwnRule)]
    for model in filter(is_model, found):
        # `import *` brings in the built-in models too.
        if not model.__module__.startswith("lastcent."):
            contracts.append(model_contract(model, _Mistake))
    if any(isinstance(item, Contract) for item in found):
        # A contract written as classes runs as a plugin does, since its faults may need floats.
        modules, found = _load(path, rewrites=False)
        classes = (item for item in found if isinstance(item, Contract))
        contracts += (replace(item, files=(*modules.files,)) for item in classes)
    if not contracts:
        raise CannotRun(
            f"{shown(path)} has no oracle. Put @oracle(...) above a function, with a kind for "
            "each argument, or @model above a class."
        )
    return contracts


def inputs_contract(function: str, kinds: Mapping[str, Any]) -> Contract:
    """Return the contract that `@inputs` would make of a function with these arguments."""
    modules = copies.PrivateModules(Path(f"{function}.py"))
    with modules.loading():
        module = modules.load_home(f"def {function}({', '.join(kinds)}):\n    pass\n")
    return replace(contract_of(inputs(**kinds)(getattr(module, function))), files=())


def _load(path: Path, rewrites: bool) -> tuple[copies.PrivateModules, list[Any]]:
    """Run a file as a private module, and return each rule that it made and all that it names."""
    source = read_text(path, _MOST_BYTES)
    modules = copies.PrivateModules(path, [path.parent, Path.cwd()], rewrites)
    decorator.REGISTERED.clear()
    told = copies.load_errors(str(path), CannotRun, lambda file: shown(Path(file)))
    with told, modules.loading():
        found = [*vars(modules.load_home(source)).values()]
        for item in found:
            if isinstance(item, Contract) and not rewrites:
                require_usable(item)
    return modules, list({id(item): item for item in (*decorator.REGISTERED, *found)}.values())


def require_usable(contract: Contract) -> None:
    """Try what every command needs of a contract written as classes, while the blame is clear."""
    oracle, generator = contract.oracle.under({}), cast(Any, contract.generator)
    oracle.validate(oracle.example)
    generator(oracle, generator.limits_type())


def contract_of(rule: decorator.OwnRule) -> Contract:
    """Return a rule's whole contract. It is tried on sample cases, which show its mistakes."""
    try:
        own: Any = type("Own", (decorator.class_form(rule),), {"mistake": _Mistake, "first": []})
    except language.OracleMistake as error:
        raise CannotRun(str(error)) from None
    if own.source.used_up:
        raise CannotRun(
            f"{shown(Path(own.source.home))}: the oracle {own.name} reads a {own.source.used_up} "
            "that was made outside it, and that is empty after one use. Put list(...) around it."
        )
    generator = generator_of(own)
    cases = generator(own.under({}), generator.limits_type())
    samples, likely = _samples(cases), []
    # The example should be short enough to read, and long enough to show some working.
    example = min(samples, key=lambda sample: abs(len(encode(sample.case)) - _EXAMPLE_LENGTH))
    own.example = example.case
    if own.basis == "oracle":
        _require_no_memory(cases.oracle)
        _require_narrow_tolerances(cases.oracle, samples)
        if _has_fixed_keys(cases, samples):
            own.fields = dict.fromkeys(example.answer, Field())
        own.alternatives = _alternatives(cases.oracle, samples)
        _require_lawful(own.under({}), samples)
        likely = list(faults.likely_faults(own))
    return Contract(own, generator, faults=likely, guessed_faults=True, files=(*own.source.files,))


def _alternatives(oracle: Any, samples: list[Solved]) -> Mapping[str, tuple[Any, ...]]:
    """Return the values of the rules to try. Only a negative figure tells some modes apart."""
    is_signed = any(
        oracle.sites[site].kind == "round" and rounding.numerator < 0
        for sample in samples
        for site, rounding, _ in sample.working[:_ASKED_TWICE]
    )
    return {
        name: (*values, *language.SIGNED_MODES) if is_signed and values is MODES else values
        for name, values in oracle.alternatives.items()
    }


def _require_no_memory(oracle: Any) -> None:
    """Ask the oracle its very first cases again, since one call may have used something up."""
    for case, answer in oracle.first:
        with suppress(InvalidInput):
            if oracle.answer(case) == answer:
                continue
        raise CannotRun(
            f"The oracle {oracle.name} gave two answers for one input: "
            f"{clipped(as_json(case), 300)}\n"
            "Have it use no clock or chance, and change nothing that outlives the call."
        )


def _require_narrow_tolerances(oracle: Any, samples: list[Solved]) -> None:
    """Refuse a `within` that would let even a gross error through, on every sample."""
    shows: dict[str, list[bool]] = {}
    for sample in samples if oracle.has_given_several else ():
        for near in oracle.tolerances(sample.case):
            if type(near) is language.Within and near.value:
                shows.setdefault(near.place, []).append(abs(near.value) > 10 * near.margin)
    for place, shown_by in shows.items():
        if len(shown_by) >= _ASKED_TWICE and not any(shown_by):
            raise CannotRun(
                f"{place}: the oracle {oracle.name} has a tolerance so wide that no likely fault "
                f"shows. Even an answer that is 10% off would pass, on all {len(shown_by):,} "
                "figures that were tried. Narrow `abs` or `rel`: rel=1e-9 suits floats."
            )


def _require_lawful(oracle: Any, samples: list[Solved]) -> None:
    for sample in samples if oracle.law_functions else ():
        for law in oracle.laws(sample.case, named(oracle, sample.answer)):
            if not law.holds:
                places = ChainMap(*(function.places for function in oracle.law_functions))
                raise CannotRun(
                    f"{places.get(law.text, oracle.source.home)}: the oracle {oracle.name} "
                    f'breaks its own law "{law.text}": {law.figures}\n'
                    f"The input was {clipped(as_json(sample.case), 300)}\n"
                    "Fix the oracle or the law."
                )


def _has_fixed_keys(cases: Any, samples: list[Solved]) -> bool:
    """Return whether every answer is a dict with the same keys."""

    def keys_of(solved: Solved) -> frozenset[str]:
        answer = oracle.pattern(solved.case) if oracle.has_given_several else solved.answer
        return frozenset(answer if type(answer) is dict else ())

    oracle = cases.oracle
    keys, *others = set(map(keys_of, samples))
    if others or not keys:
        return False
    returns = (node for node in ast.walk(oracle.source.written[0]) if type(node) is ast.Return)
    spelt = (getattr(node.value, "keys", ()) for node in returns)
    if any({getattr(key, "value", None) for key in written} != keys for written in spelt):
        # Only the solver reaches a rare branch. A mistake on the way is for the check to report.
        with suppress(language.OracleMistake, NothingToGenerate):
            return all(keys_of(more) == keys for more in Sweep(cases, 0).cases(_MOST_TRIES))
    return True


def _samples(generator: Any) -> list[Solved]:
    draw, oracle = SeededDraw(0, generator.hints), generator.oracle
    drawn = (generator.fit(draw, generator.drawn(draw)) for _ in range(_MOST_TRIES))
    samples: list[Solved] = list(islice(filter(None, drawn), _SAMPLES))
    while not samples:
        try:
            oracle.validate(case := generator.drawn(draw))
        except InvalidInput as error:
            raise CannotRun(
                f"The kit found no input that the oracle {oracle.name} accepts: {error}. "
                f"One that it tried was {clipped(as_json(case), 300)}\n"
                "Loosen that condition, or fit the bounds to it."
            ) from None
        samples.append(Solved(case, *oracle.solve(case)))
    return samples
