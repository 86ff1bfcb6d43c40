"""What the kit's other packages may use of this one, beyond its public names."""

from . import _kinds as kinds
from ._contracts.ratios import added, on_one_scale
from ._faults import Catalogue, Fault, VariantT, adding_to
from ._kinds import (
    LONGEST_NAME,
    Alphabet,
    Choice,
    DateText,
    Day,
    DayCount,
    Fields,
    Kind,
    ListOf,
    MapOf,
    Maybe,
    Money,
    Name,
    Number,
    NumberText,
    Tagged,
    as_kind,
)
from ._machine import DECIMAL_28, USE_INTEGERS, USE_WIDE_INTEGERS, wrapped
from ._oracle import Case, InvalidInput, Natural, Oracle, Positive, about, convert
from ._own_rules.decorator import OwnRule, class_form, collecting
from ._own_rules.function import FunctionOracle, Note, OracleMistake
from ._own_rules.rewrite import Site
from ._own_rules.tables import MOST_ENTRIES
from ._raced import MOST_TRIES, RETRY, Command, Conflict, RacedOracle
from ._rounding import MODES, Mode, Ratio, Rounding, ceil, fixed, half_even, half_up, mirrored
from ._rounding_oracle import RoundingOracle, Roundings
from ._spelling import ratio, written

__all__ = [
    "Alphabet",
    "Case",
    "Catalogue",
    "DECIMAL_28",
    "Fault",
    "USE_INTEGERS",
    "USE_WIDE_INTEGERS",
    "VariantT",
    "adding_to",
    "wrapped",
    "Choice",
    "Command",
    "Conflict",
    "DateText",
    "Day",
    "DayCount",
    "Fields",
    "FunctionOracle",
    "InvalidInput",
    "Kind",
    "LONGEST_NAME",
    "ListOf",
    "MODES",
    "MOST_TRIES",
    "MapOf",
    "Maybe",
    "Mode",
    "Money",
    "Name",
    "Natural",
    "Note",
    "MOST_ENTRIES",
    "Number",
    "Oracle",
    "OracleMistake",
    "OwnRule",
    "Positive",
    "RETRY",
    "RacedOracle",
    "Ratio",
    "Rounding",
    "Roundings",
    "Site",
    "Tagged",
    "NumberText",
    "RoundingOracle",
    "about",
    "added",
    "as_kind",
    "ceil",
    "class_form",
    "collecting",
    "convert",
    "fixed",
    "half_even",
    "half_up",
    "kinds",
    "mirrored",
    "on_one_scale",
    "ratio",
    "written",
]
