"""Published inputs and answers, under the default rules. CREDIT.txt names their source."""

import json
from pathlib import Path
from typing import Any


def published(contract: str) -> list[dict[str, Any]]:
    """Return the contract's published vectors. Most contracts have none."""
    path = Path(__file__).with_name(f"{contract}.jsonl")
    return list(map(json.loads, path.read_bytes().splitlines())) if path.exists() else []
