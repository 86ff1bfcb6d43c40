"""Reads the numbers and very short texts that source in any language spells out, to try them.

What is read here may be shown in a report, so whatever could be a secret is left out.
"""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

from .._errors import CannotRun

_MOST_OWN_BYTES, _MOST_GIVEN_BYTES = 2**19, 2**21
_MOST_FOLDERS = 5000
_MOST_NUMBERS, _MOST_TEXTS = 1000, 200
_MOST_DIGITS = 8
"""The significant digits of a number. Card, account and phone numbers have more."""
_MOST_BARE_DIGITS = 3
"""The digits of a text that has nothing else in it. A PIN has more."""
_LONGEST_TEXT = 4
_LARGEST = 10**40

_SOURCE_FILE = re.compile(
    r".+\.(?:c|cc|cpp|h|hpp|cs|fs|go|rs|swift|dart|zig|java|kt|scala|groovy|clj|[mc]?[jt]s|[jt]sx"
    r"|py|rb|php|pl|lua|r|exs?|erl|hs|ml|elm|sql|sol)"
)
_NOT_SOURCE_FOLDER = re.compile(r"\..*|node_modules|site-packages|__pycache__|venv|vendor")
_BLOCK = r"/\*.*?(?:\*/|\Z)"
_HASH_COMMENTS = ("py", "pyi", "rb", "sh", "pl", "r", "ex", "exs", "toml", "yaml", "yml")
_COMMENTS = dict.fromkeys(_HASH_COMMENTS, r"\#[^\n]*")
_COMMENTS |= dict.fromkeys(("sql", "lua", "hs", "elm"), rf"--[^\n]*|{_BLOCK}")
_DIGITS = r"[0-9][0-9_]{0,60}"
_TOKEN = rf"""
    (?P<comment>%s)
  | (?P<long>\"{{3}}.*?(?:\"{{3}}|\Z)|'{{3}}.*?(?:'{{3}}|\Z)|`[^`]*`?
      |[0-9]{{3,4}}(?:[ -][0-9]{{3,4}}){{2,8}})
  | (?P<text>"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?)
  | (?P<number>(?P<digits>0[xX][0-9a-fA-F_]{{1,40}}|0[bB][01_]{{1,140}}|0[oO][0-7_]{{1,50}}
      |(?:{_DIGITS}(?:\.{_DIGITS})?|(?<![\w.])\.{_DIGITS})(?:[eE][-+]?[0-9]{{1,2}})?)
      (?:[nNlLmMfFdDuU]{{1,3}}|[iuf][0-9]{{2,3}})?(?![\w@]))
  | (?P<word>[\w$]+)
  | (?P<end>\n)
  | (?P<sign>\*\*|<<|[=!<>]=+|\S)
"""
_SECRET_WORDS = re.compile(
    r"\b(?:pins?|passwords?|passwd|pwd|passcodes?|passphrase|secrets?|tokens?|credentials?|salt"
    r"|otp|totp|cv[vc]2?|ssn|iban|pan|auth|authorization|apikey"
    r"|(?:api|access|private|signing|licen[sc]e|encryption) (?:keys?|codes?)"
    r"|(?:card|account|routing|phone) (?:numbers?|no))\b"
)
_NUMBER_MAKER = re.compile(r"(?i)decimal|fraction|big|money|number|^d$|^int$|^float$")
_NUMERIC_TEXT = re.compile(r"-?[0-9]{1,40}(\.[0-9]{1,40})?")
_RANKS = {"<<": 1, "+": 2, "-": 2, "*": 3, "/": 3, "**": 4}
# After anything else, a minus subtracts, and is not the number's sign.
_STARTS_A_VALUE = re.compile(r"""return|case|else|[^\w)\]"']*""")

_Token = tuple[str, str]
"""Its kind and its text."""
_Hints = tuple[tuple[Fraction, ...], tuple[str, ...]]


def read_magic_numbers(own: Sequence[str] = (), given: Sequence[Path] = ()) -> _Hints:
    """Return the numbers and the texts in the paths given by --hints, and in the target's files.

    Every bound is a count and none is a time, so the same source always gives the same hints.
    """
    sources, room = [], _MOST_GIVEN_BYTES
    for path in (file for named in given for file in _files_of(named)):
        if (text := _text(path)) is None:
            raise CannotRun(f"--hints {path} is not a file or a folder that can be read.")
        if (room := room - path.stat().st_size) < 0:
            raise CannotRun(
                f"--hints names more than {_MOST_GIVEN_BYTES >> 20} MB of source. "
                "Name only the files that work out money."
            )
        if "\0" in text:
            raise CannotRun(f"--hints {path} is not text. Name the source, not its build.")
        sources.append((text, path.suffix))
    room = _MOST_OWN_BYTES
    for path in map(Path, dict.fromkeys(own)):
        if (text := _text(path)) and len(text) <= room:
            room -= len(text)
            sources.append((text, path.suffix))
    found = dict.fromkeys(literal for source in sources for literal in literals(*source))
    numbers = [literal for literal in found if isinstance(literal, Fraction)]
    texts = [literal for literal in found if isinstance(literal, str)]
    return tuple(sorted(numbers[:_MOST_NUMBERS])), tuple(sorted(texts[:_MOST_TEXTS]))


def _files_of(named: Path) -> list[Path]:
    """Return the source files under a folder, or the one file that is named."""
    files: list[Path] = [] if named.is_dir() else [named]
    for count, (folder, folders, names) in enumerate(os.walk(named)):
        if count == _MOST_FOLDERS:
            raise CannotRun(f"--hints {named} holds too many folders. Name one inside it.")
        folders[:] = sorted(name for name in folders if not _NOT_SOURCE_FOLDER.fullmatch(name))
        paths = (Path(folder, name) for name in sorted(names) if _SOURCE_FILE.fullmatch(name))
        files += filter(Path.is_file, paths)
    if not files:
        raise CannotRun(f"--hints {named} holds no source file. Name the files themselves.")
    return files


def _text(path: Path) -> str | None:
    """Return a file's text, of which a very large one loses its end, or None if there is none."""
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return None
    with path.open("rb") as file:
        data = file.read(_MOST_GIVEN_BYTES)
    return data.decode(json.detect_encoding(data), errors="replace")


def literals(source: str, suffix: str) -> Iterator[Fraction | str]:
    """Yield the literals in order, with repeats. The suffix says how comments are written."""
    constants: dict[str, Fraction] = {}
    for tokens, is_secret in statements_of(source, suffix.lower()):
        code = (token for token in tokens if not is_secret and token.lastgroup != "comment")
        line = [(str(token.lastgroup), token["digits"] or token[0]) for token in code]
        if any(kind == "number" or text in constants for kind, text in line):
            yield from _numbers(line, constants)
        for index, (kind, text) in enumerate(line):
            if kind == "text" and text[0] == text[-1]:
                before = "".join(word for _, word in line[max(index - 2, 0) : index])
                made = before.endswith("(") and _NUMBER_MAKER.search(before[:-1])
                yield from _from_text(text[1:-1], is_number=bool(made))


def statements_of(source: str, suffix: str) -> Iterator[tuple[list[re.Match[str]], bool]]:
    """Yield each line's tokens, and whether it speaks of a secret. If so, all that it begins."""
    tokens: list[re.Match[str]] = []
    brackets, is_secret, last = 0, False, ""
    for token in tokens_of(source, suffix):
        if (kind := token.lastgroup) != "end":
            tokens.append(token)
            is_secret |= kind not in ("number", "sign") and names_a_secret(token[0])
            brackets += (token[0] in "([{") - (token[0] in ")]}")
            last = last if kind == "comment" else token[0]
        elif not (is_secret and (brackets > 0 or last in ("=", "\\", "+"))):
            yield tokens, is_secret
            tokens, brackets, is_secret = [], 0, False
    yield tokens, is_secret


def tokens_of(source: str, suffix: str) -> Iterator[re.Match[str]]:
    """Yield each token as a match, whose last group is its kind."""
    comment = _COMMENTS.get(suffix[1:], rf"//[^\n]*|\#[ ][^\n]*|{_BLOCK}")
    return re.finditer(_TOKEN % comment, source + "\n", re.VERBOSE | re.DOTALL)


def names_a_secret(text: str) -> bool:
    """Say whether a name or a text speaks of something such as a password."""
    # In lower case `key` is nearly always the key of a sort or of a mapping.
    return text.endswith("KEY") or bool(_SECRET_WORDS.search(words_in(text[:200])))


def words_in(name: str) -> str:
    """Return the words of a name in any style, in lower case and with spaces between."""
    return " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)).lower()


def _from_text(text: str, is_number: bool) -> Iterator[Fraction | str]:
    if numeric := _NUMERIC_TEXT.fullmatch(text):
        plain = is_number or numeric[1] or len(text.lstrip("-")) <= _MOST_BARE_DIGITS
        if plain and is_harmless(Fraction(text)):
            yield Fraction(text)
    elif 0 < len(text) <= _LONGEST_TEXT and text.isprintable() and "\\" not in text:
        like_a_code = len(text) == _LONGEST_TEXT and any(map(str.isdigit, text))
        if not like_a_code:
            yield text


def is_harmless(number: Fraction) -> bool:
    """Say whether it has few digits, or lies next to a round figure or a power of two."""
    scaled = abs(number) * _LARGEST
    if abs(number) > _LARGEST or scaled.denominator != 1:
        return False
    digits = str(scaled).rstrip("0")
    neighbours = [abs(number.numerator) + step for step in (-1, 0, 1) if number.denominator == 1]
    is_round = any(near.bit_count() == 1 or len(str(near).rstrip("0")) == 1 for near in neighbours)
    return len(digits) <= _MOST_DIGITS or set(digits) == {"9"} or is_round


def _numbers(line: list[_Token], constants: dict[str, Fraction]) -> Iterator[Fraction]:
    """Yield a line's numbers, and the values of constant expressions such as `2**31 - 1`."""
    stack: list[Fraction | str] = [""]
    for kind, text in (*line, ("end", "")):
        while folded := _folded(stack, _RANKS.get(text, 0)):
            count, value = folded
            stack[-count:] = [_kept(value)]
            yield from (top for top in stack[-1:] if isinstance(top, Fraction))
        match stack[-3:]:
            case [str(name), "=", Fraction() as value] if name.isupper() and text in ("", ";"):
                constants[name] = value
        stack.append(_kept(_number(text)) if kind == "number" else constants.get(text, text))
        yield from (top for top in stack[-1:] if isinstance(top, Fraction))


def _folded(stack: list[Fraction | str], next_rank: int) -> tuple[int, Fraction | None] | None:
    """Return the length and the value of the constant expression that ends the stack, if any."""
    match stack[-6:]:
        case ["pow" | "Pow", "(", Fraction() as base, ",", Fraction() as power, ")"]:
            return 6, _apply("**", base, power)
        case [*_, "(", Fraction() as value, ")"]:
            return 3, value
        case [*_, Fraction() as left, str(sign), Fraction() as right] if sign in _RANKS:
            return (3, _apply(sign, left, right)) if _RANKS[sign] >= next_rank else None
        case [*_, str(before), "-", Fraction() as value] if _STARTS_A_VALUE.fullmatch(before):
            return (2, -value) if next_rank < _RANKS["**"] else None
    return None


def _kept(value: Fraction | None) -> Fraction | str:
    """Return a harmless number, or else a name. A sum with any other would give it away."""
    return value if value is not None and is_harmless(value) else "unknown"


def _number(text: str) -> Fraction | None:
    with suppress(ValueError):
        return Fraction(int(text, 0) if text[1:2].lower() in ("x", "b", "o") else text)
    return None


def _apply(sign: str, left: Fraction, right: Fraction) -> Fraction | None:
    if sign in ("**", "<<"):
        if right.denominator != 1 or abs(right) > 140 or (left == 0 and right < 0):
            return None
        return left**right.numerator if sign == "**" else left * Fraction(2) ** right.numerator
    if sign == "/":
        return left / right if right else None
    return left * right if sign == "*" else left + right if sign == "+" else left - right
