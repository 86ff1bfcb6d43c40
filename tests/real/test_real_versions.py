"""Two releases of real libraries, compared with no oracle."""

import os
from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal
from pathlib import Path

import pytest
from support import EXAMPLES, LASTCENT, needs, reported

pytestmark = [pytest.mark.real, pytest.mark.parametrize("seed", range(1, 4))]


def difference(name, seed):
    """Return the amount on which the releases differ, then OLD's answer and NEW's."""
    path = os.pathsep.join([str(Path(LASTCENT).parent), os.environ["PATH"]])
    done = reported(
        "--no-save", "--seed", seed, program=EXAMPLES / name / "run", env={"PATH": path}
    )
    assert done.status == 1, done
    failure = done.failure
    return map(Decimal, (failure["input"]["amount"], failure["expected"], failure["actual"]))


def cents(amount, mode):
    return amount.quantize(Decimal("0.01"), mode)


def test_currency_js_once_rounded_some_halves_down(seed):
    needs("npm")
    amount, old, new = difference("currency-js-versions", seed)
    assert amount * 1000 % 10 == 5
    assert (old, new) == (cents(amount, ROUND_DOWN), cents(amount, ROUND_HALF_UP))


def test_stockholm_once_cut_decimals_off(seed):
    amount, old, new = difference("stockholm-versions", seed)
    assert old == cents(amount, ROUND_DOWN) != new == cents(amount, ROUND_HALF_UP)
