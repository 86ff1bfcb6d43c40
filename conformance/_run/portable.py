"""A spec as plain values, from which another of the run's processes builds the same one."""

from typing import Any, NamedTuple, Self

from .._contracts.registry import find_contract, load_oracles
from .._contracts.spec import Spec, bind
from .._settings.settings import Settings
from .._targets.hints import Hints


class Portable(NamedTuple):
    contract: str
    rules: dict[str, Any]
    limits: dict[str, Any]
    hints: Hints

    @classmethod
    def of(cls, spec: Spec) -> Self:
        hints = Hints(spec.generator.hints.numbers, spec.generator.hints.texts)
        return cls(spec.contract.name, spec.values("rules"), spec.values("limits"), hints)

    def spec(self, settings: Settings) -> Spec:
        load_oracles(settings.oracles)
        contract = find_contract(self.contract)
        spec = bind(contract, self.rules, self.limits, settings.allow, settings.laws_only)
        return spec.hinted(self.hints.numbers, self.hints.texts)
