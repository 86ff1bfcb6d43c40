"""Moved."""

from .offers import only_a_namesake as only_a_namesake
from .target import allowed_recoveries as allowed_recoveries
from .target import unexplained_errors as unexplained_errors
