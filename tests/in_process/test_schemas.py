"""The published JSON Schemas agree with the kit, both ways."""

import json
from decimal import Decimal
from itertools import islice, product

import pytest
from jsonschema import Draft202012Validator
from support import REPO, schemas

from lastcent.conformance._contracts.answers import Malformed, conformed
from lastcent.conformance._contracts.bound import bind
from lastcent.conformance._contracts.built_in import BUILT_IN
from lastcent.conformance._targets.protocol import Reply, parse_reply
from lastcent.strategies._internal import Sweep

PUBLISHED = {path.name: json.loads(path.read_text()) for path in (REPO / "docs/schemas").iterdir()}
WHOLE_CASES = [contract for contract in BUILT_IN if not contract.oracle.raced]


def fits(name, value):
    return Draft202012Validator(PUBLISHED[f"{name}.json"]).is_valid(value)


def test_the_published_schemas_are_those_of_the_types_in_use():
    assert schemas.every() == PUBLISHED, "run `make schemas`"


def test_no_schema_has_a_keyword_that_a_strict_validator_refuses():
    known = {*Draft202012Validator.VALIDATORS, "$schema", "$defs"}
    known |= {"title", "description", "default", "examples"}

    def keywords(schema):
        yield from schema
        inner = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
        inner += [*schema.get("anyOf", ()), *schema.get("prefixItems", ())]
        for part in (*inner, schema.get("items"), schema.get("additionalProperties")):
            yield from keywords(part) if isinstance(part, dict) else ()

    assert {keyword for schema in PUBLISHED.values() for keyword in keywords(schema)} <= known


def test_the_schema_of_a_reply_takes_what_the_kit_takes():
    def taken(reply):
        return isinstance(parse_reply(json.dumps(reply).encode()), Reply)

    choices = {
        "id": [..., 1, "1"],
        "output": [..., None, [1]],
        "error": [..., None, "", "no", 5],
        "contracts": [..., None, ["allocation"], "allocation"],
        "more": [..., 0],
    }
    replies = [
        {key: value for key, value in zip(choices, values, strict=True) if value is not ...}
        for values in product(*choices.values())
    ]
    assert [reply for reply in replies if taken(reply) != fits("reply", reply)] == []
    assert not taken({"id": 1}) and taken({"id": 1, "output": [1], "error": ""})


@pytest.mark.parametrize("contract", WHOLE_CASES, ids=lambda contract: contract.name)
def test_the_schemas_of_a_contract_take_what_the_kit_sends_and_takes(contract):
    bound = bind(contract, {}, {})
    small = (s for s in Sweep(bound.generator, 1).cases() if len(str(s.case)) < 1000)
    for solved in islice(small, 10):
        assert fits(f"{contract.name}.input", json.loads(json.dumps(solved.case)))
        for spelling in (int, str, float, lambda digits: f"+{digits}", lambda digits: True):
            answer = json.loads(json.dumps(solved.answer), parse_int=spelling)
            exact = json.loads(json.dumps(answer), parse_float=Decimal)
            try:
                taken = bool(conformed(bound.oracle, bound.fields, solved.answer, exact))
            except Malformed:
                taken = False
            assert fits(f"{contract.name}.answer", answer) == taken, answer
