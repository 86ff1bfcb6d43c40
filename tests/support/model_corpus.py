"""The faults of tests/corpus/models: four systems on SQLite, each with its model.

The set is model-written, by authors who had no part in the kit's search. $FAULT switches on one
fault of a target, and $BOOKS names the folder of its databases.
"""

import json
import tempfile

from . import CORPUS, check

FOLDER = CORPUS / "models"
FAULTS = json.loads((FOLDER / "manifest.json").read_text(encoding="utf-8"))
MODELS = sorted({entry["model"] for entry in FAULTS})


def label(entry):
    return f"{entry['model']}:{entry['fault']}"


def default_check(model, fault="", seed=1):
    """Run `lastcent check` with its default budget, and no shrinking."""
    files = FOLDER / model / "target.py", "--oracle", FOLDER / model / "model.py"
    with tempfile.TemporaryDirectory() as books:
        env = {"FAULT": fault, "BOOKS": books}
        return check(*files, "--shrink-time", 0, "--no-save", cases=None, seed=seed, env=env)
