"""Default checks of the two systems in tests/corpus/models."""

import pytest
from support.model_corpus import FAULTS, MODELS, default_check, label

pytestmark = pytest.mark.seeds
# Each needs a race in a rare state, which a default check may not reach.
MAY_BE_MISSED = {"limit_before_lock", "cap_before_lock"}


@pytest.mark.parametrize("entry", FAULTS, ids=label)
def test_each_fault_is_found(entry):
    done = default_check(entry["model"], entry["fault"])
    if entry["fault"] in MAY_BE_MISSED and done.status in (0, 3):
        pytest.xfail("a known miss")
    assert done.status == 1, done


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("seed", range(1, 4))
def test_each_right_system_passes(model, seed):
    done = default_check(model, seed=seed)
    assert done.status == 0, done
