"""The run's own child processes."""

import pickle

import pytest

from lastcent.conformance import CannotRun
from lastcent.conformance._processes.child import Child


def test_a_message_that_cannot_be_read_ends_the_run_with_an_error(monkeypatch):
    def load(pipe):
        raise TypeError("a field is missing")

    monkeypatch.setattr(pickle, "load", load)
    child = Child("builtins:slice")
    child.wait()
    with pytest.raises(CannotRun, match="cannot read"):
        child.value()
