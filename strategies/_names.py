"""Names that sort differently, or fall together, under other collations and encodings."""

import re
from string import ascii_lowercase
from typing import Literal

from ._draw import Draw

Alphabet = Literal["unicode", "simple"]
LONGEST = 40

_EVERYDAY = ("acme", "bolt", "crux", "dyna", "echo", "flux", "gild", "hive")
_SIMPLE = (
    ("cash", "cashbox", "pettycash", "cas"),  # one inside another
    ("b", "aa", "ab", "ba", "z"),  # length against the alphabet, and anagrams
    ("ch", "cz", "d", "h", "ll", "lz"),  # digraphs that some locales sort as letters
    ("null", "none", "true", "nan", "undefined", "constructor", "length"),
    ("control", "sub", "total", "id", "output", "error"),  # the contracts' own words
)
_UNICODE = (
    ("acme", "Acme", "ACME", "aCME"),
    ("Zed", "abe", "_x", "Bo", "~"),  # capitals sort first by code point
    ("acme", "acme ", " acme", " "),
    ("a b", "a  b", "ab", "a-b", "a_b", "a.b", "a!"),
    ("\u00e9", "e\u0301", "e", "f", "\u00c9"),  # composed, decomposed, and bare
    ("\u00c5", "\u212b", "A\u030a", "Z", "\u00e4"),
    ("\ufb01", "fi", "\uff41", "a", "\u00b2", "2"),  # equal under compatibility forms
    ("\u00df", "ss", "SS", "\u0131", "i", "I", "\u0130"),  # equal under case folding
    ("\uff5e", "\U0001f600", "\ufb01", "\U00020000"),  # UTF-16 sorts these another way
    ("\uff21", "\U00010400", "\U00010428"),
    ("\U0001f600", "\U0001f601", "?", "\ufffd"),  # equal once a narrow encoding has lost them
    ("\u4e2d", "\u65e5", "\u3042", "\u0430", "\u20ac", "\u00ff"),
    ("1", "01", "1.0", "10", "2", "9", "1e1", "-1", "0"),
    ("c2", "c10", "c02", "c1"),  # natural order
    ("__proto__", "toString", "hasOwnProperty", "None", "NULL", "NaN"),
    ("o'b", 'a"b', "a\\b", "a%", "a_", "<a>", "a&b", "$a", "#a"),  # quoting and patterns
    ("a,b", "a;b", "a|b", "a:b", "a/b", "a", "b"),  # separators
    ("Aa", "BB", "AaAa", "BBBB", "AaBB"),  # equal under the 31-multiplier string hash
)
_is_simple = re.compile(r"[a-z]+").fullmatch


def is_allowed(name: str, alphabet: Alphabet) -> bool:
    if not 1 <= len(name) <= LONGEST:
        return False
    return bool(_is_simple(name)) if alphabet == "simple" else name.isprintable()


def numbered(index: int) -> str:
    """a, b, ... z, aa, ab, ..."""
    rest, letter = divmod(index, 26)
    return (numbered(rest - 1) if rest else "") + ascii_lowercase[letter]


def plain_names(draw: Draw, count: int) -> list[str]:
    """Distinct names that any engine accepts, in no order."""
    if count <= len(_EVERYDAY):
        return draw.shuffled(_EVERYDAY[:count])
    return draw.shuffled([numbered(index) for index in range(count)])


def confusable_names(draw: Draw, count: int, alphabet: Alphabet) -> list[str]:
    """Up to `count` distinct names, close to each other."""
    groups = _SIMPLE if alphabet == "simple" or draw.chance(15) else _UNICODE
    names = draw.shuffled(draw.choice(groups))
    if count > len(names):
        names += draw.choice(groups)
    if draw.chance(25):
        # A long shared start hides the difference from a column that is too narrow.
        room = LONGEST - max(map(len, names))
        letter = "x" if alphabet == "simple" else draw.choice("x\u00e9\U0001f600")
        start = letter * (room if draw.chance(60) else draw.integer(1, room))
        names = [start + name for name in names]
    return list(dict.fromkeys(names))[:count]
