"""Passes on names that the kinds now hold."""

# ruff: noqa
# mypy: ignore-errors, implicit-reexport

from lastcent.oracles._internal import DrawContext, fewer_digits

signed = DrawContext.signed
