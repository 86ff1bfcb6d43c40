"""One stored report in each format. Run with SNAPSHOTS=write after changing a renderer."""

import os

import pytest
from support import REPO

from lastcent.conformance._stored.report_files import read_report
from lastcent.reports._internal import FORMATS

SNAPSHOTS = REPO / "tests" / "snapshots"


@pytest.mark.parametrize("form", FORMATS)
def test_a_report_is_rendered_as_its_snapshot_shows(form):
    text = FORMATS[form].render(read_report(SNAPSHOTS / "source.json"))
    snapshot = SNAPSHOTS / f"{form}.snapshot"
    if os.environ.get("SNAPSHOTS") == "write":
        snapshot.write_text(text, encoding="utf-8")
    assert text == snapshot.read_text(encoding="utf-8")
