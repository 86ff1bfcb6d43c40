"""The decorator of a model."""

from .language import model, model_oracle

__all__ = ["model", "model_oracle"]
