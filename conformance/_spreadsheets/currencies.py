"""Lists the codes and signs that may stand beside an amount, and the decimals of each currency."""

from functools import lru_cache

from iso4217 import Currency

_WITHDRAWN = """
    ANG ATS BEF BGN BYR CUC CYP DEM EEK ESP FIM FRF GHC GRD HRK IEP ITL LTL LUF LVL MRO MTL NLG PTE
    ROL SIT SKK SLL STD TRL VEF ZMK ZWL
"""
_SAME_AS = {"CNH": "CNY", "RMB": "CNY", "NIS": "ILS", "NTD": "TWD", "R$": "BRL", "NT$": "TWD"}

PLACES: dict[str, int | None] = {currency.code: currency.exponent for currency in Currency}
CODES = frozenset([*PLACES, *_WITHDRAWN.split(), *_SAME_AS, "BTC", "ETH"])
"""Other capitals beside an amount, such as NEG or MIO, change its value."""

_DOLLARS = " ".join(code for code in CODES if code.endswith("D"))
SIGNS = {
    "$": f"{_DOLLARS} ARS BRL CLP COP CUP CVE DOP MOP MXN NIO TOP UYU WST",
    "£": "GBP EGP FKP GIP LBP SDG SHP SSP SYP",
    "¥": "JPY CNY",
    "₩": "KRW KPW",
    "kr": "DKK ISK NOK SEK",
    "Fr": "CHF BIF CDF DJF GNF KMF RWF XAF XOF XPF",
    "Rs": "INR LKR MUR NPR PKR SCR",
    "€": "EUR",
    "₹": "INR",
    "₽": "RUB",
    "₺": "TRY",
    "₪": "ILS",
    "₫": "VND",
    "₱": "PHP",
    "₴": "UAH",
    "₦": "NGN",
    "฿": "THB",
    "zł": "PLN",
    "Kč": "CZK",
    "Ft": "HUF",
}


@lru_cache(maxsize=256)
def meant_by(mark: str) -> frozenset[str]:
    """Return the codes of the currencies that a sign or a code, such as `US$`, can stand for."""
    mark = mark.rstrip(".")
    if mark in CODES:
        return frozenset([_SAME_AS.get(mark, mark)])
    sign = mark if mark in SIGNS else mark[-1]
    codes = frozenset(SIGNS[sign].split())
    return frozenset(code for code in codes if code.startswith(mark.removesuffix(sign))) or codes
