"""Config and case files as people really save them."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import PARLAY, REFUND, REPO, write

from lastcent.conformance import CannotRun
from lastcent.conformance._io.files import read_text
from lastcent.conformance._io.strict_json import BadJson, loads
from lastcent.conformance._settings.binding import bind_named
from lastcent.conformance._settings.settings import resolve_settings
from lastcent.conformance._stored.case_files import read_cases
from lastcent.conformance._stored.report_files import read_report

FIXTURES = REPO / "tests" / "format_1"
ORDER = '{"earned": 1250, "order_total": 2, "refunds": [1, 1], "balance": 0}'
CASES = f'{{"input": {ORDER}}}\n{{"input": {{"legs": [["1.5", "half-win"]], "stake_cents": 3}}}}\n'
CONFIG = """\
contracts = ["parlay-settlement"]
shrink-time = 5

[parlay-settlement.rules]
payout_rounding = "half-up"

[parlay-settlement.limits]
max_amount = 1000000
max_price = "50.5"
results = ["win", "half-win"]
"""
SAVED_AS = {
    "a byte-order mark": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "UTF-16 from PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n \n")).encode(),
    "no final newline": lambda text: text.rstrip().encode(),
}


def replacing(*pairs):
    def respell(text):
        for old, new in pairs:
            assert old in text
            text = text.replace(old, new)
        return text.encode()

    return respell


CASES_SPELT = SAVED_AS | {
    "an array": lambda text: json.dumps(
        list(map(json.loads, text.splitlines())), indent=2
    ).encode(),
    "bare inputs": replacing(('{"input": ', ""), ("}}", "}")),
    "other names": replacing(
        ("order_total", "Order-Total"), ("half-win", "HALF_WIN"), ("input", "Input")
    ),
    "an amount as text": replacing(("1250", '"1250"')),
    "an amount with a point": replacing(("1250", "1250.0")),
    "an amount with an exponent": replacing(("1250", "1.25e3")),
    "a price as a number": replacing(('"1.5"', "1.5")),
}
CONFIG_SPELT = SAVED_AS | {
    "other names": replacing(
        ("parlay-settlement", "Parlay_Settlement"),
        ("half-", "HALF_"),
        ("shrink-", "shrink_"),
        ("max_", "Max-"),
        ("rules", "Rules"),
    ),
    "an exponent": replacing(("1000000", "1e6")),
    "underscores": replacing(("1000000", "1_000_000")),
    "numbers as text": replacing(("1000000", '"1_000_000"'), ("= 5", '= "5"')),
    "a price as a number": replacing(('"50.5"', "50.5")),
    "a list with commas": replacing(('["win", "half-win"]', '"win, half-win"')),
    "the tool table": replacing(
        ("contracts", "[tool.lastcent]\ncontracts"), ("[parlay", "[tool.lastcent.parlay")
    ),
}


def cases_in(data):
    Path("cases.json").write_bytes(data)
    return [(one.contract, one.calls) for one in read_cases(Path("cases.json"), None)]


def settings_in(data):
    Path("lastcent.toml").write_bytes(data)
    found = resolve_settings({})
    terms = bind_named(found.contracts[0] if found.contracts else PARLAY, found)
    return found.shrink_time, terms.contract.name, terms.declared("rules"), terms.declared("limits")


@pytest.mark.parametrize("spell", CASES_SPELT.values(), ids=CASES_SPELT)
def test_a_case_file_reads_as_its_clean_form(spell):
    clean = [[json.loads(line)["input"]] for line in CASES.splitlines()]
    assert repr(cases_in(spell(CASES))) == repr(list(zip([REFUND, PARLAY], clean, strict=True)))


@pytest.mark.parametrize("spell", CONFIG_SPELT.values(), ids=CONFIG_SPELT)
def test_a_config_reads_as_its_clean_form(spell):
    limits = {"max_price": "50.5", "max_amount": 10**6, "results": ["win", "half-win"]}
    assert settings_in(spell(CONFIG)) == (5, PARLAY, {"payout_rounding": "half-up"}, limits)


@pytest.mark.parametrize("above", [0, 2**16 - 1, 2**17 - 1, 2**20])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("1.00,₹", "utf-8"),
        ("a,€a,—a,Müller", "utf-8"),
        ("日本" * 2**15, "utf-8"),
        ("£1.00", "cp1252"),
        ("1.00,—", "cp1252"),
        ("£1.00", "utf-16-le"),
    ],
    ids=lambda value: value[:9],
)
def test_text_is_decoded_wherever_its_first_sign_stands(text, encoding, above):
    whole = "a" * above + text + "\n"
    Path("file").write_bytes(whole.encode(encoding))
    assert read_text(Path("file"), 2**24) == whole


def test_records_that_straddle_the_read_buffer_keep_their_lines():
    Path("cases.json").write_text(CASES * 2000, newline="\r\n")
    lines = [int(one.where.split()[-1]) for one in read_cases(Path("cases.json"), None)]
    assert lines == list(range(1, 4001))


@pytest.mark.parametrize(
    ("line", "told"),
    [
        (
            ORDER.replace("1250", "12.50"),
            "line 3: input.earned: expected a whole number, got 12.50",
        ),
        (
            ORDER.replace("1250", "12.00"),
            "line 3: input.earned: expected a whole number, got 12.00",
        ),
        (ORDER.replace("1250", '"1,250"'), "line 3: input.earned: expected a number"),
        (ORDER.replace("1250", "10.000"), "line 3: input.earned: 10.000 may mean 10 or 10000"),
        (ORDER.replace("[1, 1]", "[1, true]"), "line 3: input.refunds[1]: expected a number"),
        (ORDER.replace("balance", "earned"), "line 3: the key 'earned' is given twice"),
        (ORDER.replace("balance", "EARNED"), "line 3: input.EARNED: this key is given twice"),
        (ORDER.replace("balance", "balanse"), "Did you mean 'balance'?"),
        (f'{{"input": {ORDER}, "expcted": 1}}', "Did you mean 'expected'?"),
        (ORDER.replace("1250", "NaN"), "line 3: NaN is not a JSON number"),
        (ORDER[:-9], "line 3: it is not valid JSON"),
        ('{"what": 1}', "name the contract with --contract"),
    ],
    ids=lambda value: value[:45],
)
def test_what_is_ambiguous_is_refused_with_file_line_and_field(line, told):
    write("cases.jsonl", CASES + line)
    with pytest.raises(CannotRun) as refusal:
        list(read_cases(Path("cases.jsonl"), None))
    assert "cases.jsonl" in str(refusal.value) and told in str(refusal.value)


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        (
            "shrink-time",
            "shrink-tim",
            "line 2: shrink-tim: unknown key 'shrink-tim'. Did you mean 'shrink-time'? "
            "Valid choices: target",
        ),
        (
            "payout_rounding",
            "payout_round",
            "line 5: parlay-settlement.rules.payout_round: unknown rule",
        ),
        (
            '"half-up"',
            '"halfup"',
            "line 5: parlay-settlement.rules.payout_rounding: unknown value 'halfup'. "
            "Did you mean 'half-up'? Valid choices: ceil",
        ),
        ("[parlay-settlement.limits]", "[parlay-setlement.limits]", "line 7: unknown contract"),
        ("[parlay-settlement.limits]", "[parlay-settlement.limit]", "Did you mean 'limits'?"),
        ("[parlay-settlement.limits]", "[limits]", "put these under a contract"),
        (
            "1000000",
            "12.50",
            "line 8: parlay-settlement.limits.max_amount: expected a whole number",
        ),
        ("max_price", "max_amount", "line 9: this key is given twice: max_amount"),
        ("= 5", "=\u00a05", "line 2: Invalid value: shrink-time\nIt holds a no-break space"),
        ('"half-up"', "\u201chalf-up\u201d", "It holds a left double quotation mark"),
        ("max_price", "max-amount", "this key is given twice"),
        ('["parlay-settlement"]', "[]", "line 1: contracts: expected at least one"),
    ],
    ids=lambda value: value[:30],
)
def test_a_slip_in_the_config_names_the_file_the_key_and_the_choices(old, new, told):
    with pytest.raises(CannotRun) as refusal:
        settings_in(CONFIG.replace(old, new).encode())
    assert "lastcent.toml" in str(refusal.value) and told in str(refusal.value)


def test_two_configs_in_one_folder_are_refused():
    write("lastcent.toml", "seed = 1")
    write("pyproject.toml", "[tool.lastcent]\nseed = 2")
    with pytest.raises(CannotRun, match="Keep one"):
        resolve_settings({})


@st.composite
def damaged(draw, text):
    """Any bytes at all, or a good file with a few of its parts replaced."""
    data = text.encode()
    pieces = st.sampled_from([b"null", b"[]", b"{}", b'""', b"-1", b"1e99", b"true", b"inf", b"\n"])
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(data)))
        data = (
            data[:start]
            + draw(pieces | st.binary(max_size=3))
            + data[start + draw(st.integers(0, 12)) :]
        )
    return draw(st.sampled_from([data, data, data, None])) or draw(st.binary())


READERS = {
    "cases": (cases_in, CASES + (FIXTURES / "saved-case.json").read_text()),
    "config": (settings_in, CONFIG),
    "report": (
        lambda data: Path("r.json").write_bytes(data) and read_report(Path("r.json")),
        (FIXTURES / "report.json").read_text(),
    ),
    "reply": (loads, ORDER),
}


@pytest.mark.parametrize(("reader", "good"), READERS.values(), ids=READERS)
def test_any_bytes_give_a_value_or_our_own_error(reader, good):
    assert reader(good.encode()) is not None

    @settings(max_examples=300)
    @given(damaged(good))
    def reads(data):
        try:
            reader(data)
        except (CannotRun, BadJson) as error:
            assert str(error)

    reads()
