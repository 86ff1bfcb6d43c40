"""What a pass may leave out of the rules and config tables that the user wrote."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from types import FunctionType
from typing import Any

from lastcent.oracles._internal import FunctionOracle

from .._contracts.contract import Contract
from .._contracts.imports import IMPORTED
from .._contracts.registry import registry
from .._io.files import shown
from .._io.values import match
from .._settings.layers import config_layers
from .._settings.settings import Settings
from .._targets.target import Caveat, Target
from .named import unchecked

_MOST_NAMED = 3


def own_rule_caveats(
    checked: Collection[str], targets: Sequence[Target], settings: Settings
) -> Iterator[Caveat]:
    """Whoever writes either means it to be checked, unless this very command names others."""
    chosen_now = "contracts" in settings.flags or settings.files
    others = config_layers(settings.config_file)[1].items() if settings.address.name else ()
    elsewhere = [
        name
        for target, layer in others
        if target != settings.address.name
        for name in layer.options.get("contracts", ())
    ]
    loaded = {Path(file).resolve() for target in targets for file in target.loaded.files}
    for name, contract in registry().contracts.items():
        is_own = issubclass(contract.oracle, FunctionOracle)
        if name not in checked and (is_own or match(name, settings.tables)):
            yield from [] if chosen_now or match(name, elsewhere) else [unchecked(name)]
        if name not in checked or not issubclass(contract.oracle, FunctionOracle):
            continue
        source = contract.oracle.source
        home = Path(source.function.__code__.co_filename).resolve()
        if not chosen_now and home not in loaded:
            yield from _forgotten(source.function.__globals__, home)
        yield from shared_code(contract, home, source.files, targets)


def shared_code(
    contract: Contract, home: Path, files: Iterable[str], targets: Sequence[Target]
) -> Iterator[Caveat]:
    """`home` holds the oracle, and `files` the code that it runs."""
    name = contract.name
    loaded = {Path(file).resolve() for target in targets for file in target.loaded.files}
    named = {Path(file).resolve() for target in targets for file in target.loaded.files[:1]}
    if home in loaded - named:
        yield Caveat(
            f"the target imports the oracle's {shown(home)}",
            f"The target imports {shown(home)}, which holds the rule {name}. If it calls that "
            "rule, it cannot fail. Have it call the code under check.",
        )
    # What it runs is the likelier to matter, but a constant or a table is only imported.
    run, imported = (
        sorted(loaded & {Path(file).resolve() for file in some} - {home})
        for some in (files, IMPORTED.get(contract, ()))
    )
    for path in run or imported[:_MOST_NAMED]:
        yield Caveat(
            f"the oracle uses the target's {shown(path)}",
            f"The rule {name} uses {shown(path)}, which the target loads too, so a "
            "bug there is in both and cannot show. Write that part out in the rule.",
        )


def _forgotten(members: Mapping[str, Any], home: Path) -> Iterator[Caveat]:
    """A public function of a rule's file that nothing there uses has likely lost its `@oracle`."""
    words = Counter(re.findall(r"\w+", home.read_text(errors="replace")))
    for name, value in members.items():
        is_local = isinstance(value, FunctionType) and value.__globals__ is members
        is_public = is_local and not name.startswith(("_", "test"))
        if is_public and words[name] == 1 and value.__code__.co_argcount:
            yield Caveat(
                f"{name} has no @oracle",
                f"The function {name} in {shown(home)} was not checked. If it is a rule, put "
                "@oracle(...) above it. If not, start its name with `_`.",
            )
