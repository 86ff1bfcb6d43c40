"""Lists what a number, a currency or a date in a cell can mean, as people write them.

Nothing is chosen here. `1,234` has two readings, and the rest of its column must settle which.
"""

import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from iso4217 import Currency

DECIMAL_MARKS = ("point", "comma")
DATE_ORDERS = ("dmy", "mdy", "ymd")

_WITHDRAWN = """
    ANG ATS BEF BGN BYR CUC CYP DEM EEK ESP FIM FRF GHC GRD HRK IEP ITL LTL LUF LVL MRO MTL NLG PTE
    ROL SIT SKK SLL STD TRL VEF ZMK ZWL
"""
_SAME_AS = {"CNH": "CNY", "RMB": "CNY", "NIS": "ILS", "NTD": "TWD", "R$": "BRL", "NT$": "TWD"}

PLACES: dict[str, int | None] = {currency.code: currency.exponent for currency in Currency}
_CODES = frozenset([*PLACES, *_WITHDRAWN.split(), *_SAME_AS, "BTC", "ETH"])
"""Other capitals beside an amount, such as NEG or MIO, change its value."""

_SIGNS = "$£¥€₩₹₽₺₪₫₱₴₦฿"
_DOLLARS = " ".join(code for code in _CODES if code.endswith("D"))
_MEANINGS = {
    "$": f"{_DOLLARS} ARS BRL CLP COP CUP CVE DOP MOP MXN NIO TOP UYU WST",
    "¥": "JPY CNY",
    "kr": "DKK ISK NOK SEK",
    "Fr": "CHF BIF CDF DJF GNF KMF RWF XAF XOF XPF",
    "Rs": "INR LKR MUR NPR PKR SCR",
    "₱": "PHP",
    "฿": "THB",
    "zł": "PLN",
    "Kč": "CZK",
    "Ft": "HUF",
}
"""Any other sign stands for the currencies that ISO 4217 calls by its name in Unicode."""

# Words are listed, since `12k`, `12 M€` or `5 ct` must not be read as 12 or 5.
_CURRENCY = rf"(?![KMTB]M?[{_SIGNS}])[A-Z]{{0,3}}[{_SIGNS}]|[A-Z]{{3}}|kr\.?|zł|Kč|Ft|Fr\.|Rs\.?"
_FIGURE = re.compile(
    rf"(?P<before>[-+( ]*)(?P<left>{_CURRENCY})?(?P<between>[-+( ]*)"
    r"(?P<digits>[0-9.,](?:[0-9., ']{0,120}[0-9])?)(?P<exponent>[eE][-+]?[0-9]{1,2})?"
    rf"(?P<closing>[-) ]*)(?:(?P<right>{_CURRENCY})|(?P<percent>%))?(?P<after>[-) ]*)"
)
# An accounting format writes zero as a dash beside the sign.
_ZERO = re.compile(rf"(?P<left>{_CURRENCY}) *-[ ?]*|-[ ?]*(?P<right>{_CURRENCY})")
_NOISE = re.compile(r"(0{4,}|9{4,})[0-9]{0,3}[1-9]$")
_CAPITALS = re.compile("[A-Z]{3}")
_USUAL = re.compile(r"([$€£]?)(-?(?:[0-9]{1,99}|[1-9][0-9]{0,2}(?:,[0-9]{3}){1,9})\.[0-9]{1,2})")
_IS_NEGATIVE = {"": False, "+": False, "-": True, "()": True}
_TYPOGRAPHY = str.maketrans("−–’", "--'")


def _digits(point: str, separators: str) -> re.Pattern[str]:
    thousands = rf"[1-9][0-9]{{0,2}}(?P<gap>[{separators}])[0-9]{{3}}(?:(?P=gap)[0-9]{{3}})*"
    lakhs = rf"[1-9][0-9]?(?:{separators[0]}[0-9]{{2}})+{separators[0]}[0-9]{{3}}"
    whole = rf"[0-9]*|{thousands}" + (f"|{lakhs}" if point == "." else "")
    return re.compile(rf"(?P<whole>{whole})(?:[{point}](?P<decimals>[0-9]+))?")


_DIGITS = {"point": _digits(".", ", '"), "comma": _digits(",", ". '")}


class Plain(str):
    """A value that no convention has spelt: a number cell of a workbook, or a flag's value."""


class Figure(NamedTuple):
    readings: dict[str, str]
    """Plain decimal text, under each decimal mark that the cell can be read with."""
    currency: str = ""
    percent: bool = False
    exponent: int | None = None
    """In scientific notation, the power of ten of the last digit that is written."""


def _normal(text: str) -> str:
    """Return the text with plain digits, or nothing if a footnote mark would become a digit."""
    has_mark = any(unicodedata.category(character) == "No" for character in text)
    return "" if has_mark else unicodedata.normalize("NFKC", text)


@lru_cache(maxsize=8192, typed=True)
def figure(text: str) -> Figure:
    """Return what a cell can mean as a number. With no readings, it is not one."""
    if type(text) is Plain:
        usual = figure(str(text))
        point = usual.readings.get("point")
        return usual._replace(readings=dict.fromkeys(DECIMAL_MARKS, point)) if point else usual
    if common := _USUAL.fullmatch(text):
        return Figure({"point": common[2].replace(",", "")}, common[1])
    if not text.isascii():
        text = _normal(text).translate(_TYPOGRAPHY)
    if len(text) >= 160 or not _CODES.issuperset(_CAPITALS.findall(text)):
        return Figure({})
    if zero := _ZERO.fullmatch(text):
        return Figure(dict.fromkeys(DECIMAL_MARKS, "0"), zero["left"] or zero["right"])
    if not (found := _FIGURE.fullmatch(text)):
        return Figure({})
    around = "".join(found.group("before", "between", "closing", "after")).replace(" ", "")
    if around not in _IS_NEGATIVE:
        return Figure({})
    readings, exponent = {}, None
    for mark, pattern in _DIGITS.items():
        if parts := pattern.fullmatch(found["digits"]):
            plain = re.sub("[^0-9]", "", parts["whole"]) or "0"
            plain += f".{parts['decimals']}" if parts["decimals"] else ""
            if found["exponent"]:
                if parts["gap"]:
                    continue
                exponent = int(found["exponent"][1:]) - len(parts["decimals"] or "")
                plain = f"{Decimal(plain + found['exponent']):f}"
            readings[mark] = f"-{plain}" if _IS_NEGATIVE[around] else plain
    return Figure(readings, found["left"] or found["right"] or "", bool(found["percent"]), exponent)


@lru_cache(maxsize=256)
def meant_by(mark: str) -> frozenset[str]:
    """Return the codes of the currencies that a sign or a code, such as `US$`, can stand for."""
    mark = mark.rstrip(".")
    if mark in _CODES:
        return frozenset([_SAME_AS.get(mark, mark)])
    sign = mark if mark in _MEANINGS else mark[-1]
    words = set(unicodedata.name(sign[0]).split()) - {"SIGN"}
    named = (own.code for own in Currency if words <= set(own.currency_name.upper().split()))
    codes = frozenset(_MEANINGS.get(sign, "").split() or named)
    return frozenset(code for code in codes if code.startswith(mark.removesuffix(sign))) or codes


def denoised(plain: str, may_be_meant: bool) -> str:
    """Return a number without the noise of binary floats, as 34.11 for 34.110000000000007.

    Noise is a run of zeros or nines just before the last digits that a float holds. Where any
    decimals are valid, and so may be meant, both the number and the run must be longer.
    """
    number, (fewest_digits, shortest_run) = Decimal(plain), (16, 7) if may_be_meant else (12, 4)
    if not fewest_digits <= len(number.as_tuple().digits) <= 17:
        return plain
    if number.adjusted() < -9 and not may_be_meant:
        return "0"
    noise = _NOISE.search(plain.partition(".")[2])
    return f"{round(number, noise.start()):f}" if noise and noise[1][shortest_run - 1 :] else plain


_TIME = re.compile(
    r"(?:T|,? +)([0-9]{1,2})(:[0-9]{2}(?::[0-9]{2}(?:[.,][0-9]+)?)?) ?([AP]M)? ?"
    r"(Z|UTC|GMT|[-+][0-9]{2}(?::?[0-9]{2})?)?$",
    re.IGNORECASE,
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +", re.IGNORECASE)
_ORDINAL = re.compile(r"(?<=[0-9])(?:st|nd|rd|th)\b|(?<=\bsep)t\b", re.IGNORECASE)
_COMPACT = re.compile(r"^((?:19|2[01])[0-9]{2})([0-9]{2})([0-9]{2})$")
_NAMED_MONTH = [
    f"{start} {year}" for start in ("%d %b", "%d %B", "%b %d", "%B %d") for year in ("%Y", "%y")
] + ["%Y %b %d"]


@lru_cache(maxsize=8192)
def dates(text: str) -> dict[str, date]:
    """Return the date under each order that it can be read in. A time of day is dropped."""
    text = _TIME.sub("", _WEEKDAY.sub("", _normal(text[:80])))
    parts = re.split(r"[-/., ]+", _COMPACT.sub(r"\1 \2 \3", _ORDINAL.sub("", text).strip(".")))
    if len(parts) != 3:
        return {}
    spaced = " ".join(parts)
    if len(parts[0]) == 4 or not spaced.replace(" ", "").isdigit():
        day = _parsed(spaced, "%Y %m %d", *_NAMED_MONTH)
        return dict.fromkeys(DATE_ORDERS, day) if day else {}
    readings = {
        "dmy": _parsed(spaced, "%d %m %Y", "%d %m %y"),
        "mdy": _parsed(spaced, "%m %d %Y", "%m %d %y"),
        "ymd": _parsed(spaced, "%y %m %d") if len(parts[0]) == len(parts[1]) == 2 else None,
    }
    return {order: day for order, day in readings.items() if day}


def time_of(text: str) -> time | None:
    """Return the time of day after a date, with its offset if it has one."""
    if found := _TIME.search(_normal(text[:80]).upper()):
        hour, rest, half, offset = found.groups("")
        hours = int(hour) % 12 + 12 * (half == "PM") if half else int(hour)
        with suppress(ValueError):
            return time.fromisoformat(f"{hours:02}{rest}{'Z' if offset.isalpha() else offset}")
    return None


def _parsed(text: str, *formats: str) -> date | None:
    for form in formats:
        with suppress(ValueError):
            return datetime.strptime(text, form).date()
    return None
