"""`@oracle`, `@law` and `@inputs`: a user's own rule, written as a function."""

import inspect
from collections.abc import Callable, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, update_wrapper
from types import FunctionType
from typing import Annotated, Any, Literal, get_args, get_origin

import msgspec

from .._exact import Exact, ExactFraction, Operation
from .._kinds import Fields
from .._oracle import Field, InvalidInput, Record, about, convert
from .._rounding import MODES
from .._spelling import matching
from .copies import exact_copy
from .function import FunctionOracle, NoOracle, encode, mark_returns
from .hooks import callee, is_running
from .language import OWN_MODES
from .laws import LawFunction, without_answer
from .rewrite import names_read
from .source import Source

_NumberText = Annotated[
    str, matching(r"^-?[0-9]{1,30}(/[1-9][0-9]{0,29}|\.[0-9]{1,30})?\Z", "1/100")
]
_OwnMode: Any = Literal[OWN_MODES]
_decode = msgspec.json.Decoder(float_hook=Decimal).decode
_Decorator = Callable[[Callable[..., Any]], "OwnRule"]
REGISTERED: list[Any] = []
"""Each rule and model that has been made, also one that no name ends up holding."""
register = REGISTERED.append


def oracle(*function: Any, **kinds: Any) -> _Decorator:
    """Make a function the oracle of a contract of its name, given the kind of each argument.

    Keyword-only parameters are house rules. The docstring is the contract's statement.
    """
    return _decorator("oracle", function, kinds)


def law(*function: Any, **kinds: Any) -> _Decorator:
    """Make a function a contract with no oracle. Each `assert` in it is a law.

    It gets the target's answer as `answer`. With no such parameter, it judges records in an audit.
    """
    return _decorator("law", function, kinds)


def inputs(*function: Any, **kinds: Any) -> _Decorator:
    """Declare the inputs on which `compare` calls functions of this name. It holds `require`s."""
    return _decorator("inputs", function, kinds)


def _decorator(word: str, misplaced: tuple[Any, ...], kinds: Mapping[str, Any]) -> _Decorator:
    if misplaced:
        raise TypeError(f"@{word} needs a kind for each argument, as in @{word}(a=Money(0, 10**9))")

    def decorate(function: Callable[..., Any]) -> OwnRule:
        if type(function) is not FunctionType or inspect.iscoroutinefunction(function):
            raise TypeError(f"@{word} goes straight above a plain `def`")
        register(rule := OwnRule(function, kinds, word))
        return rule

    return decorate


class OwnRule:
    """A decorated function. An oracle is called with plain data, and gives the right answer.

    A law is called with plain data and an answer, and raises AssertionError if that breaks it.
    """

    def __init__(self, function: FunctionType, kinds: Mapping[str, Any], word: str) -> None:
        update_wrapper(self, function)
        self._function, self._laws = function, list[FunctionType]()
        parameters = inspect.signature(function).parameters.values()
        arguments = [argument for argument in parameters if argument.kind != argument.KEYWORD_ONLY]
        self._arguments = inspect.Signature(arguments)
        names = [name for name in self._arguments.parameters if (word, name) != ("law", "answer")]
        if sorted(names) != sorted(kinds):
            raise TypeError(
                f"{function.__name__} takes {', '.join(map(str, arguments)) or 'nothing'}, and "
                f"@{word} gives kinds for {', '.join(kinds) or 'nothing'}. Give each argument a "
                "kind, and put house rules after a `*`"
            )
        law_basis = "laws" if arguments[len(names) :] else "record-laws"
        self._basis = law_basis if word == "law" else word
        self._kind = Fields({name: kinds[name] for name in names})
        house_rules(function)

    def law(self, function: FunctionType) -> FunctionType:
        """Add a function whose assertions are laws. It takes `answer`, and any of the arguments."""
        known = ["answer", *inspect.signature(self._function).parameters]
        names = inspect.signature(function).parameters
        if "answer" not in names or not {*names} <= {*known}:
            raise TypeError(
                f"the law {function.__name__} takes {', '.join(names) or 'nothing'}. It must take "
                f"answer, and may take {', '.join(known[1:])}"
            )
        self._laws.append(function)
        vars(self).pop("_class_form", None)
        return function

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        form, known = self._class_form, self._arguments.parameters
        rules = {name: keywords.pop(name) for name in [*keywords] if name not in known}
        case = dict(self._arguments.bind(*arguments, **keywords).arguments)
        rules |= {name: str(rules[name]) for name in rules.keys() & form.fractions}
        ruled = form.under(rules)
        # A law gets the JSON data that a target would have sent.
        answer = _decode(encode(case.pop("answer"))) if self._basis == "laws" else None
        try:
            convert(case, ruled.input_type)
        except InvalidInput:
            if not is_running() or self._basis != "oracle":
                raise
            # Another rule is calling, with numbers and dates in place of their text.
            return form.source.root(*case.values(), **ruled.keywords)
        if reasons := list(form.kind.breaches(case)):
            raise InvalidInput("; ".join(reasons))
        right = ruled.answer(case)
        for found in ruled.laws(case, {"answer": answer}) if self._basis != "oracle" else ():
            if not found.holds:
                raise AssertionError(f"{found.text}: {found.figures}".removesuffix(": "))
        return right

    @cached_property
    def _class_form(self) -> type[FunctionOracle]:
        """Build the oracle's class. By its first use, the names below the function exist too."""
        twin = exact_copy(self._function, self)
        function, kind = getattr(twin, "_function", twin), getattr(twin, "_kind", self._kind)
        is_oracle = self._basis == "oracle"
        laws = [function] * self._basis.endswith("laws") + list(map(exact_copy, self._laws))
        members: dict[str, Any] = house_rules(function) | {
            "name": function.__name__.replace("_", "-"),
            "statement": " ".join((function.__doc__ or "It has no docstring.").split()),
            "basis": self._basis,
            "kind": kind,
            "source": Source(function, mark_returns if is_oracle else without_answer),
            "law_functions": tuple(map(LawFunction, laws)),
            "input_type": kind.wire_type(),
            "fields": {"answer": Field()},
        }
        members["unread_rules"] -= {name for found in laws for name in names_read(found)}
        members["alternatives"] = members["alternatives"] if is_oracle else {}
        return type(function.__name__, (FunctionOracle if is_oracle else NoOracle,), members)


def class_form(rule: OwnRule) -> type[FunctionOracle]:
    return rule._class_form


def house_rules(function: FunctionType) -> dict[str, Any]:
    """Return the members that give an ExactOracle this function's keyword-only parameters."""
    parameters = inspect.signature(function).parameters.values()
    fields, fractions, alternatives = [], {}, {}
    for rule in (rule for rule in parameters if rule.kind is rule.KEYWORD_ONLY):
        kind, default = _rule_type(rule, function), rule.default
        if kind is _NumberText:
            default, fractions[rule.name] = _as_declared(default)
        elif kind is bool or get_origin(kind) is Literal:
            alternatives[rule.name] = MODES if kind is _OwnMode else get_args(kind) or (False, True)
        fields.append((rule.name, Annotated[kind, about("a house rule")], default))
    return {
        "rules_type": msgspec.defstruct("Rules", fields, bases=(Record,), frozen=True),
        "fractions": fractions,
        "alternatives": alternatives,
        "unread_rules": frozenset(field[0] for field in fields) - names_read(function),
    }


def _rule_type(rule: inspect.Parameter, function: FunctionType) -> Any:
    annotation, default = rule.annotation, rule.default
    if isinstance(annotation, str) and "Literal[" in annotation:
        annotation = eval(annotation, {"Literal": Literal, **function.__globals__})
    if get_origin(annotation) is Literal and default in get_args(annotation):
        return annotation if type(default) is str else type(default)
    if type(default) in (str, int, bool):
        return _OwnMode if default in OWN_MODES else type(default)
    if default is None:
        return int | None
    if isinstance(default, Fraction | Decimal | float):
        return _NumberText
    raise TypeError(
        f"the house rule {rule.name} needs a default that is text, a number, a boolean or None"
    )


def _as_declared(default: Any) -> tuple[str, Operation]:
    """Return a number as the text that declares it, and what reads such text as its type."""
    if type(default) is Decimal:
        return f"{default:f}", lambda text: callee(Decimal)(Exact(text) if "/" in text else text)
    if type(default) is Exact:
        return str(Fraction(default) if default.places() is None else default), Exact
    return str(default if type(default) is float else Fraction(default)), ExactFraction
