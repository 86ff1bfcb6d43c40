"""An oracle that runs a user's rewritten code, and notes each step that it takes."""

import bisect
import decimal
import json
import operator
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from numbers import Number
from typing import Any, ClassVar, TypeVar

import msgspec

from .._exact import LARGE, Exact, Inexact, LargeWork, Operation, as_decimal, shortened
from .._oracle import InvalidInput, Oracle
from .arithmetic import is_traced, rational
from .copies import users_line
from .hooks import ONE_AT_A_TIME, Hooks, switch_to
from .language import Misuse, OracleMistake, comparable, result_of, rounding_of
from .source import Source

Note = tuple[int, Any, Any]
"""A site's number, with the two sides that it compared, its key, or its Rounding and places."""

T = TypeVar("T")

OPERATIONS: dict[str, Operation] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "min": operator.gt,
    "max": operator.lt,
    "in": lambda items, item: item in searchable(items),
    "not in": lambda items, item: item not in searchable(items),
    "round": rounding_of,
}
"""What is done at each kind of site. For a cap, that is whether its right side is taken."""
_DECIMAL_MODES = {
    decimal.ROUND_HALF_UP: "half-up",
    decimal.ROUND_HALF_EVEN: "half-even",
    decimal.ROUND_HALF_DOWN: "half-down",
    decimal.ROUND_DOWN: "toward-zero",
    decimal.ROUND_UP: "away-from-zero",
    decimal.ROUND_FLOOR: "toward-minus",
    decimal.ROUND_CEILING: "toward-plus",
}


class _TooLong(BaseException):
    """A run used up its allowance. It is no Exception, so that no `except` swallows it."""


class _Refused(InvalidInput):
    """Finds the user's line only when its message is read. That of a generated case never is."""

    def __str__(self) -> str:
        error, line_of = self.args
        return f"{error} ({line_of(error)})"


class _Range:
    """A range in which any number is found at once. Python walks it for all but a plain int."""

    def __init__(self, members: range) -> None:
        self.members = members if members.step > 0 else members[::-1]

    def __contains__(self, item: Any) -> bool:
        first, last, step = self.members[0], self.members[-1], self.members.step
        is_number = isinstance(item, Number) or hasattr(item, "__index__")
        return is_number and first <= item <= last and (item - first) % step == 0


def searchable(items: Any) -> Any:
    return _Range(items) if type(items) is range and items else items


class ExactOracle(Oracle[Any], Hooks):
    """Each site calls one of the methods from `compare` on. A fault changes `operations`."""

    source: ClassVar[Source]
    mistake: ClassVar[type[OracleMistake]] = OracleMistake
    most_rounds = 1_000_000
    sees_every_operator: ClassVar[bool] = False
    """Whether all arithmetic goes through `calculate`."""
    fractions: ClassVar[Mapping[str, Callable[[str], Any]]] = {}
    """The house rules that are declared as text, each with what makes a number of it."""

    searchable = staticmethod(searchable)

    rounds = 0
    """How many times the loops of the last run went round."""
    allowance = sys.maxsize
    """A run with more rounds than this is given up, as if its input were invalid."""

    def __init__(self, rules: Any) -> None:
        super().__init__(rules)
        self.sites = self.source.sites
        self.operations: list[Operation] = [
            OPERATIONS.get(site.kind) or operator.methodcaller(site.right) for site in self.sites
        ]
        self.keywords = {
            name: self.fractions[name](value) if name in self.fractions else value
            for name, value in msgspec.structs.asdict(rules).items()
        }
        # The solver's numbers cannot be mixed with Decimals by Python's own operators.
        self.codes = self.source.codes(self.sees_every_operator or self.source.uses_decimals)

    def run(
        self, call: Callable[[], T], given: Any, hooks: Hooks | None = None
    ) -> tuple[T, list[Note]]:
        """Return what a call of the user's code gives, and its notes. `given` is its input."""
        with ONE_AT_A_TIME:
            self._notes: list[Note] = []
            self._entered: set[int | None] = {None}
            self.rounds = self.endless_rounds = self._last_line = LargeWork.rounds = 0
            outer, context = switch_to(hooks or self), self.source.modules.context
            outer_context = context and decimal.getcontext()
            try:
                if context:
                    decimal.setcontext(context.copy())
                # A cache would hand one variant's answers to another.
                for cached in self.source.caches:
                    cached.cache_clear()
                return call(), self._notes
            except _TooLong:
                raise InvalidInput("it takes too long to work out") from None
            except InvalidInput as error:
                raise _Refused(error, self.line_of) from None
            except (Exception, Inexact, SystemExit) as error:
                raise self.mistake_of(error, given) from None
            finally:
                self.rounds += LargeWork.rounds
                switch_to(outer)
                if outer_context:
                    decimal.setcontext(outer_context)

    def mistake_of(self, error: BaseException, given: Any) -> OracleMistake:
        is_ours = isinstance(error, Misuse | Inexact)
        cause = str(error) if is_ours else f"{type(error).__name__}: {error}"
        shown = json.dumps(given, ensure_ascii=False, default=str)
        return self.mistake(
            f"{self.line_of(error)}: the oracle {self.name} has a mistake. {cause}.\n"
            f"The input was {shown[:1000]}{'...' * (len(shown) > 1000)}\n"
            "Fix the oracle, or rule such input out with its bounds or with `require`."
        )

    def line_of(self, error: BaseException) -> str:
        """Return the user's file and line at which an error arose."""
        first = self.source.first.__code__
        start = first.co_filename, self._last_line or first.co_firstlineno
        return "{}, line {}".format(*users_line(error) or start)

    def figure(self, source: str, value: Any) -> Any:
        return comparable(value)

    def compare(self, site: int, left: Any, right: Any) -> Any:
        if type(left) is int and type(right) is int:
            self._notes.append((site, left, right))
        else:
            left, right = rational(left), rational(right)
            self._notes.append((site, _short(left), _short(right)))
        return self.operations[site](left, right)

    def contains(self, site: int, item: Any, items: Any) -> bool:
        holds: bool = self.operations[site](items, rational(item))
        # A collection may change later, so only whether it held the item is noted.
        self._notes.append((site, holds, self.sites[site].kind == "in"))
        return holds

    def tested(self, site: int, value: Any) -> bool:
        self._notes.append((site, holds := bool(value), True))
        return holds

    def branch(self, test: Any, if_true: int, if_false: int | None) -> bool:
        if (site := if_true if test else if_false) not in self._entered:
            self.entered(site)
        return site is if_true

    def entered(self, site: Any) -> None:
        if site not in self._entered:
            self._entered.add(site)
            self._notes.append((site, True, True))

    def loop(self, site: int | None, items: Iterable[T], runs_out: bool) -> Iterable[T]:
        """Count the rounds of a `for`. `runs_out` says that nothing in it ends it early."""
        if not (type(items) is list or (runs_out and type(items) is range)):
            return self._counted(site, items)
        self._spend(len(items))
        if items:
            self.entered(site)
        return items

    def _counted(self, site: int | None, items: Iterable[T]) -> Iterator[T]:
        for item in items:
            if site not in self._entered:
                self.entered(site)
            self._spend(1)
            yield item

    def _spend(self, rounds: int) -> None:
        self.rounds += rounds
        if self.rounds > self.allowance:
            raise _TooLong

    def looked_up(self, site: int, key: Any, *outer: Any) -> Any:
        self._notes.append((site, (*outer, key) if outer else key, None))
        return key

    def fetched(self, site: int, table: Any, key: Any, *rest: Any) -> Any:
        if not isinstance(table, Mapping) or key in table:
            self._notes.append((site, True, True))
        return table.get(key, *rest)

    def place(self, site: int, table: Any, value: Any) -> Any:
        value = rational(value)
        place = getattr(bisect, self.sites[site].kind)(table, value, key=rational)
        near = (table[index] for index in (place - 1, place) if 0 <= index < len(table))
        self._notes += [(site, value, rational(key)) for key in near]
        return place

    def respelt(self, site: int, text: Any) -> Any:
        return self.operations[site](text)

    def cap(self, site: int, left: Any, right: Any) -> Any:
        if type(left) is int and type(right) is int:
            self._notes.append((site, left, right))
            return right if self.operations[site](left, right) else left
        return right if self.compare(site, left, right) else left

    def round(self, site: int, value: Any, mode: str, label: str = "", places: int = 0) -> Any:
        rounding = self.operations[site](label or self.sites[site].left, value, mode, places)
        self._notes.append((site, rounding, places))
        return result_of(rounding, places) if places or mode == "half-either" else rounding[4]

    def quantized(self, site: int, value: Any, method: str, /, *given: Any, **named: Any) -> Any:
        """Round as Decimal's `quantize` or `to_integral` does, and note it as a rounding."""
        names = ("exp", "rounding", "context")[method != "quantize" :]
        options = dict(zip(names, given, strict=False)) | named
        mode = options.get("rounding") or (options.get("context") or decimal.getcontext()).rounding
        is_number = isinstance(rational(value), int | Exact) or is_traced(value)
        if not is_number or mode not in _DECIMAL_MODES:
            return self.callee(getattr(value, method))(*given, **named)
        unit = as_decimal(options.get("exp", 1))
        places = -int(unit.as_tuple().exponent)
        result = self.round(site, value, _DECIMAL_MODES[mode], places=places)
        if is_traced(result):
            return result
        # A Decimal keeps the sign of a figure that rounds to zero.
        signed = as_decimal(result).copy_sign(as_decimal(value))
        exponent = [unit] if method == "quantize" else []
        return getattr(signed, method)(*exponent, context=options.get("context"))

    def count_round(self) -> None:
        """Count a round of a `while` loop."""
        self._spend(1)
        self.endless_rounds += 1
        if self.endless_rounds > self.most_rounds:
            raise Misuse(f"This loop went round {self.most_rounds:,} times, and may never end")


def _short(value: Any) -> Any:
    """Return a value to note. A long loop's own fractions would fill the memory."""
    is_long = Exact in type(value).__mro__ and value.bottom > LARGE
    return Exact(*shortened(value.top, value.bottom)) if is_long else value
