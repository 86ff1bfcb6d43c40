"""The state of a model."""

from .._raced import Move
from .oracle import State

__all__ = ["Move", "State"]
