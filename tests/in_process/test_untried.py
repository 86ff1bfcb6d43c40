"""A pass says so when its cases tried less than they seem to."""

import time
from bisect import bisect_right
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import write
from support.fakes import FakeTarget, simulate

from lastcent.conformance._contracts.bound import bind
from lastcent.conformance._contracts.own_rules import contract_of
from lastcent.conformance._run.data_files import data_of_another_folder
from lastcent.conformance._run.ruled_out import ruled_out
from lastcent.conformance._targets.target import Loaded
from lastcent.oracles import Choice, Day, Money, Name, Number, oracle, require, rounded


@pytest.mark.parametrize(("most", "told"), [(5000, 1), (500_000, 0)])
def test_bounds_that_leave_only_one_answer_are_named(most, told):
    @oracle(spend=Money(1, most))
    def voucher(spend):
        return spend // 10_000 * 500

    result = simulate(contract_of(voucher), lambda case: voucher(**case), cases=200)
    assert result.caveats == ["the first 200 cases all have one answer"] * told


@oracle(amount=Money(1, 10**6))
def fee(amount, *, region="us", rounding="half-up"):
    return rounded(amount * (15 if region == "eu" else 39) / 1000, "half-up")


@pytest.mark.parametrize(
    ("rules", "told"),
    [
        ({"region": "eu"}, []),
        ({"region": "EU"}, ["region=EU changed no answer"]),
        ({"region": "eu", "rounding": "floor"}, ["rounding=floor changed no answer"]),
    ],
)
def test_a_declared_rule_that_the_oracle_does_not_heed_is_named(rules, told):
    result = simulate(contract_of(fee), lambda case: fee(**case, **rules), rules=rules)
    assert (result.verdict, result.caveats) == ("pass", told)


@pytest.mark.parametrize(
    ("condition", "told"),
    [
        (lambda amount, code, percent: amount != 7, []),
        (lambda amount, code, percent: code != "JPY", ['code was never "JPY"']),
        (lambda amount, code, percent: amount >= 0, ["amount was only 0 to 1000"]),
        (lambda amount, code, percent: percent <= 1, ["percent was only 0.00 to 1.00"]),
    ],
)
def test_declared_inputs_that_a_require_rules_out_are_named(condition, told):
    @oracle(amount=Money(-1000, 1000), code=Choice("USD", "JPY"), percent=Number(0, 100, places=2))
    def doubled(amount, code, percent):
        require(condition(amount, code, percent))
        return 2 * amount

    generator = bind(contract_of(doubled), {}, {}).generator
    assert [caveat.brief for caveat in ruled_out([generator.oracle.example], generator)] == told


TIERS, RATES = [1000, 50_000], [30, 25, 20]


@pytest.mark.parametrize(("most", "unreached"), [(999, [1, 2]), (10**8, [])])
def test_each_place_of_a_list_that_is_a_table_is_a_situation(most, unreached):
    @oracle(amount=Money(1, most))
    def tiered(amount):
        tier = bisect_right(TIERS, amount)
        return amount * RATES[tier] + RATES[-1] + sum(RATES[:tier])

    result = simulate(contract_of(tiered), lambda case: tiered(**case), cases=200)
    assert result.verdict == "pass"
    places = [name for name in result.out_of_reach if name.startswith("tier")]
    assert places == [f"tier equal to {tier}" for tier in unreached]


def test_a_table_that_is_split_out_of_one_text_is_tried():
    @oracle(country=Name())
    def in_union(country):
        return country in "DE FR IT ES NL BE HR".split()  # noqa: SIM905

    result = simulate(contract_of(in_union), lambda case: case["country"] in ("DE", "FR"))
    assert result.verdict == "fail"


def test_a_suffix_is_tried_without_its_first_mark():
    @oracle(email=Name())
    def is_staff(email):
        return email.endswith("@acme.com")

    result = simulate(contract_of(is_staff), lambda case: case["email"].endswith("acme.com"))
    assert result.verdict == "fail"


@oracle(day=Day("2020-01-01", "2030-12-31"))
def day_of_month(day):
    return day.day


@pytest.fixture
def caveats_in_utc(monkeypatch):
    monkeypatch.setattr(time, "daylight", 0)
    monkeypatch.delenv("TZ", raising=False)

    def caveats(source, rule=day_of_month):
        target = FakeTarget(lambda case: rule(**case))
        write("dates.js", source)
        target.loaded = Loaded(("dates.js",))
        return simulate(contract_of(rule), target).caveats

    return caveats


@pytest.mark.unmeasured
@pytest.mark.parametrize(
    ("source", "local"),
    [
        ('new Date(text + "T00:00:00")', True),
        ("new Date(year, month - 1, day)", True),
        ("new Date(text).getMonth()", True),
        ("new Date(...parts)", True),
        ('import { parseISO } from "date-fns";', True),
        ("moment.replace(tzinfo=UTC).timestamp()", False),
        ('Date.parse(text.replaceAll("-", "/"))', True),
        ("new Date(text) - new Date()", False),
        ("datetime.fromisoformat(text).timestamp()", True),
        ("new Date(`${text}T00:00:00Z`).getUTCMonth()", False),
        ("new Date(Date.UTC(year, month - 1, day))", False),
        ("datetime.fromtimestamp(seconds, UTC)", False),
        ("int(day.strftime('%s'))", True),
    ],
)
def test_local_time_in_a_zone_with_no_clock_change_is_named(caveats_in_utc, source, local):
    assert caveats_in_utc(source) == ["no clock change tried"] * local


@pytest.mark.unmeasured
def test_local_time_is_no_matter_with_no_dates_or_in_a_chosen_zone(caveats_in_utc, monkeypatch):
    assert caveats_in_utc("now.getMonth()", fee) == []
    for zone, known in {"UTC": True, "Asia/Tokyo": True, "Asia/Tokio": False, "": False}.items():
        monkeypatch.setenv("TZ", zone)
        assert caveats_in_utc("now.getMonth()") == ["no clock change tried"] * (not known)


@pytest.mark.parametrize(
    ("source", "own", "told"),
    [
        ('json.load(open("data/rates.json"))', "91", True),
        ("RATES = './data/rates.json'", "91", True),
        ("readFileSync('data/rates.json', 'utf8')", "91", True),
        ("os.path.join('data', 'rates.json')", "91", True),
        ("Path('data') / 'rates.json'", "91", True),
        ("os.path.join(HERE, 'data', 'rates.json')", "91", False),
        ('open("data/rates.json")', "19", False),
        ('Path(__file__).parents[1] / "data/rates.json"', "91", False),
        ("join(__dirname, '..', 'data/rates.json')", "91", False),
        ("import rates from './data/rates.json'", "91", False),
    ],
)
def test_another_checkout_that_reads_this_ones_data_is_named(source, own, told):
    write("data/rates.json", "19")
    write("new/data/rates.json", own)
    for file, expected in (("new/shop/fees.txt", told), ("shop/fees.txt", False)):
        write(file, source)
        target = SimpleNamespace(loaded=Loaded((str(Path(file).absolute()),), None))
        briefs = [caveat.brief for caveat in data_of_another_folder([target])]
        assert briefs == ["new/data/rates.json may not have been read"] * expected
