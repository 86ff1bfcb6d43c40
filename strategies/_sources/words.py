"""Passes on names that the kinds now hold."""

# ruff: noqa
# mypy: ignore-errors, implicit-reexport

from lastcent.oracles._internal import Choice

Choices, Names = Choice, lambda kind: kind
