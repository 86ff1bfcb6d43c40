"""Config and case files as people really save them."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import PARLAY, REFUND, REPO, TARGETS, adapter, check, reported, run, write

from lastcent.conformance import CannotRun
from lastcent.conformance._corpus.case_files import read_cases
from lastcent.conformance._corpus.report_files import read_report
from lastcent.conformance._io.strict_json import BadJson, loads
from lastcent.conformance._settings.settings import settle
from lastcent.conformance._settings.specs import spec_of

RIGHT = TARGETS / "with_integers.py"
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
    found = settle({})
    terms = spec_of(found.contracts[0] if found.contracts else PARLAY, found)
    return found.shrink_time, terms.contract.name, terms.declared("rules"), terms.declared("limits")


@pytest.mark.parametrize("spell", CASES_SPELT.values(), ids=CASES_SPELT)
def test_a_case_file_reads_as_its_clean_form(spell):
    clean = [[json.loads(line)["input"]] for line in CASES.splitlines()]
    assert repr(cases_in(spell(CASES))) == repr(list(zip([REFUND, PARLAY], clean, strict=True)))


@pytest.mark.parametrize("spell", CONFIG_SPELT.values(), ids=CONFIG_SPELT)
def test_a_config_reads_as_its_clean_form(spell):
    limits = {"max_price": "50.5", "max_amount": 10**6, "results": ["win", "half-win"]}
    assert settings_in(spell(CONFIG)) == (5, PARLAY, {"payout_rounding": "half-up"}, limits)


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
        (ORDER.replace("[1, 1]", "[1, true]"), "line 3: input.refunds[1]: expected a number"),
        (ORDER.replace("balance", "earned"), "line 3: the key 'earned' is given twice"),
        (ORDER.replace("balance", "EARNED"), "line 3: input.EARNED: this key is given twice"),
        (ORDER.replace("balance", "balanse"), "Did you mean 'balance'?"),
        (f'{{"input": {ORDER}, "expcted": 1}}', "Did you mean 'expected'?"),
        (ORDER.replace("1250", "NaN"), "line 3: NaN is not a JSON number"),
        (ORDER.replace("1250", "9" * 5000), "line 3: a number has more than 100 digits"),
        (ORDER.replace("1250", "1e999999999"), "line 3: a number has more than 100 digits"),
        (ORDER.replace("1250", "[" * 100_000), "line 3: it is nested more than 32 deep"),
        (ORDER.replace("[1, 1]", "[" + "1," * 2**24), "line 3: one record is larger than 16 MB"),
        (ORDER[:-9], "line 3: it is not valid JSON"),
        (
            '{"legs": [["evens", "win"]], "stake_cents": 1}',
            "line 3: input.legs[0][0]: expected a decimal",
        ),
        ('{"what": 1}', "name the contract with --contract"),
    ],
    ids=lambda value: value[:45],
)
def test_what_is_ambiguous_or_too_large_is_refused_with_file_line_and_field(line, told):
    write("cases.jsonl", CASES + line)
    done = run("replay", "cases.jsonl", "--target", RIGHT, preexec_fn=capped)
    assert done.status == 2 and "cases.jsonl" in done.text and told in done.text, done


def capped():
    """A refusal may not take a gigabyte of data, or more than a few seconds of work."""
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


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
        ("max_price", "max-amount", "this key is given twice"),
        ('["parlay-settlement"]', "[]", "line 1: contracts: expected at least one"),
    ],
    ids=lambda value: value[:30],
)
def test_a_slip_in_the_config_names_the_file_the_key_and_the_choices(old, new, told):
    write("lastcent.toml", CONFIG.replace(old, new))
    done = run("check", RIGHT)
    assert done.status == 2 and "lastcent.toml" in done.text and told in done.text, done


def test_two_configs_in_one_folder_are_refused():
    write("lastcent.toml", "seed = 1")
    write("pyproject.toml", "[tool.lastcent]\nseed = 2")
    assert "Keep one" in run("check", RIGHT).err


def test_paths_are_relative_to_the_config_and_may_hold_spaces_and_accents():
    adapter(
        "from classic import difference_absolute as subledger_tieout", "café noir/mon adaptateur.py"
    )
    write(
        "café noir/lastcent.toml",
        'target = "mon adaptateur.py"\nreport = "résumé final.md"\ncases = 300',
    )
    below = Path("café noir", "src")
    below.mkdir()
    done = reported("check", cwd=below, env={"PYTHONIOENCODING": "ascii"})
    assert done.status == 1 and Path("café noir/.lastcent").is_dir()
    assert run("-c", done.failure["repeat"], program="sh", cwd=below).status == 1
    assert Path("café noir/résumé final.md").exists()


@pytest.mark.parametrize("path", ["report.txt", "taken/report.json", "folder.json"])
def test_a_report_that_cannot_be_written_is_refused_before_the_run(path):
    write("taken", "a file")
    Path("folder.json").mkdir()
    adapter("open('started', 'w').close()")
    done = run("check", "adapter.py", "--report", path)
    assert done.status == 2 and path in done.err and not Path("started").exists()


def test_files_of_format_1_still_open():
    config = "--config", FIXTURES / "lastcent.toml"
    done = check(*config, "--no-save")
    assert done.status == 0 and done.result["rules"]["shortfall"] == "forgive", done
    adapter("from classic import each_refund_rounded as refund_clawback")
    for name in ("saved-case.json", "report.json"):
        assert run("replay", FIXTURES / name, "--target", "adapter.py").status == 1
    assert run("render", FIXTURES / "report.json", "--report", "again.json").status == 0
    stored, again = (
        json.loads(p.read_text()) for p in (FIXTURES / "report.json", Path("again.json"))
    )
    assert holds_all_of(again, stored)


def holds_all_of(new, old):
    if isinstance(old, dict):
        return all(holds_all_of(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return all(holds_all_of(*pair) for pair in zip(new, old, strict=True))
    return new == old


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
