"""The choices by which Hypothesis draws a value, made without Hypothesis."""

from lastcent.strategies._hypothesis import FREE, HypothesisDraw


class _Scripted(HypothesisDraw):
    def __init__(self, integer):
        self.integer = integer

    def together(self, build):
        return build(self)


def rebuilt(kind, value):
    """Return what the choices that are forced by a value give when they are free."""
    choices = []

    def record(low, high):
        assert low == high
        choices.append(low)
        return low

    def replay(low, high):
        assert low <= choices[0] <= high
        return choices.pop(0)

    _Scripted(record).value(kind, value)
    found = _Scripted(replay).value(kind, FREE)
    assert not choices
    return found
