"""What the kit's other packages may use of this one, beyond its public names."""

# ruff: noqa: F401, F403
# mypy: implicit-reexport

from . import _kinds as kinds
from ._exact import Exact
from ._kinds import *
from ._models.language import is_model, model_oracle
from ._models.oracle import *
from ._oracle import Case, Fault, InvalidInput, Natural, Oracle, Positive, about, convert
from ._own_rules import copies, decorator, faults, language
from ._own_rules.decorator import OwnRule, class_form
from ._own_rules.exact_oracle import ExactOracle, Note
from ._own_rules.function import FunctionOracle
from ._own_rules.language import Either, OracleMistake, Within, number_in
from ._own_rules.ownership import is_users
from ._own_rules.sites import Site, excused_lines
from ._own_rules.tables import MOST_ENTRIES
from ._raced import *
from ._rounding import MODES, Ratio, Rounding, added, ceil, fixed, half_up, times
from ._spelling import matching, ratio
