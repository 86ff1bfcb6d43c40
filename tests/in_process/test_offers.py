"""Which functions of a module count as an offer, and what the user is told of the others."""

import pytest

from lastcent.conformance import CannotRun
from lastcent.conformance._targets.offers import Call, Contents, Parameters, misspelt_hooks, offered

CALLS = [
    Call("refund-clawback", ("earned", "refunds")),
    Call("allocation", ("total", "weights"), spread=True),
    Call("journal", ("commands",)),
    Call("minor-units", ("amount", "currency"), on_request=True),
    Call("concurrent-journal", ("book", "command"), spread=True, on_request=True),
]


def offer(*signatures, asked=()):
    """Each signature is a name and its parameters. One that ends in `=` has a default."""
    parameters = {
        name: Parameters([p.rstrip("=") for p in rest], sum(p[-1] != "=" for p in rest))
        for name, *rest in map(str.split, signatures)
    }
    functions = [call.function for call in CALLS if call.function in parameters]
    chosen, caveats = offered(Contents(functions, None, list(parameters), parameters), CALLS, asked)
    return list(chosen), [caveat.brief for caveat in caveats]


def test_a_namesake_beside_one_of_the_first_contracts_is_noted_and_not_called():
    assert offer("allocation a b", "minor_units x") == (["allocation"], ["minor_units not checked"])


def test_a_list_of_contracts_settles_what_is_meant():
    module = "allocation a b", "minor_units amount", "refund_claw_back x"
    assert offer(*module, asked=["allocation"]) == (["allocation"], [])
    assert "minor-units" in offer(*module, asked=["minor-units"])[0]


@pytest.mark.parametrize(
    "signature", ["minor_units x", "minor_units x a=", "concurrent_journal a b"]
)
def test_a_module_with_none_of_the_first_contracts_offers_a_function_that_fits(signature):
    assert offer(signature) == ([signature.split()[0].replace("_", "-")], [])


@pytest.mark.parametrize(
    "signature", ["minor_units amount", "minor_units a b", "minor_units", "concurrent_journal x"]
)
def test_a_function_that_does_not_fit_is_no_offer(signature):
    with pytest.raises(CannotRun, match="(?s)offers no contract.*was not checked"):
        offer(signature)


@pytest.mark.parametrize(
    "name", ["refund_claw_back", "refundClawback", "refund_clawbacks", "clawback_refund"]
)
def test_a_near_miss_is_noted(name):
    brief = f"{name} not called (did you mean refund_clawback?)"
    assert offer("allocation a b", f"{name} x") == (["allocation"], [brief])
    with pytest.raises(CannotRun, match="Did you mean refund_clawback"):
        offer(f"{name} x")


@pytest.mark.parametrize("name", ["refund", "allocations", "post_journal", "to_minor_units"])
def test_an_ordinary_helper_is_not_noted(name):
    assert offer("allocation a b", f"{name} x") == (["allocation"], [])


@pytest.mark.parametrize("name", ["minorUnits", "minor_unit"])
def test_a_very_near_miss_of_a_later_contract_is_noted(name):
    brief = f"{name} not called (did you mean minor_units?)"
    assert offer("allocation a b", f"{name} x") == (["allocation"], [brief])


def test_a_misspelt_hook_is_noted():
    names = ["lastcent_tear_down", "lastcentSetup", "lastcent_reset", "reset"]
    assert len(misspelt_hooks(names, camel_case_too=False)) == 2
    (caveat,) = misspelt_hooks(names, camel_case_too=True)
    assert "Did you mean lastcent_teardown?" in caveat.text


@pytest.mark.parametrize(
    ("function", "asked", "entry_point", "contract"),
    [
        ("minor_units", ["allocation"], "", "allocation"),
        ("minor_units", [], "", "minor-units"),
        ("journal", ["allocation"], "", "journal"),
        ("refundClawback", [], "", "refund-clawback"),
        ("split", [], "allocation", "allocation"),
    ],
)
def test_one_named_function_implements_one_contract(function, asked, entry_point, contract):
    chosen, _ = offered(Contents([function], function), CALLS, asked, entry_point)
    assert chosen == {contract: function}
