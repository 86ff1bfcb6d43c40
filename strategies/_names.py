"""Passes on names that the kinds now hold."""

# ruff: noqa
# mypy: ignore-errors, implicit-reexport

from lastcent.oracles._internal import Name, plain_names


def confusable_names(draw, count, alphabet):
    return Name().within(alphabet).alike(draw, count)
