"""The numbers and texts that are read from a target's source, and those that are left out."""

from fractions import Fraction

import pytest

from lastcent.conformance._targets.literals import literals


@pytest.mark.parametrize(
    ("source", "suffix", "found"),
    [
        ("cap = 2**31 - 1", ".py", "2 31 2147483648 1 2147483647"),
        ("x = 2 + 3 * (4 - 9)", ".py", "2 3 4 9 -5 -15 -13"),
        ("return -7, n - 8, f(n) - 9, -2**2", ".py", "7 -7 8 9 2 4 -4"),
        ("DAY = 60 * 24\nweek = 7 * DAY", ".py", "60 24 1440 7 10080"),
        (
            "long cap = Math.pow(10, 6) + (1L << 0x10); // 99",
            ".java",
            "10 6 1e6 1 16 65536 1065536",
        ),
        ('fee = Decimal("1250") + "1.91" + "4821" + 1_000 / 0', ".py", "1250 1.91 1000 0"),
        ("card = 4111111111111111 + 1", ".py", "1"),
        ("PINS = [\n  4821,  # one\n\n  5,\n]\nAPI_KEY =\n 77\nfee = 3", ".py", "3"),
    ],
)
def test_numbers_and_constant_expressions_are_read_but_no_secret(source, suffix, found):
    assert set(literals(source, suffix)) == set(map(Fraction, found.split()))


def test_only_very_short_text_that_is_no_code_is_read():
    assert list(literals('f("JPY", "gold", "a1b2", "longer")', ".js")) == ["JPY", "gold"]
