"""What the kit's other packages may use of this one, beyond its public names."""

from ._decorator import OwnRule, class_form
from ._function import FunctionOracle, OracleMistake
from ._oracle import Case, convert
from ._raced import MOST_TRIES, RETRY, RacedOracle

__all__ = ["FunctionOracle", "OracleMistake", "OwnRule", "class_form", "Case", "convert"]
__all__ += ["MOST_TRIES", "RETRY", "RacedOracle"]
