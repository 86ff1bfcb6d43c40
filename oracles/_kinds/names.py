"""Names that sort differently, or fall together, under other collations and encodings."""

from collections.abc import Iterable, Sequence
from string import ascii_lowercase
from typing import Any, Literal, Self

from .base import Kind, Limit
from .draw import MIXED, Draw, DrawContext

Alphabet = Literal["unicode", "simple"]

_LONGEST = 40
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


class Name(Kind):
    """Printable text of 1 to 40 characters, such as a customer or a product code."""

    most = "names"
    alphabet: Alphabet = "unicode"

    def breach(self, column: Sequence[Any]) -> str | None:
        letters = "".join(column)
        if self.alphabet == "simple":
            allowed = letters.isascii() and letters.isalpha() and letters.islower()
        else:
            allowed = letters.isprintable()
        is_outside = column and not (allowed and all(column) and max(map(len, column)) <= _LONGEST)
        return self.most if is_outside else None

    def limits(self, stem: str) -> Iterable[Limit]:
        yield Limit(f"{stem}_names", Alphabet, "unicode", "any printable text, or a to z")

    def narrowed(self, stem: str, limits: Any) -> Self:
        return self.replace(alphabet=getattr(limits, f"{stem}_names")).limited_by(f"{stem}_names")

    def one(self, context: DrawContext) -> Any:
        return context.draw.choice(self._cast(context))

    def many(self, context: DrawContext, count: int) -> list[Any]:
        if count > 8 and context.draw.chance(50):
            return (self.distinct(context, count) * count)[:count]
        if 1 < count <= 8 and context.draw.chance(25):
            # Ids, to which the names of other fields then refer.
            ids = self.distinct(context, count)
            context.names = context.names or ids[:4]
            return (ids * count)[:count]
        cast = self._cast(context)
        return [context.draw.choice(cast) for _ in range(count)]

    def _cast(self, context: DrawContext) -> list[str]:
        """Return the few names that the fields of one case share, so that some are equal."""
        context.names = context.names or self.distinct(context, context.draw.integer(2, 4))
        return context.names

    def alike(self, draw: Draw, count: int) -> list[str]:
        """Return up to `count` distinct names, close to each other."""
        if draw.chance(12):
            return list(dict.fromkeys(self._any(draw) for _ in range(count)))
        groups = _SIMPLE if self.alphabet == "simple" or draw.chance(15) else _UNICODE
        names = draw.shuffled(draw.choice(groups))
        if count > len(names):
            names += draw.choice(groups)
        if draw.chance(25):
            # A long shared start hides the difference from a column that is too narrow.
            room = _LONGEST - max(map(len, names))
            start = self._filler(draw) * (room if draw.chance(60) else draw.integer(1, room))
            names = [start + name for name in names]
        return list(dict.fromkeys(names))[:count]

    def _filler(self, draw: Draw) -> str:
        """Return a letter of one, two or four bytes."""
        return "q" if self.alphabet == "simple" else draw.choice("Q\u00e9\U0001f600")

    def _any(self, draw: Draw) -> str:
        first, last = _SCRIPTS[0] if self.alphabet == "simple" else draw.choice(_SCRIPTS)
        return "".join(chr(draw.integer(first, last)) for _ in range(draw.integer(1, 4)))

    def distinct(self, context: DrawContext, count: int) -> list[str]:
        """Return up to `count` different names, and at least one if any is asked for."""
        draw = context.draw
        if count < 8 and context.size >= MIXED and draw.chance(50):
            names = self.alike(draw, count)
        elif context.size >= MIXED and draw.chance(12 if count < 20 else 45):
            filler = self._filler(draw)
            names = [*{name.ljust(_LONGEST, filler): None for name in plain_names(draw, count)}]
        else:
            names = plain_names(draw, count)
        if names and draw.hints.texts and draw.chance(context.hinted):
            text, name = draw.choice(draw.hints.texts), names[0]
            text = draw.choice((text, text, text + name, name + text, name + text + name))
            if text not in names and not self.breach_by(text):
                names[-1] = text
        return names

    def tiny(self, most: int) -> list[Any]:
        return ["a", "b"][:most]

    def fresh(self, draw: Draw) -> Any:
        is_new = draw.chance(50)
        return numbered(draw.integer(0, 700)) if is_new else super().fresh(draw)

    def near(self, draw: Draw, value: Any) -> Any:
        name = draw.choice((value.swapcase(), f"{value} ", value[:-1], value + "a", value[::-1]))
        return value if self.breach_by(name) else name


def numbered(index: int) -> str:
    """Return the name at that place in a, b, ... z, aa, ab, ..."""
    rest, letter = divmod(index, 26)
    return (numbered(rest - 1) if rest else "") + ascii_lowercase[letter]


def plain_names(draw: Draw, count: int) -> list[str]:
    """Return distinct names that any engine accepts, in no order."""
    if count <= len(_EVERYDAY):
        return draw.shuffled(_EVERYDAY[:count])
    return draw.shuffled([numbered(index) for index in range(count)])
