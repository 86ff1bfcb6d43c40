"""A bound contract as plain values, from which another process builds the same one."""

from typing import Any, NamedTuple, Self

from .._contracts.bound import BoundContract, bind
from .._contracts.registry import add_signature, find_contract, load_oracles
from .._settings.settings import Settings
from .._targets.magic_numbers import MagicNumbers


class PicklableContract(NamedTuple):
    contract: str
    rules: dict[str, Any]
    limits: dict[str, Any]
    hints: MagicNumbers
    signature: dict[str, Any] | None
    """The kinds of the arguments, if the contract was made from a function's annotations."""

    @classmethod
    def of(cls, bound: BoundContract) -> Self:
        hints = MagicNumbers(bound.generator.hints.numbers, bound.generator.hints.texts)
        oracle: Any = bound.oracle
        kinds = oracle.kind.kinds if oracle.basis == "inputs" and not bound.contract.files else None
        return cls(bound.contract.name, bound.values("rules"), bound.values("limits"), hints, kinds)

    def bound(self, settings: Settings) -> BoundContract:
        load_oracles(settings.oracles)
        if self.signature:
            add_signature(self.contract.replace("-", "_"), self.signature)
        contract = find_contract(self.contract)
        bound = bind(contract, self.rules, self.limits, settings.allow, settings.laws_only)
        return bound.hinted(self.hints.numbers, self.hints.texts)
