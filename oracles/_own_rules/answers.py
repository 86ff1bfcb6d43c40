"""The answers that are right."""

from .language import Accepted, agrees, nominal, number_in

__all__ = ["Accepted", "agrees", "nominal", "number_in"]
