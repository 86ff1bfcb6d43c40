"""Which functions of a module are checked, and how each is given its arguments."""

import pytest

from lastcent.conformance import CannotRun
from lastcent.conformance._targets.modules import Contents, offered, require_known_hooks
from lastcent.conformance._targets.python_worker.arguments import Arguments

KNOWN = ["refund-clawback", "allocation", "minor-units"]


def test_every_function_with_a_contracts_name_is_offered_unless_contracts_are_listed():
    module = Contents(["allocation", "minor_units"])
    assert list(offered(module, KNOWN, ())) == ["allocation", "minor-units"]
    assert list(offered(module, KNOWN, ["allocation"])) == ["allocation"]


def test_a_module_that_offers_nothing_is_refused_with_its_own_functions():
    with pytest.raises(CannotRun, match="refund_claw_back"):
        offered(Contents([], others=["refund_claw_back"]), KNOWN, ())


@pytest.mark.parametrize(
    "name", ["lastcent_tear_down", "lastcentSetup", "last_cent_reset", "lastcent_before_each"]
)
def test_a_misspelt_hook_is_refused(name):
    with pytest.raises(CannotRun, match=name):
        require_known_hooks(["lastcent_reset", name], camel_case_too=False)


def test_hooks_and_ordinary_names_are_accepted():
    names = ["lastcentSetup", "lastcent_reset", "reset", "last_cent", "last_cent_rest_to"]
    assert require_known_hooks(names, camel_case_too=True) is None


@pytest.mark.parametrize(
    ("function", "asked", "entry_point", "contract"),
    [
        ("minor_units", ["allocation"], "", "allocation"),
        ("minor_units", [], "", "minor-units"),
        ("refundClawback", [], "", "refund-clawback"),
        ("split", [], "allocation", "allocation"),
    ],
)
def test_one_named_function_implements_one_contract(function, asked, entry_point, contract):
    assert offered(Contents([function], function), KNOWN, asked, entry_point) == {
        contract: function
    }


@pytest.mark.parametrize(
    ("function", "spread", "defaults"),
    [
        (lambda a, b: (a, b), True, []),
        (lambda *both: both, True, []),
        (lambda *both, **named: both, True, []),
        (lambda rate, net: (net, rate), True, []),
        (lambda rate, net, /: (net, rate), True, []),
        (lambda *, rate, net: (net, rate), True, []),
        (lambda cents, *, rate: (cents, rate), True, []),
        (lambda net, mode="up", rate=0: (net, rate), True, ["mode"]),
        (lambda a, b, *, mode="up": (a, b), True, ["mode"]),
        (lambda **named: (named["net"], named["rate"]), True, []),
        (lambda x: (x["net"], x["rate"]), False, []),
        (lambda net, rate=0: (net["net"], net["rate"]), False, ["rate"]),
        (lambda rate, net: (net, rate), False, []),
        (lambda *, net, rate: (net, rate), False, []),
    ],
)
def test_each_field_reaches_the_parameter_that_is_meant(function, spread, defaults):
    arguments = Arguments(function, ["net", "rate"], spread)
    assert arguments.call()({"rate": 2, "net": 1}) == (1, 2)
    assert arguments.defaults == defaults
