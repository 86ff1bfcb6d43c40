"""What the tests of concurrent-journal share."""

RACES = "concurrent-journal"


def assert_caught(done, cause, alone=False):
    """The failure with this cause, which must have shrunk to one racing step of two commands."""
    assert done.status == 1, done
    failures = done.result["failures"]
    named = [one for one in failures if (one["diagnosis"] or {}).get("faults") == [cause]]
    assert len(named) == 1, done
    assert not alone or failures == named, done
    assert [len(step) for step in named[0]["input"]["steps"] if len(step) > 1] == [2], done
    return named[0]
