"""Names that sort differently, or fall together, under other collations and encodings."""

from string import ascii_lowercase

from lastcent.oracles._internal import LONGEST_NAME, Alphabet

from ._draw import Draw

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
    ("Acme, Inc.", "Acme Inc", "Acme; Ltd", "Acme | Co", "Acme - EU", "Acme (EU)", "Acme & Co"),
    ("c", "c1", "c11", "1", "11"),  # equal once a day is joined on
    ("c2", "c10", "c02", "c1"),  # natural order
    ("__proto__", "toString", "hasOwnProperty", "None", "NULL", "NaN"),
    ("o'b", 'a"b', "a\\b", "a%", "a_", "<a>", "a&b", "$a", "#a"),  # quoting and patterns
    ("a,b", "a;b", "a|b", "a:b", "a/b", "a", "b"),  # separators
    ("Aa", "BB", "AaAa", "BBBB", "AaBB"),  # equal under the 31-multiplier string hash
)
# Ranges that are printable throughout, in every version of Python that can run a target.
_SCRIPTS = (
    (0x61, 0x7A),
    (0x20, 0x7E),
    (0x20, 0x40),
    (0xC0, 0x17F),
    (0x3B1, 0x3C9),
    (0x400, 0x45F),
    (0x5D0, 0x5EA),
    (0x660, 0x669),
    (0x4E00, 0x9FA5),
    (0xAC00, 0xD7A3),
    (0xFF01, 0xFF9F),
    (0x1F600, 0x1F64F),
)


def numbered(index: int) -> str:
    """Return the name at that place in a, b, ... z, aa, ab, ..."""
    rest, letter = divmod(index, 26)
    return (numbered(rest - 1) if rest else "") + ascii_lowercase[letter]


def plain_names(draw: Draw, count: int) -> list[str]:
    """Return distinct names that any engine accepts, in no order."""
    if count <= len(_EVERYDAY):
        return draw.shuffled(_EVERYDAY[:count])
    return draw.shuffled([numbered(index) for index in range(count)])


def long_names(draw: Draw, count: int, alphabet: Alphabet) -> list[str]:
    filler = _filler(draw, alphabet)
    return list(
        dict.fromkeys(name.ljust(LONGEST_NAME, filler) for name in plain_names(draw, count))
    )


def _filler(draw: Draw, alphabet: Alphabet) -> str:
    """Return a letter of one, two or four bytes."""
    return "q" if alphabet == "simple" else draw.choice("Q\u00e9\U0001f600")


def _any_name(draw: Draw, alphabet: Alphabet) -> str:
    first, last = _SCRIPTS[0] if alphabet == "simple" else draw.choice(_SCRIPTS)
    return "".join(chr(draw.integer(first, last)) for _ in range(draw.integer(1, 4)))


def confusable_names(draw: Draw, count: int, alphabet: Alphabet) -> list[str]:
    """Return up to `count` distinct names, close to each other."""
    if draw.chance(12):
        return list(dict.fromkeys(_any_name(draw, alphabet) for _ in range(count)))
    groups = _SIMPLE if alphabet == "simple" or draw.chance(15) else _UNICODE
    names = draw.shuffled(draw.choice(groups))
    if count > len(names):
        names += draw.choice(groups)
    if draw.chance(25):
        # A long shared start hides the difference from a column that is too narrow.
        room = LONGEST_NAME - max(map(len, names))
        start = _filler(draw, alphabet) * (room if draw.chance(60) else draw.integer(1, room))
        names = [start + name for name in names]
    return list(dict.fromkeys(names))[:count]
