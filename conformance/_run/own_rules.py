"""What a pass on a vendor's own rules may leave out."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from lastcent.oracles._internal import FunctionOracle

from .._contracts.registry import registry
from .._io.files import shown
from .._io.values import match
from .._settings.layers import config_layers
from .._settings.settings import Settings
from .._targets.target import Caveat, Target
from .named import unchecked_rule


def own_rule_caveats(
    checked: Collection[str], targets: Sequence[Target], settings: Settings
) -> Iterator[Caveat]:
    """Whoever loads a rule means it to be checked, unless this very command names others."""
    chosen_now = "contracts" in settings.flags or settings.files
    others = config_layers(settings.config_file)[1].items() if settings.address.name else ()
    elsewhere = [
        name
        for target, layer in others
        if target != settings.address.name
        for name in layer.options.get("contracts", ())
    ]
    loaded = {Path(file).resolve() for target in targets for file in target.loaded.files}
    named = {Path(file).resolve() for target in targets for file in target.loaded.files[:1]}
    for name, contract in registry().contracts.items():
        if not issubclass(contract.oracle, FunctionOracle):
            continue
        if name not in checked:
            yield from [] if chosen_now or match(name, elsewhere) else [unchecked_rule(name)]
            continue
        source = contract.oracle.source
        home = Path(source.function.__code__.co_filename).resolve()
        if home in loaded - named:
            yield Caveat(
                f"the target imports the oracle's {shown(home)}",
                f"The target imports {shown(home)}, which holds the rule {name}. If it calls that "
                "rule, it cannot fail. Have it call the code under check.",
            )
        for path in sorted(loaded & {Path(file).resolve() for file in source.files} - {home}):
            yield Caveat(
                f"the oracle uses the target's {shown(path)}",
                f"The rule {name} runs code from {shown(path)}, which the target loads too, so a "
                "bug there is in both and cannot show. Write that part out in the rule.",
            )
