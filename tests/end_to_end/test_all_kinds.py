"""A rule with each of Maybe, MapOf, OneOf, Instant and Text, through the command line."""

from datetime import datetime
from zoneinfo import ZoneInfo

from support import check, run, write

RULE = """
    from zoneinfo import ZoneInfo

    from lastcent.oracles import Choice, Instant, MapOf, Maybe, Money, Number, OneOf, Text, oracle

    @oracle(
        at=Instant("2020-01-01", "2030-12-31", zones=["Europe/London"]),
        code=Text("[0-9]{4}"),
        tip=Maybe(Money(0, 1000)),
        off=OneOf(Money(0, 1000), Choice("all")),
        rates=MapOf(Number(1, 12), Money(0, 10**6), 0, 4),
    )
    def bill(at, code, tip, off, rates):
        month = at.astimezone(ZoneInfo("Europe/London")).month
        return 0 if off == "all" else rates.get(month, 0) + (tip or 0) + int(code[0]) - off
"""
TARGET = """
    from datetime import datetime
    from zoneinfo import ZoneInfo

    def bill(at, code, tip, off, rates):
        month = datetime.fromisoformat(at).astimezone(ZoneInfo("ZONE")).month
        return 0 if off == "all" else rates.get(str(month), 0) + (tip or 0) + int(code[0]) - off
"""


def test_a_wrong_zone_fails_on_a_small_case_which_right_code_then_passes():
    write("rule.py", RULE)
    write("billing.py", TARGET.replace("ZONE", "UTC"))
    done = check("billing.py", "--oracle", "rule.py", cases=2500)
    found = done.failure["input"]
    at = datetime.fromisoformat(found["at"]).astimezone(ZoneInfo("Europe/London"))
    assert done.status == 1 and at.isoformat().endswith("-01T00:00:00+01:00"), done
    assert (found["code"], found["tip"], found["off"]) == ("0000", None, 0)
    assert list(found["rates"].values()) == [1]
    write("billing.py", TARGET.replace("ZONE", "Europe/London"))
    assert check("billing.py", "--oracle", "rule.py").status == 0


def test_a_pattern_that_nothing_matches_is_refused_with_its_line():
    write("rule.py", RULE.replace("[0-9]{4}", "a^b"))
    done = run("explain", "bill", "--oracle", "rule.py")
    assert done.status == 2 and "rule.py, line 8" in done.text
