"""The class form of an oracle that a vendor wrote as a function."""

import bisect
import json
import operator
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date, timedelta
from fractions import Fraction
from numbers import Number, Rational
from typing import Any, ClassVar

import msgspec

from .._kinds import Fields
from .._oracle import Case, InvalidInput, Oracle, Step
from .._rounding import MODES, Mode, Rounding, mirrored
from .._rounding_oracle import answer_steps
from .._spelling import quotient
from .floats import wrapped_float
from .recompiled import Recompiled
from .rewrite import Site

Note = tuple[int, Any, Any]
"""A site's number, with the two sides that it compared, its key, or the Rounding it made."""


class OracleMistake(ValueError):
    """The vendor's oracle is itself at fault. The message names the line and the input."""


class _Misuse(TypeError):
    """The message says what to write instead."""


def rounded(value: Any, mode: Mode, label: str = "") -> int:
    """Round to a whole number, on the magnitude. The label names this step in the working."""
    return _rounding(label, value, mode).result


def require(condition: object) -> None:
    """Say which inputs have a meaning. The kit tries only those, and solves for them."""
    if not condition:
        raise InvalidInput("a `require` is not met")


def _rounding(label: str, value: Any, mode: Mode) -> Rounding:
    if mode not in MODES:
        raise _Misuse(f"{mode!r} is not a rounding mode. Use one of {', '.join(MODES)}")
    value = _exact(value)
    numerator, denominator = value.as_integer_ratio() if type(value) is Fraction else (value, 1)
    return Rounding(label, numerator, denominator, mode, mirrored(mode, numerator, denominator))


_PLAIN = frozenset((int, Fraction, str, date, list, bool))


def _exact(value: Any) -> Any:
    if type(value) in _PLAIN or not isinstance(value, Number) or isinstance(value, Rational):
        return value
    if hasattr(value, "as_tuple"):  # A Decimal is exact, and only its arithmetic is not.
        return Fraction(str(value))
    if repr(value) in ("inf", "-inf"):  # The open end of a table of tiers loses nothing.
        return value
    raise _Misuse(
        f"{value!r} is a float, which is not exact. It comes from a number with a point, a power "
        "that is not whole, a library, or a `/` outside any function. Use Fraction there"
    )


def _power(base: Any, exponent: Any) -> Any:
    return (Fraction(base) if type(base) is int and exponent < 0 else base) ** exponent


_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "Add": operator.add,
    "Sub": operator.sub,
    "Mult": operator.mul,
    "Div": quotient,
    "FloorDiv": operator.floordiv,
    "Mod": operator.mod,
    "Pow": _power,
}
_OPERATORS |= {f"{name}=": function for name, function in _OPERATORS.items()}
_OPERATORS |= {"Add=": operator.iadd, "Sub=": operator.isub}
_PICKS = {"min": "lesser", "max": "greater"}
_COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "in": lambda item, items: item in items,
    "not in": lambda item, items: item not in items,
}


class _Range:
    """Python's `in` walks through a whole range, for any number but a plain int."""

    def __init__(self, members: range) -> None:
        self.members = members if members.step > 0 else members[::-1]

    def __contains__(self, item: Any) -> bool:
        first, last, step = self.members[0], self.members[-1], self.members.step
        is_number = isinstance(item, Number) or hasattr(item, "__index__")
        return is_number and first <= item <= last and (item - first) % step == 0


class FunctionOracle(Oracle[Any]):
    """The rewritten function calls the methods from `calculate` on, and a fault overrides one."""

    spread = True
    answer_type = Any
    kind: ClassVar[Fields]
    source: ClassVar[Recompiled]
    mistake: ClassVar[type[OracleMistake]] = OracleMistake
    most_rounds: ClassVar[int] = 1_000_000
    fractions: ClassVar[frozenset[str]] = frozenset()
    """The rules that are declared as text, and that the function gets as Fractions."""

    def __init__(self, rules: Any) -> None:
        super().__init__(rules)
        self.sites: list[Site] = self.source.sites
        self._keywords = {
            name: Fraction(value) if name in self.fractions else value
            for name, value in msgspec.structs.asdict(rules).items()
        }
        self._notes: list[Note] = []
        self._entered: set[int] = set()
        self._rounds = 0
        self._validated: tuple[Case, tuple[Any, list[Note]]] | None = None

    def validate(self, case: Case) -> None:
        super().validate(case)
        # Only running the function shows whether its conditions hold, so the result is kept.
        self._validated = case, self._run(case)

    def solve(self, case: Case) -> tuple[Any, list[Note]]:
        validated, self._validated = self._validated, None
        return validated[1] if validated and validated[0] is case else self._run(case)

    def _run(self, case: Case) -> tuple[Any, list[Note]]:
        self._notes, self._entered, self._rounds = [], set(), 0
        try:
            arguments = list(self.kind.read(case).values())
        except ValueError as error:
            raise InvalidInput(f"a date is not in the calendar: {error}") from None
        try:
            if self.source.bad_constant:
                raise _Misuse(self.source.bad_constant)
            arguments = arguments if self.source.has_source else _as_fractions(arguments)
            answer = self.source.call(self, arguments, self._keywords)
            return (answer if self.source.has_source else self.answered(answer)), self._notes
        except InvalidInput as error:
            raise InvalidInput(f"{error} ({self._line_of(error)})") from None
        except (Exception, SystemExit) as error:
            cause = str(error) if type(error) is _Misuse else f"{type(error).__name__}: {error}"
            if "quantize" in cause:
                cause += ". A Decimal becomes a Fraction here: round it with `rounded`"
            shown = json.dumps(case, ensure_ascii=False, default=str)
            raise self.mistake(
                f"{self._line_of(error)}: the oracle {self.name} has a mistake. {cause}.\n"
                f"The input was {shown[:1000]}{'...' * (len(shown) > 1000)}\n"
                "Fix the oracle, or rule such input out with its bounds or with `require`."
            ) from None

    def _line_of(self, error: BaseException) -> str:
        code, frames = self.source.function.__code__, traceback.walk_tb(error.__traceback__)
        places = [(frame.f_code.co_filename, line) for frame, line in frames]
        own = [place for place in places if place[0] in self.source.files]
        return "{}, line {}".format(*(own or [(code.co_filename, code.co_firstlineno)])[-1])

    def explain(self, case: Case) -> Iterator[Step]:
        answer, notes = self._run(case)
        for number, first, second in notes:
            site = self.sites[number]
            if site.kind == "round":
                yield Step("", str(first))
            elif site.kind in ("min", "max"):
                sides = f"{site.kind}({site.left}, {site.right})"
                yield Step("", f"{sides} is the {_PICKS[site.kind]} of {first} and {second}")
        yield from answer_steps(self, answer)

    def calculate(self, operation: str, left: Any, right: Any) -> Any:
        if type(left) is int and type(right) is int:
            return _OPERATORS[operation](left, right)
        if isinstance(right, timedelta) and operation == "Div":
            left, right = left // timedelta.resolution, right // timedelta.resolution
        return _exact(_OPERATORS[operation](_exact(left), _exact(right)))

    def fraction(self, numerator: Any, denominator: Any) -> Any:
        result = self.calculate("Div", numerator, denominator)
        return Fraction(result) if type(result) is int else result

    def wrapped(self, value: Any) -> Any:
        if type(value) is not int and (problem := wrapped_float(value)):
            raise _Misuse(problem)
        return value

    def total(self, items: Iterable[Any], start: Any = 0) -> Any:
        return _exact(sum(items, start))

    def compare(self, site: int, left: Any, right: Any) -> Any:
        if type(left) is not int or type(right) is not int:
            left, right = _exact(left), _exact(right)
        sign = self.sites[site].kind
        holds = _COMPARISONS[sign](left, right)
        # A collection may change later, so only whether it held the item is noted.
        self._notes.append((site, holds, sign == "in") if "in" in sign else (site, left, right))
        return holds

    def searchable(self, items: Any) -> Any:
        return _Range(items) if type(items) is range and items else items

    def tested(self, site: int, value: Any) -> bool:
        self._notes.append((site, holds := bool(value), True))
        return holds

    def entered(self, site: int) -> bool:
        if site not in self._entered:
            self._entered.add(site)
            self._notes.append((site, True, True))
        return True

    def looked_up(self, site: int, key: Any, *outer: Any) -> Any:
        self._notes.append((site, (*outer, key) if outer else key, None))
        return key

    def fetched(self, site: int, table: Any, key: Any, *rest: Any) -> Any:
        if not isinstance(table, Mapping) or key in table:
            self._notes.append((site, True, True))
        return table.get(key, *rest)

    def place(self, site: int, table: Any, value: Any) -> Any:
        place = getattr(bisect, self.sites[site].kind)(table, value)
        near = (table[index] for index in (place - 1, place) if 0 <= index < len(table))
        self._notes += [(site, value, key) for key in near]
        return place

    def respelt(self, site: int, text: Any) -> Any:
        return getattr(text, self.sites[site].right)()

    def cap(self, site: int, left: Any, right: Any) -> Any:
        left, right = _exact(left), _exact(right)
        self._notes.append((site, left, right))
        return min(left, right) if self.sites[site].kind == "min" else max(left, right)

    def round(self, site: int, value: Any, mode: Any = None, label: str = "") -> int:
        rounding = _rounding(label or self.sites[site].left, value, mode)
        self._notes.append((site, rounding, None))
        return rounding.result

    def fell_through(self) -> None:
        raise _Misuse("The function ended here without a `return`")

    def count_round(self) -> None:
        self._rounds += 1
        if self._rounds > self.most_rounds:
            raise _Misuse(f"This loop went round {self.most_rounds:,} times, and may never end")

    def answered(self, answer: Any) -> Any:
        """The answer as JSON data."""
        has_fields = self.fields.keys() != {"answer"}
        if has_fields and (not isinstance(answer, Mapping) or answer.keys() != self.fields.keys()):
            raise _Misuse(
                f"Nearly every answer has just the keys {', '.join(self.fields)}, and this one "
                "does not. Give every answer the same keys, with None where one does not apply"
            )
        return self._plain(answer, "The answer")

    def _plain(self, value: Any, place: str) -> Any:
        if type(value) in (int, str, bool) or value is None:
            return value
        if isinstance(value, list | tuple):
            return [self._plain(item, place) for item in value]
        if isinstance(value, Mapping) and all(type(key) is str for key in value):
            return {key: self._plain(item, f"The answer's {key}") for key, item in value.items()}
        if isinstance(value, date):
            return value.isoformat()
        value = _exact(value)
        if type(value) is Fraction and value.denominator > 1:
            raise _Misuse(f"{place} holds {value}, which is not whole. Round it with `rounded`")
        if type(value) is Fraction or hasattr(value, "__index__"):
            return int(value)
        what = "a key that is not text" if isinstance(value, Mapping) else type(value).__name__
        raise _Misuse(
            f"{place} cannot be sent as JSON ({what}). Return whole numbers, text, dates, "
            "booleans or None, alone or in lists and dicts"
        )


def _as_fractions(value: Any) -> Any:
    """Where a function's source cannot be read, only its inputs can make `/` exact."""
    if type(value) is dict:
        return {key: _as_fractions(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return list(map(_as_fractions, value))
    return Fraction(value) if type(value) is int else value
