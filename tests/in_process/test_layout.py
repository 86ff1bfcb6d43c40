"""How a report is laid out for a terminal."""

import re

from lastcent.reports import Report, Result, render


def test_a_long_list_of_values_breaks_between_its_items():
    codes = [f"C{number:02}" for number in range(40)]
    result = Result(target="t", contract="c", verdict="pass", limits={"currencies": codes})
    text = render(Report(verdict="pass", seed=1, results=[result]))
    assert "currencies=C00" in text and re.findall(r"C\d\d", text) == codes
