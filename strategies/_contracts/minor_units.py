"""Cases for minor-units."""

from typing import Annotated

from msgspec import Meta

from lastcent.oracles._contracts.minor_units import MINOR, MinorUnits
from lastcent.oracles._internal import Case, Draw, about, fixed, kinds, ratio

from .._built_in_cases import Bounds, Facts, RoundingCases
from .currency_conversion import PLACES, CurrencyLimits, currency_bounds, with_places

# Runs of a few digits carry, sit beside a tie, and put zeros where text is padded or trimmed.
_DIGITS = ("9", "09", "49", "499999", "45", "05", "0005", "01", "0008", "995")


class MinorUnitLimits(CurrencyLimits, frozen=True):
    extra_places: Annotated[int, Meta(ge=0, le=20), about("decimals beyond the currency's")] = 4


def _extra_places(case: Case) -> int:
    return len(case["amount"].partition(".")[2]) - int(case["currency"]["places"])


class MinorUnitCases(RoundingCases[MinorUnits, MinorUnitLimits]):
    turns = {"drawn": 3, "few_digits": 4}
    roundings = (MINOR,)

    def facts(self, case: Case, working: object) -> Facts:
        amount, places, extra = case["amount"], case["currency"]["places"], _extra_places(case)
        yield "fewer decimals than the currency has", extra < 0
        yield "a last decimal of zero", extra == 0 and amount[-1] == "0"
        yield "a negative amount above -1", amount.startswith("-0.")
        yield "a negative amount that rounds to zero", amount.startswith("-0.0000")
        yield "a currency with no decimals", places == 0
        yield "a currency with three decimals", places == 3

    def bounds(self) -> Bounds:
        limits, most = self.limits, self.limits.max_amount
        places = max(PLACES[code] for code in limits.currencies) + limits.extra_places
        low, least = (-most, "") if limits.negative_amounts else (0, "negative_amounts")
        amount = kinds.NumberText(low, most, places).limited_by("max_amount", least, "extra_places")
        return {"amount": amount, **currency_bounds(limits)}

    def few_digits(self, draw: Draw) -> Case:
        code, digits = draw.choice(self.limits.currencies), draw.choice(_DIGITS)
        currency = {"code": code, "places": PLACES[code]}
        places = draw.integer(0, PLACES[code] + self.limits.extra_places)
        length = draw.choice((0, 0, 1, 1, 2, 3, 4, 7, 10))
        whole = "".join([draw.choice(digits) for _ in range(length)])
        decimals = "".join([draw.choice(digits) for _ in range(places)])
        whole = (whole if draw.chance(10) else whole.lstrip("0")) or "0"
        sign = "-" * (self.limits.negative_amounts and draw.chance(40))
        return self.repair({"amount": f"{sign}{whole}.{decimals}", "currency": currency})

    def repair(self, case: Case) -> Case:
        currency = with_places(case["currency"])
        whole, _, decimals = case["amount"].partition(".")
        decimals = decimals[: currency["places"] + self.limits.extra_places]
        case = {"amount": f"{whole}.{decimals}".rstrip("."), "currency": currency}
        while self.is_too_large(case):
            digits = ratio(case["amount"])[0]
            tenth = digits // 10 if digits > 0 else -(-digits // 10)
            case["amount"] = fixed(tenth, len(decimals))
        return case

    def is_too_large(self, case: Case) -> bool:
        digits, per = ratio(case["amount"])
        return bool(abs(digits) * 10 ** case["currency"]["places"] > self.limits.max_amount * per)

    def too_large(self, case: Case) -> str | None:
        # These go by the text, which a traced amount lacks.
        if limit := super().too_large(case):
            return limit
        if PLACES[case["currency"]["code"]] != case["currency"]["places"]:
            return "currencies"
        if case["amount"][0] == "-" and not self.limits.negative_amounts:
            return "negative_amounts"
        return "extra_places" if _extra_places(case) > self.limits.extra_places else None

    def broken_limits(self, case: Case, working: object) -> Facts:
        yield "max_amount", self.is_too_large(case)
