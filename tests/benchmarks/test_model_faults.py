"""The faults in systems with state that a default check finds, beside Hypothesis alone."""

from collections import Counter

import pytest
import state_machines
from support.model_corpus import FAULTS, default_check
from tabulate import tabulate

pytestmark = pytest.mark.bench
DEFAULT_SECONDS = 60


def test_faults_found_by_the_kit_and_by_a_state_machine():
    models = state_machines.MACHINES
    assert not any(state_machines.finds(model, "", seconds=5) for model in models)
    faults, kit, hypothesis = Counter(), Counter(), Counter()
    for entry in (entry for entry in FAULTS if entry["model"] in models):
        done = default_check(entry["model"], entry["fault"])
        assert done.status != 2, done
        # The kit may go past its default time, to finish its kills.
        seconds = max(DEFAULT_SECONDS, done.result["seconds"])
        is_found = state_machines.finds(entry["model"], entry["fault"], seconds)
        for row in entry["sort"], "all":
            faults[row] += 1
            kit[row] += done.status == 1
            hypothesis[row] += is_found
    rows = [(row, faults[row], kit[row], hypothesis[row]) for row in sorted(faults)]
    print("\n\n" + tabulate(rows, ["Sort", "Faults", "lastcent", "RuleBasedStateMachine"]))
