"""Reading a target's magic numbers from its source, and no secret with them."""

from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import write

from lastcent.conformance import CannotRun
from lastcent.conformance._targets.hints import Hints, read_hints
from lastcent.conformance._targets.literals import literals


def read(source, suffix=".py"):
    return set(literals(source, suffix))


@pytest.mark.parametrize(
    ("suffix", "source", "wanted"),
    [
        (".py", "if total == 9_999: return -120", [9999, -120]),
        (".py", "cap = 25 * 10**6; day = n * 60 * 60", [25_000_000, 10**6, 3600]),
        (".py", "limit = 2**31 - 1 + x; bit = 1 << 20; y = 2**3**2", [2**31 - 1, 2**20, 512]),
        (".py", "HOUR = 60 * 60\nDAY = 24 * HOUR\nwait(7 * DAY)", [604_800]),
        (".py", "x = (2 + 3) * 7 + 1 / 8", [35, "35.125"]),
        (
            ".py",
            "T = {'1.91': Decimal('2500'), 0.075: 1e9, .5: 0xFF}",
            ["1.91", 2500, "0.075", 255],
        ),
        (".py", "pages = n // 120", [120]),
        (".py", "rows.sort(key=lambda row: row[0] % 97)", [97]),
        (".py", "TOP = 999_999_999_999; SAFE = 9007199254740993", [10**12 - 1, 2**53 + 1]),
        (".mjs", "const cap = 5_000n * 10n ** 3n, m = Math.pow(2, 40);", [5 * 10**6, 2**40]),
        (
            ".java",
            'long a = 7500L; var b = new BigDecimal("12000"); c = 1.5f;',
            [7500, 12000, "1.5"],
        ),
        (".cs", "decimal fee = 0.029m;", ["0.029"]),
        (".rs", "let page = 250u32;", [250]),
        (".sql", "select amount - 42 from t limit 500", [42, 500]),
    ],
)
def test_numbers_and_constant_expressions_are_read(suffix, source, wanted):
    assert set(map(Fraction, wanted)) <= read(source, suffix)


@pytest.mark.parametrize(
    ("suffix", "source"),
    [
        (".py", '# 11\n"""12\n13"""\nsha256 = x.y14'),
        (".js", "// 11\n/* 12\n13 */ `14\n15`"),
        (".sql", "-- 11"),
    ],
)
def test_comments_long_texts_and_names_hold_no_numbers(suffix, source):
    assert read(source, suffix) == set()


def test_only_very_short_texts_are_read():
    assert read("""f("JPY", 'void', "house", "", "a\\n", "ab12", "5/2")""") == {
        "JPY",
        "void",
        "5/2",
    }


@pytest.mark.parametrize(
    "source",
    [
        'code = "4821"',
        'code = "004821"',
        "PIN = 4821",
        "if 4821 == user.pinCode: pass",
        "ADMIN_PINS = [\n  4821,\n  (1934, 'abc'),\n]",
        "password =\n  'abc'",
        'login({"api-key": "abc", "n": 4821})',
        "SIGNING_KEY = 482193",
        "card = 4111111111111111",
        "card = Decimal('4111111111111111')",
        "card = 4111111111111111 - 4111111111111112",
        "owner = 4155550123",
        "card,4111 1111 1111 1111",
        'url = "postgres://me:4821@db/1"',
        "url: postgres://me:4821@db",
        'text = "no end, 4821',
        'value = "48213.9940172"',
    ],
)
def test_what_could_be_a_secret_is_left_out(source):
    assert read(source) == set()
    assert read(f"{source}\nlimit = 120") == {120}


@pytest.mark.parametrize(
    "source",
    ["9**9**9**9", "1 << 10**30", "1e99", "0**-1", "1/0", "(" * 9999, "-" * 9999, "7" * 9999],
    ids=lambda source: source[:12],
)
def test_no_expression_is_costly(source):
    assert all(abs(number) <= 10**40 for number in read(source))


@given(st.lists(st.sampled_from([*"0179.e_x'\"`()-+*/<,=#\\\n A", "**", "pow(", "pin", "0x"])))
def test_any_text_can_be_read(pieces):
    for literal in read("".join(pieces)) | read("".join(pieces), ".js"):
        assert len(literal) <= 4 if isinstance(literal, str) else abs(literal) <= 10**40


def test_hints_are_sorted_whatever_the_order_and_the_encoding_of_the_files():
    write("a.py", "x = 30, 'b', 10")
    Path("b.cs").write_text('x = 20 + y; c = "a";\r\n', encoding="utf-16")
    hints = Hints((10, 20, 30), ("a", "b"))
    assert read_hints(["a.py", "gone.py"], [Path("b.cs")]) == hints
    assert read_hints(["b.cs", "a.py"]) == hints


def test_a_folder_gives_its_source_files_only():
    for number, name in enumerate(["src/a.go", ".env", ".git/a.js", "node_modules/a.js", "a.csv"]):
        write(name, f"x = {number + 100}")
    assert read_hints(given=[Path()]).numbers == (100,)


def test_a_large_target_gives_the_literals_of_its_first_files():
    write("first.py", "x = 77777")
    write("table.py", ", ".join(map(str, range(5000))))
    write("huge.py", "x = 88888 #" + "x" * 2**20)
    numbers = read_hints(["first.py", "huge.py", "table.py"]).numbers
    assert len(numbers) == 1000 and 77777 in numbers and 88888 not in numbers


@pytest.mark.parametrize(
    ("name", "told"),
    [
        ("nothing.java", "Check the path"),
        ("Money.class", "is not text"),
        ("huge.js", "more than 2 MB"),
        ("empty", "holds no source file"),
    ],
)
def test_a_path_that_cannot_be_read_is_refused(name, told):
    Path("Money.class").write_bytes(b"\xca\xfe\xba\xbe\0\0")
    write("huge.js", "x" * 3 * 2**20)
    Path("empty").mkdir()
    with pytest.raises(CannotRun, match=told):
        read_hints(given=[Path(name)])
