"""A database on disk for what would otherwise grow in memory with the size of a file."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from .._errors import CannotRun


@contextmanager
def scratch_database() -> Iterator[sqlite3.Connection]:
    try:
        # With no name, SQLite makes a file that is gone when it closes, even after a kill.
        with closing(sqlite3.connect("")) as store:
            yield store
    except sqlite3.Error as error:
        raise CannotRun(
            f"Cannot keep the records in a temporary file: {error}. "
            "Make room there, or set TMPDIR to another folder."
        ) from None
