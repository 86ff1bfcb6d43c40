"""Passes on names that the kinds now hold."""

# ruff: noqa
# mypy: ignore-errors, implicit-reexport

from lastcent.oracles._internal import DrawContext, kinds


class Source:
    pass


class Axis(kinds.Axis):
    def __new__(cls, steps, low, high, write, trace):
        return kinds.Axis(steps, low, high, write, lambda _: trace(steps))


def source_of(kind):
    return kind
