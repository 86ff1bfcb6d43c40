"""The catalogued fault named in the environment variable FAULT, as a target."""

import os

from lastcent.conformance._contracts.built_in import BUILT_IN

for _contract in BUILT_IN:
    for _fault in _contract.faults:
        if _fault.name == os.environ["FAULT"]:
            _oracle = _fault.variant.under({})

            def _function(*arguments, oracle=_oracle):
                names = oracle.input_type.__struct_fields__
                return oracle.answer(dict(zip(names, arguments)) if oracle.spread else arguments[0])

            globals()[_contract.name.replace("-", "_")] = _function
