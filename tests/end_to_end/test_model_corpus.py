"""Default checks of the systems in tests/corpus/models."""

import pytest
from support.model_corpus import FAULTS, MODELS, default_check, label

pytestmark = pytest.mark.seeds


@pytest.mark.parametrize("entry", FAULTS, ids=label)
def test_each_fault_is_found(entry):
    done = default_check(entry["model"], entry["fault"])
    assert done.status == 1, done


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("seed", range(1, 4))
def test_each_right_system_passes(model, seed):
    done = default_check(model, seed=seed)
    assert done.status == 0, done
