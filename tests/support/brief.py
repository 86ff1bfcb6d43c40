"""Long tables of tests, of which `make test` runs a share and `make test-seeds` the rest."""

import pytest


def briefly(rows, every):
    """Return the rows as parameters, with all but the first of each `every` marked `seeds`."""
    return [
        pytest.param(
            *(row if isinstance(row, tuple) else (row,)),
            marks=pytest.mark.seeds if number % every else (),
        )
        for number, row in enumerate(rows)
    ]
