"""Scripts for models."""
