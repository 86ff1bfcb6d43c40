"""Finds the numbers and very short texts that a source file spells out, in any language.

What is read here may be shown in a report, so whatever could be a secret is left out.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

_MOST_DIGITS = 8
"""The significant digits of a number. Card, account and phone numbers have more."""
_MOST_BARE_DIGITS = 3
"""The digits of a text that has nothing else in it. A PIN has more."""
_LONGEST_TEXT = 4
_LARGEST = 10**40
_LONGEST_EXPRESSION = 40

_HASH_COMMENTS = {".py", ".pyi", ".rb", ".sh", ".pl", ".r", ".ex", ".exs", ".toml", ".yaml", ".yml"}
_DASH_COMMENTS = {".sql", ".lua", ".hs", ".elm"}
_BLOCK = r"/\*.*?(?:\*/|\Z)"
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
_WORD_PARTS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_NUMBER_MAKER = re.compile(r"(?i)decimal|fraction|big|money|number|^d$|^int$|^float$")
_NUMERIC_TEXT = re.compile(r"-?[0-9]{1,40}(\.[0-9]{1,40})?")
_RANKS = {"<<": 1, "+": 2, "-": 2, "*": 3, "/": 3, "**": 4}


class _Token(NamedTuple):
    kind: str
    text: str


def literals(source: str, suffix: str) -> Iterator[Fraction | str]:
    """Yield the literals in order, with repeats. The suffix says how comments are written."""
    constants: dict[str, Fraction] = {}
    for line in _harmless_lines(source, suffix.lower()):
        yield from _Arithmetic(line, constants).numbers()
        for index, token in enumerate(line):
            if token.kind == "text" and token.text[0] == token.text[-1]:
                before = "".join(text for _, text in line[max(index - 2, 0) : index])
                made = before.endswith("(") and _NUMBER_MAKER.search(before[:-1])
                yield from _from_text(token.text[1:-1], is_number=bool(made))


def _harmless_lines(source: str, suffix: str) -> Iterator[list[_Token]]:
    """Yield the lines, but for one that speaks of a secret and the rest of what it begins."""
    open_brackets, continued = 0, False
    for line in _lines(source, suffix):
        words = (text for kind, text in line if kind in ("word", "text"))
        if open_brackets > 0 or continued or any(map(names_a_secret, words)):
            signs = [text for kind, text in line if kind == "sign"]
            open_brackets += sum((sign in "([{") - (sign in ")]}") for sign in signs)
            open_brackets = max(open_brackets, 0)
            continued = line[-1].text in ("=", "\\", "+")
        else:
            yield line


def tokens_of(source: str, suffix: str) -> Iterator[re.Match[str]]:
    """Yield each token as a match, whose last group is its kind."""
    if suffix in _HASH_COMMENTS:
        comment = r"\#[^\n]*"
    elif suffix in _DASH_COMMENTS:
        comment = rf"--[^\n]*|{_BLOCK}"
    else:
        comment = rf"//[^\n]*|\#[ ][^\n]*|{_BLOCK}"
    return re.finditer(_TOKEN % comment, source + "\n", re.VERBOSE | re.DOTALL)


def _lines(source: str, suffix: str) -> Iterator[list[_Token]]:
    line: list[_Token] = []
    for found in tokens_of(source, suffix):
        kind = str(found.lastgroup)
        if kind == "end" and line:
            yield line
            line = []
        elif kind not in ("end", "comment"):
            line.append(_Token(kind, found["digits"] or found[0]))


def names_a_secret(text: str) -> bool:
    words = " ".join(_WORD_PARTS.findall(text[:200])).lower()
    # In lower case `key` is nearly always the key of a sort or of a mapping.
    return text.endswith("KEY") or bool(_SECRET_WORDS.search(words))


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
    if len(str(scaled).rstrip("0")) <= _MOST_DIGITS:
        return True
    neighbours = [abs(number.numerator) + step for step in (-1, 0, 1)]
    digits = str(scaled).rstrip("0")
    return set(digits) == {"9"} or (
        number.denominator == 1
        and any(near.bit_count() == 1 or len(str(near).rstrip("0")) == 1 for near in neighbours)
    )


class _Arithmetic:
    """Works out the constant expressions of one line, such as `60 * 60` and `2**31 - 1`."""

    def __init__(self, line: list[_Token], constants: dict[str, Fraction]) -> None:
        self._line, self._constants = line, constants
        self._found: list[Fraction] = []
        self._last = 0

    def numbers(self) -> list[Fraction]:
        at = 0
        while at < len(self._line):
            self._last = min(at + _LONGEST_EXPRESSION, len(self._line))
            # After a name or a bracket, a minus subtracts. It is not the number's sign.
            binary = self._text(at) == "-" and at > 0 and self._ends_a_value(at - 1)
            value, end = (None, at) if binary else self._expression(at, 1)
            name = self._text(at - 2) if self._text(at - 1) == "=" else ""
            if value is not None and name.isupper() and self._text(end) in ("", ";"):
                self._constants[name] = value
            at = max(end, at + 1)
        return self._found

    def _text(self, at: int) -> str:
        return self._line[at].text if 0 <= at < self._last else ""

    def _ends_a_value(self, at: int) -> bool:
        kind, text = self._line[at]
        return text in (")", "]") or (kind != "sign" and text not in ("return", "case", "else"))

    def _expression(self, at: int, lowest_rank: int) -> tuple[Fraction | None, int]:
        """Return the value of the longest constant expression from here, and where that ends."""
        value, at = self._operand(at)
        while value is not None and (rank := _RANKS.get(self._text(at), 0)) >= lowest_rank:
            sign = self._text(at)
            right, end = self._expression(at + 1, rank if sign == "**" else rank + 1)
            if right is None:
                break
            value, at = self._noted(_apply(sign, value, right)), end
        return value, at

    def _operand(self, at: int) -> tuple[Fraction | None, int]:
        text = self._text(at)
        if text and self._line[at].kind == "number":
            return self._noted(_number(text)), at + 1
        if text == "-":
            value, end = self._expression(at + 1, _RANKS["**"])
            return self._noted(None if value is None else -value), end
        if text == "(":
            value, end = self._expression(at + 1, 1)
            return (value, end + 1) if self._text(end) == ")" else (None, end)
        if text.lower() == "pow" and self._text(at + 1) == "(":
            base, comma = self._expression(at + 2, 1)
            power, end = self._expression(comma + 1, 1) if self._text(comma) == "," else (None, 0)
            if base is not None and power is not None and self._text(end) == ")":
                return self._noted(_apply("**", base, power)), end + 1
        return self._constants.get(text), at + (text in self._constants)

    def _noted(self, value: Fraction | None) -> Fraction | None:
        """Keep a harmless number. Any other takes no part in a sum, which would give it away."""
        if value is None or not is_harmless(value):
            return None
        self._found.append(value)
        return value


def _number(text: str) -> Fraction | None:
    plain = text.replace("_", "")
    with suppress(ValueError):
        return Fraction(int(plain, 0) if plain[:2].lower() in ("0x", "0b", "0o") else plain)
    return None


def _apply(sign: str, left: Fraction, right: Fraction) -> Fraction | None:
    if sign in ("**", "<<"):
        if right.denominator != 1 or abs(right) > 140 or (left == 0 and right < 0):
            return None
        return left**right.numerator if sign == "**" else left * Fraction(2) ** right.numerator
    if sign == "/":
        return left / right if right else None
    return left * right if sign == "*" else left + right if sign == "+" else left - right
