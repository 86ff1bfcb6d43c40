"""What the kit's other packages may use of this one, beyond its public names."""

from . import _kinds as kinds
from ._contracts.ratios import added, on_one_scale
from ._exact import Exact, Inexact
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
    as_kind,
)
from ._machine import DECIMAL_28, USE_INTEGERS, USE_WIDE_INTEGERS, wrapped
from ._models.decorator import model_oracle
from ._models.language import Declaration, Ref, declaration_of
from ._models.oracle import (
    AFTER_THE_ANSWER,
    BESIDE_ITS_RETRY,
    MOST_MODEL_CLIENTS,
    OPEN,
    ModelOracle,
    Walk,
    beside_another,
)
from ._models.state import Move, State
from ._oracle import Case, InvalidInput, Natural, Oracle, Positive, about, convert
from ._own_rules.answers import agrees, nearest, nominal, number_in, tolerances
from ._own_rules.copies import not_loaded
from ._own_rules.decorator import OwnRule, class_form, collecting
from ._own_rules.exact_oracle import ExactOracle, Note
from ._own_rules.faults import likely_faults
from ._own_rules.function import FunctionOracle
from ._own_rules.language import SIGNED_MODES, OracleMistake
from ._own_rules.laws import LawfulOracle
from ._own_rules.ownership import is_users
from ._own_rules.private import PrivateModules
from ._own_rules.sites import Site
from ._own_rules.tables import MOST_ENTRIES
from ._own_rules.tolerance import Either, Within
from ._race_checker import KILL, LOST, RETRY, UNSENT, Command, History, HistoryChecker
from ._raced import MOST_TRIES, Conflict, RacedOracle
from ._rounding import MODES, Mode, Ratio, Rounding, ceil, fixed, half_even, half_up, mirrored
from ._rounding_oracle import RoundingOracle, Roundings
from ._spelling import ratio, written

__all__ = [
    "AFTER_THE_ANSWER",
    "Alphabet",
    "BESIDE_ITS_RETRY",
    "Case",
    "Catalogue",
    "Choice",
    "Command",
    "Conflict",
    "DECIMAL_28",
    "DateText",
    "Day",
    "DayCount",
    "Declaration",
    "Either",
    "Exact",
    "ExactOracle",
    "Fault",
    "Fields",
    "FunctionOracle",
    "History",
    "HistoryChecker",
    "Inexact",
    "InvalidInput",
    "KILL",
    "Kind",
    "LONGEST_NAME",
    "LOST",
    "LawfulOracle",
    "ListOf",
    "MODES",
    "MOST_ENTRIES",
    "MOST_MODEL_CLIENTS",
    "MOST_TRIES",
    "MapOf",
    "Maybe",
    "Mode",
    "ModelOracle",
    "Money",
    "Move",
    "Name",
    "Natural",
    "Note",
    "Number",
    "NumberText",
    "OPEN",
    "Oracle",
    "OracleMistake",
    "OwnRule",
    "Positive",
    "PrivateModules",
    "RETRY",
    "RacedOracle",
    "Ratio",
    "Ref",
    "Rounding",
    "RoundingOracle",
    "Roundings",
    "SIGNED_MODES",
    "Site",
    "State",
    "UNSENT",
    "USE_INTEGERS",
    "USE_WIDE_INTEGERS",
    "VariantT",
    "Walk",
    "Within",
    "about",
    "added",
    "adding_to",
    "agrees",
    "as_kind",
    "beside_another",
    "ceil",
    "class_form",
    "collecting",
    "convert",
    "declaration_of",
    "fixed",
    "half_even",
    "half_up",
    "is_users",
    "kinds",
    "likely_faults",
    "mirrored",
    "model_oracle",
    "nearest",
    "nominal",
    "not_loaded",
    "number_in",
    "on_one_scale",
    "ratio",
    "tolerances",
    "wrapped",
    "written",
]
