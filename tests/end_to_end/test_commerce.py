"""The commerce contracts through the command line."""

import pytest
from support import TARGETS, check, run
from support.commerce import AGEING, INVOICE

pytestmark = pytest.mark.unmeasured

RIGHT = TARGETS / "commerce_with_decimal.py"


@pytest.mark.seeds
def test_an_invoice_engine_passes_without_discounts():
    done = check(RIGHT, "--contract", INVOICE, "--limit", "discounts=", "--limit", "max_lines=3")
    assert (done.status, done.result["limits"]["discounts"]) == (0, []), done


@pytest.mark.parametrize(("given", "shown"), [("0,30", "0,30"), ("30", "30"), ("Any", "any")])
def test_edges_are_a_list_or_any(given, shown):
    done = run("explain", AGEING, "--limit", f"edges={given}")
    assert done.status == 0 and f"edges={shown}:" in done.text, done
