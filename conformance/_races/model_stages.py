"""The choice of stages."""

from .stages import stateful_stages

__all__ = ["stateful_stages"]
